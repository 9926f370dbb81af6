/* Literals, expressions and the bytes that numbers become. The C compiler is the oracle. */
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "rtusim/support.h"
#include "trace/expression.h"

static rtu_number evaluate(const char *text)
{
    rtu_number value;
    rtu_error error = {0};
    cr_assert(rtu_expression_evaluate(&(rtu_symbols){0}, text, &value, &error), "%s: %s", text,
              error.text);
    return value;
}

Test(numbers, integer_expressions_follow_c)
{
    const struct {
        const char *text;
        rtu_integer value;
    } cases[] = {
        {"010", 10},
        {"0XfF", 255},
        {"0x1e+1", 31},
        {"3KiB+2mib+0x10GiB", 3 * 1024 + 2 * 1048576 + (16LL << 30)},
        {"2+3*4", 14},
        {"(2+3)*4", 20},
        {"10-3-2", 5},
        {"100/10/5", 2},
        {"-7/2", -3},
        {"-7%4", -3},
        {"2*-3", -6},
        {"1-2+5", 4},
        {"align(257,256)+ALIGN(512,256)+align(0,8)", 1024},
        {"align(-5,4)", -4},
        {"max(3,min(9,4))", 4},
        {"NULL", 0},
        {"18446744073709551615", UINT64_MAX},
        {"-9223372036854775808", INT64_MIN},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_number value = evaluate(cases[i].text);
        cr_expect(!value.is_real && value.integer == cases[i].value, "%s", cases[i].text);
    }
}

Test(numbers, floats_are_the_nearest_double)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"0.1", 0.1},
        {".5", .5},
        {"5.", 5.},
        {"+1.25E2", 125},
        {"-2e-3", -2e-3},
        {"123456.789012", 123456.789012},
        {"9007199254740993.0", 9007199254740993.0},
        {"3.14159265358979323846264338", M_PI},
        {"1.7976931348623157e308", DBL_MAX},
        {"7/2.0", 3.5},
        {"7/2*1.0", 3},
        {"-INF", -INFINITY},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_number value = evaluate(cases[i].text);
        cr_expect(value.is_real && value.real == cases[i].value, "%s", cases[i].text);
    }
    cr_expect(isnan(evaluate("NaN").real));
    cr_expect(signbit(evaluate("-0").real));
}

Test(numbers, short_decimals_agree_with_strtod)
{
    unsigned differences = 0;
    for (uint64_t i = 1; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%.*f", (int)(i % 18) + 1, (double)(i * i * 7919) / 1e7);
        differences += evaluate(text).real != strtod(text, NULL);
    }
    cr_expect_eq(differences, 0);
}

Test(numbers, mistakes_name_their_cause)
{
    const char *const cases[][2] = {
        {"18446744073709551616", "overflows 64 bits"},
        {"0xffffffffffffffff+1", "overflows 64 bits"},
        {"0xffffffffffffffff*0xffffffffffffffff", "overflows 64 bits"},
        {"17179869184GiB", "overflows 64 bits"},
        {"-9223372036854775809", "overflows 64 bits"},
        {"1e999", "overflows a float"},
        {"1e300*1e300", "overflows a float"},
        {"1/0", "division by zero"},
        {"1%(2-2)", "division by zero"},
        {"align(5,0)", "above zero"},
        {"5.5%2", "integers only"},
        {"aling(5,4)", "did you mean 'align'?"},
        {"4KB", "KiB, MiB or GiB"},
        {"1,5", "decimals follow a '.'"},
        {"(1+2", "')' is missing"},
        {"1+", "a number or a name is missing"},
        {"1<<2", "expected an operator at '<<2'"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_number value;
        rtu_error error = {0};
        cr_expect_not(rtu_expression_evaluate(&(rtu_symbols){0}, cases[i][0], &value, &error));
        cr_expect_not_null(strstr(error.text, cases[i][1]), "%s: %s", cases[i][0], error.text);
    }
}

static uint16_t half_of(double value)
{
    rtu_number number = rtu_number_from_real(value);
    uint16_t half = 0;
    cr_assert(rtu_number_store(&number, RTU_SCALAR_FLOAT | 2, &half, NULL));
    return half;
}

static double value_of(uint16_t half)
{
    return rtu_number_load(RTU_SCALAR_FLOAT | 2, &half).real;
}

Test(numbers, halves_have_their_ieee_bits)
{
    const struct {
        double value;
        uint16_t half;
    } cases[] = {{1, 0x3c00},       {-2, 0xc000},   {65504, 0x7bff},    {0x1p-14, 0x0400},
                 {0x1p-24, 0x0001}, {-0.0, 0x8000}, {INFINITY, 0x7c00}, {0.333251953125, 0x3555}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        cr_expect_eq(half_of(cases[i].value), cases[i].half);
        cr_expect_eq(value_of(cases[i].half), cases[i].value);
    }
    cr_expect(isnan(value_of(half_of(NAN))));
}

Test(numbers, halves_round_to_nearest_and_ties_to_even)
{
    for (uint16_t below = 0; below < 0x7bff; below += 31) {
        double middle = (value_of(below) + value_of(below + 1)) / 2;
        cr_assert_eq(half_of(nextafter(middle, 0)), below);
        cr_assert_eq(half_of(nextafter(middle, INFINITY)), below + 1);
        cr_assert_eq(half_of(middle), below + below % 2);
    }
}

Test(numbers, their_text_reads_back_the_same)
{
    const char *const texts[] = {"0", "-12", "18446744073709551615", "0.1", "0.30000000000000004"};
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++) {
        char text[RTU_NUMBER_TEXT_BYTES];
        rtu_number value = evaluate(texts[i]);
        cr_expect_eq(rtu_number_format(&value, text), strlen(texts[i]));
        cr_expect_str_eq(text, texts[i]);
    }
}
