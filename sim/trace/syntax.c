/* Expands the lists of commands and of enum names into tables, and looks words up in them. */
#include "trace/syntax.h"

#include <stdio.h>

#include "trace/mistake.h"
#include "trace/statement.h"

#define RTU_NAME(name, value) {name, sizeof(name) - 1, value},
#define RTU_ENUM(id, kind, noun, prefix, ...)                                                      \
    {RTU_ENUM_KIND_##kind, noun, prefix, (const rtu_enum_name[]){__VA_ARGS__{0}}},

const rtu_enum_set rtu_enum_sets[RTU_ENUM_COUNT] = {
#include "trace/enums.def"
};

#define PLACE_KEYED .is_positional = false
#define PLACE_POSITIONAL .is_positional = true
#define NEED_REQUIRED .is_required = true
#define NEED_OPTIONAL .is_required = false
#define NEED_DEFAULT(value) .default_value = (value)
#define NEED_GIVEN(member) .given_offset = offsetof(rtu_statement, command.member)
/* Without an argument, this is the enumerator of the same name. */
#define RTU_VALUE_ENUM(id) RTU_VALUE_ENUM, .enum_id = RTU_ENUM_##id

/* A member's name cannot be put in parentheses, and some members are pointers. */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define FIELD(word, place, value_type, need, member, second, text)                                 \
    {.key = word,                                                                                  \
     .key_length = sizeof(word) - 1,                                                               \
     PLACE_##place,                                                                                \
     NEED_##need,                                                                                  \
     .type = RTU_VALUE_##value_type,                                                               \
     .offset = offsetof(rtu_statement, member),                                                    \
     .size_bytes = sizeof((rtu_statement *)NULL)->member,                                          \
     .second_offset = offsetof(rtu_statement, second),                                             \
     .meaning = text},
#define RTU_TEXT_FIELD(key, place, type, need, member, meaning)                                    \
    FIELD(key, place, type, need, member, member, meaning)
#define RTU_PAIR_FIELD(number, key, place, type, need, member, second, meaning)                    \
    FIELD(key, place, type, need, command.member, command.second, meaning)
#define RTU_FIELD(number, key, place, type, need, member, meaning)                                 \
    RTU_PAIR_FIELD(number, key, place, type, need, member, member, meaning)
#define RTU_PACKET_FIELD(...)
#define RTU_NO_FIELDS

#define SIDE_HOST
#define SIDE_GPU                                                                                   \
    RTU_FIELD(0, "name", KEYED, TEXT, OPTIONAL, name, "The operation's name in reports")
#define SYNTAX(id, words, side, meaning, ...)                                                      \
    {id, words, meaning, (const rtu_field[]){__VA_ARGS__ SIDE_##side{0}}},

const rtu_syntax rtu_syntaxes[RTU_SYNTAX_COUNT] = {
#define RTU_COMMAND(id, member, words, side, number, ...)                                          \
    SYNTAX(RTU_CMD_##id, words, side, __VA_ARGS__)
#include "rtusim/commands.def"
#undef RTU_COMMAND
#define RTU_COMMAND(id, member, ...) SYNTAX(RTU_TEXT_##id, __VA_ARGS__)
#include "trace/text_commands.def"
#undef RTU_COMMAND
};
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

static char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static bool same_letters(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (a[i] != b[i] && to_lower(a[i]) != to_lower(b[i]))
            return false;
    }
    return true;
}

static size_t prefix_length_in(const rtu_enum_set *set, const char *word, size_t length)
{
    size_t prefix_length = strlen(set->prefix);
    return length > prefix_length && same_letters(word, set->prefix, prefix_length) ? prefix_length
                                                                                    : 0;
}

const rtu_enum_name *rtu_enum_find(const rtu_enum_set *set, const char *word, size_t length)
{
    size_t skipped = prefix_length_in(set, word, length);
    for (const rtu_enum_name *name = set->names; name->name; name++) {
        if (name->length == length - skipped &&
            same_letters(word + skipped, name->name, name->length))
            return name;
    }
    return NULL;
}

bool rtu_enum_fail_unknown(const rtu_enum_set *set, const char *word, size_t length,
                           rtu_error *error)
{
    size_t skipped = prefix_length_in(set, word, length);
    rtu_excerpt excerpt = rtu_excerpt_of(word + skipped, length - skipped);
    rtu_nearest nearest = {.word = excerpt.text};
    for (const rtu_enum_name *name = set->names; name->name; name++)
        rtu_nearest_offer(&nearest, name->name);
    if (nearest.likeness != RTU_LIKENESS_NONE)
        return rtu_fail_unknown(error, set->noun, &nearest);

    /* A far guess misleads: the nearest structure type to "blas" is "top_level". */
    rtu_fail(error, "unknown %s '%s'", set->noun, excerpt.text);
    for (const rtu_enum_name *name = set->names; name->name; name++)
        rtu_fail_also(error, name == set->names ? "; the choices are %s" : ", %s", name->name);
    return false;
}

const rtu_field *rtu_syntax_find_key(const rtu_syntax *syntax, const char *key, size_t length)
{
    for (const rtu_field *field = syntax->fields; field->key; field++) {
        if (field->key_length == length && !field->is_positional &&
            same_letters(key, field->key, length))
            return field;
    }
    return NULL;
}

void rtu_syntax_usage(const rtu_syntax *syntax, char usage[RTU_USAGE_BYTES])
{
    snprintf(usage, RTU_USAGE_BYTES, "%s", syntax->words);
    for (const rtu_field *field = syntax->fields; field->key; field++) {
        size_t start = strlen(usage);
        const char *ending = field->type == RTU_VALUE_NUMBERS ? "..." : "";
        snprintf(usage + start, RTU_USAGE_BYTES - start, field->is_required ? " %s%s" : " [%s%s]",
                 field->key, field->is_positional ? ending : "=");
        for (char *c = usage + start; field->is_positional && *c; c++)
            *c = (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    }
}

bool rtu_syntax_index_init(rtu_syntax_index *index, rtu_error *error)
{
    index->table = NULL;
    for (size_t i = 0; i < RTU_SYNTAX_COUNT; i++) {
        rtu_syntax_entry *entry = &index->entries[i];
        entry->syntax = &rtu_syntaxes[i];
        HASH_ADD_KEYPTR(hh, index->table, entry->syntax->words, strlen(entry->syntax->words),
                        entry);
        if (!entry->hh.tbl)
            return rtu_fail_no_memory(error);
    }
    return true;
}

void rtu_syntax_index_free(rtu_syntax_index *index)
{
    HASH_CLEAR(hh, index->table);
}

enum {
    PHRASE_BYTES = 48
};

/* The first words in lower case, a space apart, cut off where no command is that long. */
static size_t make_phrase(const rtu_words *words, size_t count, char phrase[PHRASE_BYTES])
{
    const rtu_word *last = &words->words[count - 1];
    size_t length = last->start + last->length;
    length = length < PHRASE_BYTES ? length : PHRASE_BYTES - 1;
    for (size_t i = 0; i < length; i++)
        phrase[i] = (char)(words->text[i] ? to_lower(words->text[i]) : ' ');
    phrase[length] = '\0';
    return length;
}

static bool fail_unknown_command(const rtu_words *words, rtu_error *error)
{
    char first[PHRASE_BYTES] = "";
    char both[PHRASE_BYTES];
    make_phrase(words, 1, first);
    make_phrase(words, words->count > 1 ? 2 : 1, both);

    rtu_nearest single = {.word = first};
    rtu_nearest pair = {.word = both};
    bool first_is_right = false;
    for (size_t i = 0; i < RTU_SYNTAX_COUNT; i++) {
        const char *candidate = rtu_syntaxes[i].words;
        size_t first_length = strcspn(candidate, " ");
        rtu_nearest_offer(candidate[first_length] ? &pair : &single, candidate);
        first_is_right |=
            strlen(first) == first_length && same_letters(first, candidate, first_length);
    }
    return rtu_fail_unknown(error, "command",
                            first_is_right || pair.distance < single.distance ? &pair : &single);
}

bool rtu_syntax_identify(const rtu_syntax_index *index, const rtu_words *words, rtu_line *line,
                         rtu_error *error)
{
    for (size_t count = 1; count <= 2 && count <= words->count; count++) {
        char phrase[PHRASE_BYTES];
        size_t length = make_phrase(words, count, phrase);
        const rtu_syntax_entry *entry;
        HASH_FIND(hh, index->table, phrase, length, entry);
        if (entry) {
            *line = (rtu_line){words->line, entry->syntax, words->text, words->words + count,
                               words->count - count};
            return true;
        }
    }
    return fail_unknown_command(words, error);
}
