/* The reverse of statement.c and values.c. */
#include "trace/printer.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdarg.h>

#include "report/text.h"
#include "trace/language_limits.h"
#include "trace/mistake.h"
#include "trace/values.h"

enum {
    NAME_STEM_BYTES = RTU_MAX_NAME_BYTES - sizeof "_18446744073709551615"
};

/* No count or size is this large, so such a number is an address or a hash. */
#define FIRST_HEXADECIMAL ((uint64_t)1 << 40)

static rtu_address start_of(const rtu_symbol *buffer)
{
    return (rtu_address)buffer->value.integer;
}

static bool lies_before(const rtu_symbol *a, const rtu_symbol *b)
{
    return start_of(a) < start_of(b) && start_of(b) - start_of(a) >= a->size_bytes;
}

static int compare_ranges(const void *a, const void *b)
{
    return lies_before(b, a) - lies_before(a, b);
}

static rtu_symbol *buffer_holding(const rtu_printer *printer, rtu_address address)
{
    rtu_symbol key = {.value.integer = address};
    rtu_symbol *const *found = tfind(&key, &printer->buffers, compare_ranges);
    return found ? *found : NULL;
}

static bool is_taken(const rtu_printer *printer, const char *name)
{
    const rtu_symbol *symbol = rtu_symbols_find(&printer->symbols, name, strlen(name),
                                                RTU_SYMBOL_VARIABLE | RTU_SYMBOL_BUFFER);
    if (symbol)
        return symbol->is_live || symbol->kinds & RTU_SYMBOL_VARIABLE;
    return !rtu_name_check(name, strlen(name), NULL);
}

const char *rtu_printer_add_buffer(rtu_printer *printer, const char *wanted, rtu_address address,
                                   uint64_t size_bytes, rtu_error *error)
{
    char name[RTU_MAX_NAME_BYTES + 1];
    const char *prefix = rtu_is_digit(*wanted) || *wanted == '.' ? "_" : "";
    snprintf(name, NAME_STEM_BYTES, "%s%s", prefix, wanted);
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++) {
        if (!rtu_is_name_character(name[i]) || (unsigned char)name[i] >= 0x80)
            name[i] = '_';
    }
    while (is_taken(printer, name))
        snprintf(name + length, sizeof name - length, "_%" PRIu64, ++printer->renamed_count);

    rtu_symbol *buffer = rtu_symbols_define(&printer->symbols, name, RTU_SYMBOL_BUFFER, error);
    if (!buffer)
        return NULL;
    buffer->value = rtu_number_from_integer(address);
    buffer->size_bytes = size_bytes;
    buffer->is_live = true;
    return buffer->name;
}

bool rtu_printer_use_buffer(rtu_printer *printer, const char *name, rtu_error *error)
{
    const rtu_symbol *buffer =
        rtu_symbols_find(&printer->symbols, name, strlen(name), RTU_SYMBOL_BUFFER);
    return tsearch(buffer, &printer->buffers, compare_ranges) || rtu_fail_no_memory(error);
}

const char *rtu_printer_remove_buffer(rtu_printer *printer, rtu_address address)
{
    rtu_symbol *buffer = buffer_holding(printer, address);
    if (!buffer || start_of(buffer) != address)
        return NULL;
    tdelete(buffer, &printer->buffers, compare_ranges);
    buffer->is_live = false;
    return buffer->name;
}

void rtu_printer_free(rtu_printer *printer)
{
    while (printer->buffers)
        tdelete(*(rtu_symbol **)printer->buffers, &printer->buffers, compare_ranges);
    rtu_symbols_free(&printer->symbols);
}

static void print(rtu_printer *printer, const char *format, ...) RTU_PRINTF(2);

static void print(rtu_printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(printer->stream, format, arguments);
    va_end(arguments);
    printer->line_bytes += length > 0 ? (size_t)length : 0;
}

static void print_integer(rtu_printer *printer, uint64_t value)
{
    print(printer, value < FIRST_HEXADECIMAL ? "%" PRIu64 : "0x%" PRIx64, value);
}

static void print_number(rtu_printer *printer, const char *separator, rtu_number number)
{
    char digits[RTU_NUMBER_TEXT_BYTES];
    rtu_number_format(&number, digits);
    print(printer, "%s%s", separator, digits);
}

static void print_address(rtu_printer *printer, rtu_address address)
{
    const rtu_symbol *buffer = buffer_holding(printer, address);
    if (address == 0)
        print(printer, "null");
    else if (!buffer)
        print(printer, "0x%" PRIx64, address);
    else if (address == start_of(buffer))
        print(printer, "%s", buffer->name);
    else
        print(printer, "%s+%" PRIu64, buffer->name, address - start_of(buffer));
}

static void print_enum(rtu_printer *printer, const rtu_enum_set *set, uint32_t value)
{
    for (const rtu_enum_name *name = set->names; name->name; name++) {
        if (name->value == value) {
            print(printer, "%s", name->name);
            return;
        }
    }

    const char *separator = "";
    for (const rtu_enum_name *name = set->names; name->name; name++) {
        if (set->kind == RTU_ENUM_KIND_FLAGS && name->value && (name->value & ~value) == 0) {
            print(printer, "%s%s", separator, name->name);
            separator = "|";
            value &= ~name->value;
        }
    }
    if (value || !*separator)
        print(printer, "%s0x%" PRIx32, separator, value);
}

static bool fits_a_line(const char *text)
{
    for (const char *c = text; *c; c++) {
        if (((unsigned char)*c < ' ' && *c != '\t') || *c == 0x7f)
            return false;
    }
    return rtu_value_check_utf8(text, NULL);
}

/* What no line can hold becomes escapes such as \x0a, as in the reports. */
static bool print_text(rtu_printer *printer, const char *text, rtu_error *error)
{
    text = text ? text : "";
    char *escaped = NULL;
    if (!fits_a_line(text)) {
        text = escaped = rtu_text_printable(text);
        if (!escaped)
            return rtu_fail_no_memory(error);
    }

    print(printer, "\"");
    while (*text) {
        int plain_bytes = (int)strcspn(text, "\"{}");
        print(printer, "%.*s", plain_bytes, text);
        text += plain_bytes;
        if (*text) {
            print(printer, "%c%c", *text, *text);
            text++;
        }
    }
    print(printer, "\"");
    free(escaped);
    return true;
}

static uint64_t integer_at(const void *member, size_t size_bytes)
{
    uint64_t value = 0;
    memcpy(&value, member, size_bytes);
    return value;
}

static void print_list(rtu_printer *printer, const rtu_field *field, const void *member,
                       const void *second)
{
    if (field->type == RTU_VALUE_FLOATS) {
        for (size_t i = 0; i < field->size_bytes / sizeof(float); i++)
            print_number(printer, i ? "," : "", rtu_number_from_real(((const float *)member)[i]));
    } else if (field->type == RTU_VALUE_NUMBERS) {
        const rtu_number_list *list = member;
        for (size_t i = 0; i < list->count; i++)
            print_number(printer, i ? " " : "", list->numbers[i]);
    } else {
        const rtu_address *addresses = *(const rtu_address *const *)member;
        for (size_t i = 0; addresses && i < *(const uint32_t *)second; i++) {
            print(printer, "%s", i ? "," : "");
            print_address(printer, addresses[i]);
        }
    }
}

static bool print_value(rtu_printer *printer, const rtu_field *field,
                        const rtu_statement *statement, rtu_error *error)
{
    const void *member = (const char *)statement + field->offset;
    const void *second = (const char *)statement + field->second_offset;
    switch (field->type) {
    case RTU_VALUE_U32:
    case RTU_VALUE_U64:
        print_integer(printer, integer_at(member, field->size_bytes));
        break;
    case RTU_VALUE_ADDRESS:
        print_address(printer, *(const rtu_address *)member);
        break;
    case RTU_VALUE_ENUM:
        print_enum(printer, &rtu_enum_sets[field->enum_id], *(const uint32_t *)member);
        break;
    case RTU_VALUE_REAL:
        print_number(printer, "", rtu_number_from_real(*(const double *)member));
        return isfinite(*(const double *)member) ||
               rtu_fail(error, "a trace cannot hold a %s that is not finite", field->key);
    case RTU_VALUE_FLOATS:
    case RTU_VALUE_NUMBERS:
    case RTU_VALUE_ADDRESSES:
        print_list(printer, field, member, second);
        break;
    case RTU_VALUE_NAME:
        print(printer, "%s", *(const char *const *)member);
        break;
    case RTU_VALUE_TEXT:
    case RTU_VALUE_PATH:
        return print_text(printer, *(const char *const *)member, error);
    case RTU_VALUE_FENCE_POINT:
        if (!print_text(printer, *(const char *const *)member, error))
            return false;
        print(printer, ":%" PRIu64, *(const uint64_t *)second);
        break;
    }
    return true;
}

static bool is_worth_printing(const rtu_statement *statement, const rtu_field *field)
{
    const uint8_t *bytes = (const uint8_t *)statement;
    if (field->is_required || statement->given >> (field - statement->syntax->fields) & 1U)
        return true;
    if (field->given_offset)
        return bytes[field->given_offset];
    if (field->default_value)
        return integer_at(bytes + field->offset, field->size_bytes) != field->default_value;

    bool has_value = false;
    for (size_t i = 0; i < field->size_bytes; i++)
        has_value |= bytes[field->offset + i] != 0;
    return has_value;
}

bool rtu_print_statement(rtu_printer *printer, const rtu_statement *statement, rtu_error *error)
{
    const rtu_syntax *syntax = statement->syntax;
    printer->line_bytes = 0;
    print(printer, "%s", syntax->words);
    for (const rtu_field *field = syntax->fields; field->key; field++) {
        if (!is_worth_printing(statement, field))
            continue;
        print(printer, " %s%s", field->is_positional ? "" : field->key,
              field->is_positional ? "" : "=");
        if (!print_value(printer, field, statement, error))
            return false;
    }
    print(printer, "\n");
    return printer->line_bytes <= RTU_MAX_LINE_BYTES ||
           rtu_fail(error, "a trace cannot hold this %s, whose line passes the limit of %d bytes",
                    syntax->words, RTU_MAX_LINE_BYTES);
}

rtu_statement rtu_statement_of(unsigned id)
{
    rtu_statement statement;
    memset(&statement, 0, sizeof statement);
    statement.syntax = &rtu_syntaxes[id];
    return statement;
}

void rtu_statement_give(rtu_statement *statement, const void *member)
{
    statement->given |= 1U << (rtu_statement_field(statement, member) - statement->syntax->fields);
}

void rtu_statement_leave_out(rtu_statement *statement, void *member)
{
    const rtu_field *field = rtu_statement_field(statement, member);
    memcpy(member, &field->default_value, field->size_bytes);
}
