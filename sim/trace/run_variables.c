/* The commands that set and test variables, and the defines that override them. */
#include "trace/expression.h"
#include "trace/reader.h"

static rtu_define *find_define(const rtu_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->define_count; i++) {
        if (strcmp(reader->defines[i].name, name) == 0)
            return &reader->defines[i];
    }
    return NULL;
}

bool rtu_defines_copy(rtu_reader *reader, const rtu_source_options *options)
{
    reader->defines = calloc(options->define_count + 1, sizeof *reader->defines);
    if (!reader->defines)
        return rtu_fail_no_memory(reader->error);

    for (size_t i = 0; i < options->define_count; i++) {
        const char *text = options->defines[i];
        size_t name_length = strcspn(text, "=");
        if (name_length == 0 || text[name_length] == '\0' || text[name_length + 1] == '\0')
            return rtu_fail(reader->error, "--define %s: expected NAME=VALUE", text);

        char *name = strdup(text);
        if (!name)
            return rtu_fail_no_memory(reader->error);
        name[name_length] = '\0';

        /* As with any option, the last one wins. */
        rtu_define *define = find_define(reader, name);
        if (define)
            free(define->name);
        else
            define = &reader->defines[reader->define_count++];
        *define = (rtu_define){name, name + name_length + 1, 0};
    }
    return true;
}

bool rtu_defines_check_used(const rtu_reader *reader)
{
    for (size_t i = 0; i < reader->define_count; i++) {
        if (reader->defines[i].line != 0)
            continue;

        rtu_nearest nearest = {.word = reader->defines[i].name};
        for (const rtu_symbol *symbol = reader->symbols.table; symbol; symbol = symbol->hh.next) {
            if (symbol->has_let)
                rtu_nearest_offer(&nearest, symbol->name);
        }
        rtu_fail_unknown(reader->error, "variable", &nearest);
        return rtu_fail_in(reader->error, "a --define matches no `let`");
    }
    return true;
}

static bool evaluate(rtu_reader *reader, const char *text, rtu_number *value)
{
    return rtu_expression_evaluate(&reader->symbols, text, value, reader->error) ||
           rtu_fail_in(reader->error, text);
}

/* A define replaces only a variable's first `let`, so that later ones can build on it. */
bool rtu_reader_run_let(rtu_reader *reader, rtu_statement *statement)
{
    rtu_define *define = find_define(reader, statement->name);
    if (define && define->line == 0)
        define->line = reader->channel->line;

    rtu_number value;
    if (define && define->line == reader->channel->line) {
        if (!evaluate(reader, define->value, &value))
            return rtu_fail_also(reader->error, " (from --define %s)", define->name);
        XXH3_64bits_update(reader->lines.hash, define->name, strlen(define->name) + 1);
        XXH3_64bits_update(reader->lines.hash, define->value, strlen(define->value) + 1);
    } else if (!evaluate(reader, statement->expression, &value)) {
        return false;
    }

    rtu_symbol *variable =
        rtu_symbols_set_variable(&reader->symbols, statement->name, value, reader->error);
    if (variable)
        variable->has_let = true;
    return variable != NULL;
}

bool rtu_reader_run_read(rtu_reader *reader, rtu_statement *statement)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    uint64_t was_read = 0;
    rtu_command command = statement->command;
    command.read.data = bytes;
    command.read.size_bytes = statement->data.type & RTU_SCALAR_BYTES;
    if (!rtu_reader_send(reader, &command, &was_read))
        return false;

    rtu_number value = rtu_number_load(statement->data.type, bytes);
    value.is_unknown = !was_read;
    return rtu_symbols_set_variable(&reader->symbols, statement->name, value, reader->error);
}

bool rtu_reader_run_identify(rtu_reader *reader, rtu_statement *statement)
{
    uint64_t status = 0;
    return rtu_reader_send(reader, &statement->command, &status) &&
           rtu_symbols_set_variable(&reader->symbols, statement->name,
                                    rtu_number_from_integer(status), reader->error);
}

typedef struct {
    char text[sizeof(rtu_excerpt) + RTU_NUMBER_TEXT_BYTES + sizeof " ()"];
} operand_text;

/* Such as "size (1024)", or just "1024". */
static operand_text describe_operand(const char *word, const rtu_number *value)
{
    char digits[RTU_NUMBER_TEXT_BYTES];
    rtu_number_format(value, digits);
    rtu_excerpt excerpt = rtu_excerpt_of(word, strlen(word));

    operand_text operand;
    if (strcmp(word, digits) == 0)
        snprintf(operand.text, sizeof operand.text, "%s", digits);
    else
        snprintf(operand.text, sizeof operand.text, "%s (%s)", excerpt.text, digits);
    return operand;
}

static const char *comparison_name(uint32_t outcomes)
{
    const rtu_enum_name *name = rtu_enum_sets[RTU_ENUM_COMPARISON].names;
    while (name->value != outcomes)
        name++;
    return name->name;
}

bool rtu_reader_run_expect(rtu_reader *reader, rtu_statement *statement)
{
    rtu_number left;
    rtu_number right;
    if (!evaluate(reader, statement->expect.left, &left) ||
        !evaluate(reader, statement->expect.right, &right))
        return false;
    if (statement->expect.within < 0)
        return rtu_fail(reader->error, "within= cannot be negative");

    /* The failed read has its own diagnostic, and this one would only repeat it. */
    if (left.is_unknown || right.is_unknown)
        return true;

    rtu_number within = rtu_number_from_real(statement->expect.within);
    char within_text[RTU_NUMBER_TEXT_BYTES] = "";
    if (within.real > 0)
        rtu_number_format(&within, within_text);
    operand_text left_text = describe_operand(statement->expect.left, &left);
    operand_text right_text = describe_operand(statement->expect.right, &right);
    char text[3 * sizeof(operand_text)];
    snprintf(text, sizeof text, "%s %s %s%s%s", left_text.text,
             comparison_name(statement->expect.outcomes), right_text.text,
             within.real > 0 ? " within " : "", within_text);

    rtu_order order = rtu_number_compare(&left, &right, within.real);
    rtu_command command = statement->command;
    command.expect.holds = statement->expect.outcomes & order;
    if (!command.expect.text)
        command.expect.text = text;
    return rtu_reader_send(reader, &command, NULL);
}
