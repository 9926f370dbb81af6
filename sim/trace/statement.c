/* Matches a line's words with its command's fields. */
#include "trace/statement.h"

#include "trace/mistake.h"
#include "trace/values.h"

static bool add_usage(const rtu_syntax *syntax, rtu_error *error)
{
    char usage[RTU_USAGE_BYTES];
    rtu_syntax_usage(syntax, usage);
    return rtu_fail_also(error, " (usage: %s)", usage);
}

static bool fail_unknown_key(const rtu_syntax *syntax, const char *key, size_t length,
                             rtu_error *error)
{
    rtu_excerpt word = rtu_excerpt_of(key, length);
    rtu_nearest nearest = {.word = word.text};
    for (const rtu_field *field = syntax->fields; field->key; field++) {
        if (!field->is_positional)
            rtu_nearest_offer(&nearest, field->key);
    }
    rtu_fail_unknown(error, "key", &nearest);
    return add_usage(syntax, error);
}

static bool fail_extra_word(const rtu_syntax *syntax, const char *text, rtu_error *error)
{
    rtu_excerpt word = rtu_excerpt_of(text, strlen(text));
    bool is_key = rtu_syntax_find_key(syntax, text, strlen(text)) != NULL;
    rtu_fail(error, "unexpected word '%s'; %s", word.text,
             is_key ? "write key=value with no spaces"
                    : "expressions and lists have no spaces, and text with spaces needs quotes");
    return add_usage(syntax, error);
}

/* Positional fields come first in a command's list; next is the first that is still open. */
static const rtu_field *field_for(const rtu_line *line, const rtu_word *word,
                                  const rtu_field **next, rtu_error *error)
{
    const char *text = line->text + word->start;
    if (word->key_length > 0) {
        const rtu_field *field = rtu_syntax_find_key(line->syntax, text, word->key_length);
        if (!field)
            fail_unknown_key(line->syntax, text, word->key_length, error);
        return field;
    }
    if (!(*next)->is_positional) {
        fail_extra_word(line->syntax, text, error);
        return NULL;
    }
    return (*next)->type == RTU_VALUE_NUMBERS ? *next : (*next)++;
}

static bool complete(rtu_statement *statement, rtu_error *error)
{
    const rtu_syntax *syntax = statement->syntax;
    for (size_t i = 0; syntax->fields[i].key; i++) {
        const rtu_field *field = &syntax->fields[i];
        if (statement->given >> i & 1U)
            continue;
        if (field->is_required) {
            rtu_fail(error,
                     field->is_positional ? "%s needs its %s" : "%s needs %s=", syntax->words,
                     field->key);
            return add_usage(syntax, error);
        }
        /* Only integers have defaults, and the host is little-endian. */
        if (field->default_value)
            memcpy((char *)statement + field->offset, &field->default_value, field->size_bytes);
    }
    return true;
}

bool rtu_statement_bind(rtu_binder *binder, const rtu_line *line, rtu_statement *statement,
                        rtu_error *error)
{
    memset(statement, 0, sizeof *statement);
    statement->syntax = line->syntax;
    binder->text_bytes = 0;
    binder->address_count = 0;

    const rtu_field *next_positional = line->syntax->fields;
    for (const rtu_word *word = line->words; word < line->words + line->word_count; word++) {
        const rtu_field *field = field_for(line, word, &next_positional, error);
        if (!field)
            return false;

        uint32_t bit = 1U << (field - line->syntax->fields);
        if (statement->given & bit && !field->is_positional)
            return rtu_fail(error, "%s= is given twice", field->key);
        statement->given |= bit;
        if (field->given_offset)
            *(bool *)((char *)statement + field->given_offset) = true;

        const char *whole = line->text + word->start;
        const char *value = word->key_length > 0 ? whole + word->key_length + 1 : whole;
        if (word->has_braces)
            value = rtu_value_expand(binder, value, error);
        if (!value || !rtu_value_parse(binder, field, value, statement, error))
            return rtu_fail_in(error, whole);
    }
    return complete(statement, error);
}

void rtu_binder_free(rtu_binder *binder)
{
    free(binder->texts);
    free(binder->addresses);
    free(binder->numbers);
}
