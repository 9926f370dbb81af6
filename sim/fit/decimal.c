#include "fit/decimal.h"

#include <string.h>

#include "rtusim/support.h"
#include "trace/number.h"

#define DIGITS "0123456789"

enum {
    GROUP_DIGITS = 3,
    MAX_NUMBER_BYTES = 64
};

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

char rtu_decimal_mark_of(const char *text)
{
    const char *first = strpbrk(text, ".,");
    if (!first)
        return 0;
    if (strchr(first + 1, other_mark(*first)))
        return other_mark(*first);
    if (strchr(first + 1, *first))
        return other_mark(*first);

    bool could_group = first > text && first - text <= GROUP_DIGITS && *text != '0' &&
                       strspn(first + 1, DIGITS) == GROUP_DIGITS && !first[1 + GROUP_DIGITS];
    return (char)(could_group ? 0 : *first);
}

/* The bytes of the thousands separator that text starts with, or 0. */
static size_t separator_bytes(const char *text, char mark)
{
    const char grouping[] = {other_mark(mark), '\0'};
    const char *const separators[] = {grouping,       " ",           "'", "\xc2\xa0",
                                      "\xe2\x80\xaf", "\xe2\x80\x99"};
    for (size_t i = 0; i < RTU_COUNT_OF(separators); i++) {
        size_t length = strlen(separators[i]);
        if (strncmp(text, separators[i], length) == 0 &&
            strspn(text + length, DIGITS) == GROUP_DIGITS)
            return length;
    }
    return 0;
}

/* Rewrites the number as a trace would have it. */
static bool make_plain(const char *text, char mark, char plain[MAX_NUMBER_BYTES])
{
    bool is_whole_part = *text != '0';
    size_t length = 0;
    for (; *text && length + 1 < MAX_NUMBER_BYTES; text++) {
        text += is_whole_part && length > 0 ? separator_bytes(text, mark) : 0;
        is_whole_part = is_whole_part && rtu_is_digit(*text);
        if (*text != mark && !strchr(DIGITS "eE+-", *text))
            return false;
        plain[length++] = (char)(*text == mark ? '.' : *text);
    }
    plain[length] = '\0';
    return !*text && rtu_is_digit(plain[*plain == '.']);
}

bool rtu_decimal_read(const char *text, char mark, double *value, rtu_error *error)
{
    char plain[MAX_NUMBER_BYTES] = {0};
    const char *cursor = plain;
    rtu_number number;
    if (!make_plain(text, (char)(mark ? mark : '.'), plain) ||
        !rtu_number_scan(&cursor, &number, NULL) || *cursor) {
        if (mark && rtu_decimal_mark_of(text) == other_mark(mark))
            return rtu_fail(error,
                            "'%.60s' is not a number with the decimal mark '%c' of the "
                            "rows before it",
                            text, mark);
        return rtu_fail(error, "'%.60s' is not a positive number", text);
    }
    if (!mark && strpbrk(text, ".,"))
        return rtu_fail(error,
                        "the mark in '%.60s' could be a decimal mark or a thousands separator; "
                        "write the times with 1, 2 or 4 decimals",
                        text);
    *value = number.real;
    return true;
}
