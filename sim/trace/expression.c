/* Evaluates expressions by recursive descent, as it reads them. */
#include "trace/expression.h"

#include <math.h>
#include <strings.h>

#include "trace/language_limits.h"
#include "trace/mistake.h"

typedef struct {
    const rtu_symbols *symbols;
    const char *cursor;
    unsigned depth;
    rtu_error *error;
} parser;

/* An operator is its own character. */
enum {
    FUNCTION_ALIGN = 256,
    FUNCTION_MAX,
    FUNCTION_MIN
};

bool rtu_expression_fail_at(const char *rest, const char *expected, rtu_error *error)
{
    if (*rest == '\0')
        return rtu_fail(error, "%s is missing at the end; an expression or a list has no spaces",
                        expected);
    rtu_excerpt excerpt = rtu_excerpt_of(rest, strlen(rest));
    return rtu_fail(error, "expected %s at '%s'", expected, excerpt.text);
}

/* b is not zero where it divides. */
static rtu_integer apply_to_integers(int operation, rtu_integer a, rtu_integer b)
{
    const rtu_integer too_large = (rtu_integer)UINT64_MAX + 1;
    uint64_t product;

    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        if (__builtin_mul_overflow((uint64_t)(a < 0 ? -a : a), (uint64_t)(b < 0 ? -b : b),
                                   &product))
            return too_large;
        return a * b;
    case '/':
        return a / b;
    case '%':
        return a % b;
    case FUNCTION_ALIGN:
        return (a > 0 ? a + b - 1 : a) / b * b;
    case FUNCTION_MAX:
        return a > b ? a : b;
    default:
        return a < b ? a : b;
    }
}

static double apply_to_reals(int operation, double a, double b)
{
    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return a / b;
    case FUNCTION_MAX:
        return a > b ? a : b;
    default:
        return a < b ? a : b;
    }
}

/* The result replaces a. */
static bool apply(int operation, rtu_number *a, const rtu_number *b, rtu_error *error)
{
    bool is_unknown = a->is_unknown || b->is_unknown;
    if ((operation == '/' || operation == '%') && (b->is_real ? b->real == 0 : b->integer == 0))
        return rtu_fail(error, "division by zero");

    if (a->is_real || b->is_real) {
        if (operation == '%' || operation == FUNCTION_ALIGN)
            return rtu_fail(error, "'%%' and align() take integers only");
        double result = apply_to_reals(operation, a->real, b->real);
        if (isinf(result) && isfinite(a->real) && isfinite(b->real))
            return rtu_fail(error, "the result overflows a float");
        *a = rtu_number_from_real(result);
    } else {
        if (operation == FUNCTION_ALIGN && b->integer <= 0)
            return rtu_fail(error, "align() needs an alignment above zero");
        rtu_integer result = apply_to_integers(operation, a->integer, b->integer);
        if (result < INT64_MIN || result > UINT64_MAX)
            return rtu_fail(error, "the result overflows 64 bits");
        *a = rtu_number_from_integer(result);
    }
    a->is_unknown = is_unknown;
    return true;
}

static bool parse_sum(parser *p, rtu_number *value);
static bool parse_operand(parser *p, rtu_number *value);

static bool skip(parser *p, char wanted)
{
    if (*p->cursor != wanted)
        return rtu_expression_fail_at(p->cursor, (const char[]){'\'', wanted, '\'', 0}, p->error);
    p->cursor++;
    return true;
}

static bool parse_call(parser *p, const char *name, size_t length, rtu_number *value)
{
    static const char *const functions[] = {"align", "max", "min"};
    for (size_t i = 0; i < RTU_COUNT_OF(functions); i++) {
        if (strlen(functions[i]) != length || strncasecmp(name, functions[i], length) != 0)
            continue;
        rtu_number second;
        return skip(p, '(') && parse_sum(p, value) && skip(p, ',') && parse_sum(p, &second) &&
               skip(p, ')') && apply(FUNCTION_ALIGN + (int)i, value, &second, p->error);
    }

    rtu_excerpt word = rtu_excerpt_of(name, length);
    rtu_nearest nearest = {.word = word.text};
    for (size_t i = 0; i < RTU_COUNT_OF(functions); i++)
        rtu_nearest_offer(&nearest, functions[i]);
    return rtu_fail_unknown(p->error, "function", &nearest);
}

static bool parse_name(parser *p, rtu_number *value)
{
    const char *name = p->cursor;
    while (rtu_is_name_character(*p->cursor))
        p->cursor++;

    size_t length = (size_t)(p->cursor - name);
    if (length == 0)
        return rtu_expression_fail_at(name, "a number or a name", p->error);
    if (*p->cursor == '(')
        return parse_call(p, name, length, value);
    return rtu_symbols_value(p->symbols, name, length, value, p->error);
}

static bool parse_literal(parser *p, rtu_number *value)
{
    if (!rtu_number_scan(&p->cursor, value, p->error))
        return false;
    if (!rtu_is_name_character(*p->cursor))
        return true;

    rtu_excerpt rest = rtu_excerpt_of(p->cursor, strlen(p->cursor));
    return rtu_fail(p->error,
                    "a number cannot go on with '%s'; only an integer takes a unit: KiB, "
                    "MiB or GiB",
                    rest.text);
}

static bool parse_negation(parser *p, rtu_number *value)
{
    if (!parse_operand(p, value))
        return false;
    /* Both parts are negated, so that -0 is a negative zero as a float. */
    value->integer = -value->integer;
    value->real = -value->real;
    return value->integer >= INT64_MIN || rtu_fail(p->error, "the result overflows 64 bits");
}

static bool parse_operand(parser *p, rtu_number *value)
{
    if (p->depth > RTU_MAX_EXPRESSION_DEPTH)
        return rtu_fail(p->error, "the expression nests deeper than the limit of %d",
                        RTU_MAX_EXPRESSION_DEPTH);

    char first = *p->cursor;
    if (rtu_is_digit(first) || (first == '.' && rtu_is_digit(p->cursor[1])))
        return parse_literal(p, value);

    p->depth++;
    bool parsed;
    if (first == '(')
        parsed = skip(p, '(') && parse_sum(p, value) && skip(p, ')');
    else if (first == '-')
        parsed = skip(p, '-') && parse_negation(p, value);
    else if (first == '+')
        parsed = skip(p, '+') && parse_operand(p, value);
    else
        parsed = parse_name(p, value);
    p->depth--;
    return parsed;
}

static bool parse_product(parser *p, rtu_number *value)
{
    bool parsed = parse_operand(p, value);
    while (parsed && (*p->cursor == '*' || *p->cursor == '/' || *p->cursor == '%')) {
        char operation = *p->cursor++;
        rtu_number factor = {0};
        parsed = parse_operand(p, &factor) && apply(operation, value, &factor, p->error);
    }
    return parsed;
}

static bool parse_sum(parser *p, rtu_number *value)
{
    bool parsed = parse_product(p, value);
    while (parsed && (*p->cursor == '+' || *p->cursor == '-')) {
        char operation = *p->cursor++;
        rtu_number term = {0};
        parsed = parse_product(p, &term) && apply(operation, value, &term, p->error);
    }
    return parsed;
}

bool rtu_expression_scan(const rtu_symbols *symbols, const char **cursor, rtu_number *value,
                         rtu_error *error)
{
    parser p = {symbols, *cursor, 0, error};
    *value = (rtu_number){0};
    bool parsed = parse_sum(&p, value);
    *cursor = p.cursor;
    return parsed;
}

bool rtu_expression_evaluate(const rtu_symbols *symbols, const char *text, rtu_number *value,
                             rtu_error *error)
{
    if (!rtu_expression_scan(symbols, &text, value, error))
        return false;
    if (*text == ',')
        return rtu_fail(error, "one value is expected, with no comma; decimals follow a '.'");
    return *text == '\0' || rtu_expression_fail_at(text, "an operator", error);
}
