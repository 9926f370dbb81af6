/* Words and numbers of a configuration. The host program may have set any locale. */
#include "config/text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER_LENGTH = 64,
    MAX_EXPONENT = 9999
};

static const char DIGITS[] = "0123456789";

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool rtu_text_is(const char *word, const char *text, size_t length)
{
    if (strlen(word) != length)
        return false;
    for (size_t i = 0; i < length; i++) {
        if (lower_case(word[i]) != lower_case(text[i]))
            return false;
    }
    return true;
}

static size_t sign_length(const char *text)
{
    return *text == '+' || *text == '-' ? 1 : 0;
}

static bool read_exponent(const char *text, long *exponent)
{
    *exponent = 0;
    if (*text == '\0')
        return true;
    if (lower_case(*text) != 'e')
        return false;

    const char *digits = text + 1 + sign_length(text + 1);
    if (*digits == '\0' || digits[strspn(digits, DIGITS)] != '\0')
        return false;
    *exponent = strtol(text + 1, NULL, 10);
    return *exponent >= -MAX_EXPONENT && *exponent <= MAX_EXPONENT;
}

/* strtod() expects the locale's decimal point, so 1.25 reaches it as 125e-2. */
bool rtu_text_to_number(const char *text, double *number)
{
    size_t whole_digits = strspn(text + sign_length(text), DIGITS);
    size_t whole_length = sign_length(text) + whole_digits;
    const char *fraction = text + whole_length + (text[whole_length] == '.' ? 1 : 0);
    size_t fraction_digits = strspn(fraction, DIGITS);
    long exponent;
    if (strlen(text) > MAX_NUMBER_LENGTH || whole_digits + fraction_digits == 0 ||
        !read_exponent(fraction + fraction_digits, &exponent))
        return false;

    char pointless[2 * MAX_NUMBER_LENGTH];
    snprintf(pointless, sizeof pointless, "%.*s%.*se%ld", (int)whole_length, text,
             (int)fraction_digits, fraction, exponent - (long)fraction_digits);
    *number = strtod(pointless, NULL) + 0.0; /* The sum turns -0 into 0. */
    return true;
}

static void print_with_digits(char *text, size_t capacity, double number, int digits)
{
    snprintf(text, capacity, "%.*g", digits, number);

    char *point = text + strspn(text, "0123456789+-e");
    if (*point != '\0') {
        const char *fraction = point + strcspn(point, DIGITS);
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
}

void rtu_text_from_number(char *text, size_t capacity, double number)
{
    double read_back;
    print_with_digits(text, capacity, number, DBL_DIG);
    if (!rtu_text_to_number(text, &read_back) || read_back != number)
        print_with_digits(text, capacity, number, DBL_DECIMAL_DIG);
}

void rtu_text_copy(char *text, size_t capacity, const char *source)
{
    size_t length = strnlen(source, capacity - 1);
    while (length > 0 && ((unsigned char)source[length] & 0xc0) == 0x80)
        length--;
    memcpy(text, source, length);
    text[length] = '\0';
}
