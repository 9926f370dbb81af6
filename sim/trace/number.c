/* Reading, writing, storing and comparing the numbers of a trace. */
#include "trace/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rtusim/support.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "GPU memory is little-endian");

/* The C library's conversions follow the thread's locale, so they run between these two. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t c_locale = uselocale(previous);
    if (c_locale != previous)
        freelocale(c_locale);
}

static unsigned hex_digit_value(char c)
{
    if (rtu_is_digit(c))
        return (unsigned)(c - '0');
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

typedef struct {
    uint64_t value;
    bool overflowed;
} digits;

static inline const char *scan_digits(const char *text, unsigned base, digits *sum)
{
    for (; base == 10 ? rtu_is_digit(*text) : hex_digit_value(*text) < base; text++) {
        sum->overflowed |= __builtin_mul_overflow(sum->value, base, &sum->value);
        sum->overflowed |= __builtin_add_overflow(sum->value, hex_digit_value(*text), &sum->value);
    }
    return text;
}

static bool starts_exponent(const char *text)
{
    return (text[0] == 'e' || text[0] == 'E') &&
           rtu_is_digit(text[text[1] == '+' || text[1] == '-' ? 2 : 1]);
}

/* point is where the whole part, already in mantissa, ends. */
static bool scan_real(const char **cursor, const char *point, digits mantissa, rtu_number *number,
                      rtu_error *error)
{
    static const double powers_of_ten[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                           1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};

    /* Dividing two exact doubles rounds correctly, and covers what people write. */
    if (*point == '.') {
        const char *end = scan_digits(point + 1, 10, &mantissa);
        size_t decimals = (size_t)(end - point - 1);
        if (!mantissa.overflowed && mantissa.value < 1ULL << 53 &&
            decimals < RTU_COUNT_OF(powers_of_ten) && !starts_exponent(end)) {
            *number = rtu_number_from_real((double)mantissa.value / powers_of_ten[decimals]);
            *cursor = end;
            return true;
        }
    }

    char *end;
    locale_t previous = enter_c_locale();
    *number = rtu_number_from_real(strtod(*cursor, &end));
    leave_c_locale(previous);
    *cursor = end;
    return isfinite(number->real) || rtu_fail(error, "the number overflows a float");
}

static const char *scan_unit(const char *text, digits *sum)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    for (size_t i = 0; *text && (text[1] | 0x20) == 'i' && i < RTU_COUNT_OF(units); i++) {
        if (strncasecmp(text, units[i], 3) == 0) {
            sum->overflowed |= __builtin_mul_overflow(sum->value, 1024U << 10 * i, &sum->value);
            return text + 3;
        }
    }
    return text;
}

bool rtu_number_scan(const char **cursor, rtu_number *number, rtu_error *error)
{
    const char *text = *cursor;
    digits sum = {0};
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X') && hex_digit_value(text[2]) < 16) {
        text = scan_digits(text + 2, 16, &sum);
    } else {
        text = scan_digits(text, 10, &sum);
        if (*text == '.' || starts_exponent(text))
            return scan_real(cursor, text, sum, number, error);
    }

    *cursor = scan_unit(text, &sum);
    *number = rtu_number_from_integer(sum.value);
    return !sum.overflowed || rtu_fail(error, "the number overflows 64 bits");
}

/* By hand, because loops expand millions of these. */
static size_t format_integer(rtu_integer value, char *text)
{
    uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
    size_t length = value < 0 ? 2 : 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        length++;

    text[0] = '-';
    text[length] = '\0';
    char *digit = text + length;
    do {
        *--digit = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    return length;
}

size_t rtu_number_format(const rtu_number *number, char text[RTU_NUMBER_TEXT_BYTES])
{
    if (!number->is_real)
        return format_integer(number->integer, text);

    double value = isnan(number->real) ? NAN : number->real;
    locale_t previous = enter_c_locale();
    snprintf(text, RTU_NUMBER_TEXT_BYTES, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, RTU_NUMBER_TEXT_BYTES, "%.17g", value);
    leave_c_locale(previous);
    return strlen(text);
}

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14
};

/* Counts steps of the value's own spacing; a carry runs into the exponent by itself. */
static uint16_t half_from_real(double value)
{
    if (isnan(value))
        return HALF_NAN;

    unsigned bits = HALF_INFINITY;
    double magnitude = fabs(value);
    if (magnitude < 0x1p16) {
        int exponent = magnitude < 0x1p-14 ? HALF_MIN_EXPONENT : ilogb(magnitude);
        bits = (unsigned)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS;
        bits += (unsigned)nearbyint(ldexp(magnitude, HALF_FRACTION_BITS - exponent));
    }
    return (uint16_t)(signbit(value) ? bits | HALF_SIGN : bits);
}

static double real_from_half(uint16_t half)
{
    int bits = half & ~HALF_SIGN;
    double magnitude = bits == HALF_INFINITY ? INFINITY : NAN;
    if (bits < HALF_INFINITY) {
        int doublings = bits >> HALF_FRACTION_BITS ? (bits >> HALF_FRACTION_BITS) - 1 : 0;
        magnitude = ldexp(bits - (doublings << HALF_FRACTION_BITS),
                          doublings + HALF_MIN_EXPONENT - HALF_FRACTION_BITS);
    }
    return half & HALF_SIGN ? -magnitude : magnitude;
}

static bool fail_to_fit(const rtu_number *number, uint32_t scalar_type, rtu_error *error)
{
    char text[RTU_NUMBER_TEXT_BYTES];
    rtu_number_format(number, text);
    if (scalar_type & RTU_SCALAR_FLOAT)
        return rtu_fail(error, "%s overflows an f%u", text, 8 * (scalar_type & RTU_SCALAR_BYTES));
    if (number->is_real)
        return rtu_fail(error, "an integer is needed, and %s is written as a float", text);
    return rtu_fail(error, "%s does not fit %s integer of %u bits", text,
                    scalar_type & RTU_SCALAR_SIGNED ? "a signed" : "an unsigned",
                    8 * (scalar_type & RTU_SCALAR_BYTES));
}

bool rtu_number_store(const rtu_number *number, uint32_t scalar_type, void *bytes, rtu_error *error)
{
    uint32_t size_bytes = scalar_type & RTU_SCALAR_BYTES;
    bool fits;
    if (scalar_type == (RTU_SCALAR_FLOAT | sizeof(float))) {
        /* The sign of a computed NaN differs between processors. */
        float single = isnan(number->real) ? NAN : (float)number->real;
        memcpy(bytes, &single, sizeof single);
        fits = !isinf(single) || isinf(number->real);
    } else if (scalar_type & RTU_SCALAR_FLOAT) {
        uint16_t half = half_from_real(number->real);
        memcpy(bytes, &half, sizeof half);
        fits = (half & ~HALF_SIGN) != HALF_INFINITY || isinf(number->real);
    } else {
        rtu_integer span = (rtu_integer)1 << 8 * size_bytes;
        rtu_integer lowest = scalar_type & RTU_SCALAR_SIGNED ? -span / 2 : 0;
        for (uint32_t i = 0; i < size_bytes; i++)
            ((uint8_t *)bytes)[i] = (uint8_t)((uint64_t)number->integer >> 8 * i);
        fits = !number->is_real && number->integer >= lowest && number->integer < lowest + span;
    }
    return fits || fail_to_fit(number, scalar_type, error);
}

rtu_number rtu_number_load(uint32_t scalar_type, const void *bytes)
{
    uint32_t size_bytes = scalar_type & RTU_SCALAR_BYTES;
    if (scalar_type == (RTU_SCALAR_FLOAT | sizeof(float))) {
        float single;
        memcpy(&single, bytes, sizeof single);
        return rtu_number_from_real(single);
    }

    uint64_t bits = 0;
    memcpy(&bits, bytes, size_bytes);
    if (scalar_type & RTU_SCALAR_FLOAT)
        return rtu_number_from_real(real_from_half((uint16_t)bits));

    rtu_integer span = (rtu_integer)1 << 8 * size_bytes;
    bool is_negative = scalar_type & RTU_SCALAR_SIGNED && bits >= span / 2;
    return rtu_number_from_integer(is_negative ? bits - span : bits);
}

rtu_order rtu_number_compare(const rtu_number *a, const rtu_number *b, double within)
{
    if (isnan(a->real) || isnan(b->real))
        return isnan(a->real) && isnan(b->real) ? RTU_ORDER_EQUAL : RTU_ORDER_NONE;

    bool is_real = a->is_real || b->is_real;
    bool same_f32 =
        a->real == b->real || (isfinite((float)a->real) && (float)a->real == (float)b->real);
    double difference = is_real ? a->real - b->real : (double)(a->integer - b->integer);
    if ((is_real && same_f32) || fabs(difference) <= within)
        return RTU_ORDER_EQUAL;
    return difference < 0 ? RTU_ORDER_LESS : RTU_ORDER_GREATER;
}
