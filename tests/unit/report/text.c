/* Users' text made safe and measured, and numbers made readable. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "report/text.h"
#include "rtusim/support.h"

TestSuite(text, .init = rtu_text_init);

static void expect_label(rtu_label label, const char *expected)
{
    cr_expect(strcmp(label.text, expected) == 0, "'%s' is not '%s'", label.text, expected);
}

Test(text, only_what_could_drive_a_terminal_is_escaped)
{
    static const struct {
        const char *text;
        const char *printable;
        size_t columns;
    } cases[] = {
        {"rock", "rock", 4},
        {"caf\xc3\xa9", "caf\xc3\xa9", 4},
        {"cafe\xcc\x81", "cafe\xcc\x81", 4},                         /* A combining accent. */
        {"\xe5\xb2\xa9\xe7\x9f\xb3", "\xe5\xb2\xa9\xe7\x9f\xb3", 4}, /* Two wide characters. */
        {"\033[2J", "\\x1b[2J", 7},
        {"a\tb\n\x7f", "a\\x09b\\x0a\\x7f", 14},
        {"\xc2\x9b", "\\x9b", 4},                         /* The one-character form of ESC [. */
        {"\xe2\x80\xa8", "\\u2028", 6},                   /* A line separator. */
        {"caf\xe9", "caf\\xe9", 7},                       /* Latin-1. */
        {"\xe5\xb2", "\\xe5\\xb2", 8},                    /* Cut short. */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", 12},          /* A surrogate. */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16}, /* Past U+10FFFF. */
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        char *printable = rtu_text_printable(cases[i].text);
        cr_expect(strcmp(printable, cases[i].printable) == 0, "case %zu: %s", i, printable);
        cr_expect_eq(rtu_text_columns(cases[i].text), cases[i].columns, "case %zu", i);
        expect_label(rtu_text_fit(cases[i].text, 20), cases[i].printable);
        free(printable);
    }
}

Test(text, a_long_name_loses_its_middle)
{
    expect_label(rtu_text_fit("building_0123", 13), "building_0123");
    expect_label(rtu_text_fit("building_0123", 11), "buil...0123");

    /* Five wide characters in 8 columns: 2 for the start and 3 for the end hold one each. */
    expect_label(rtu_text_fit("\u4e00\u4e8c\u4e09\u56db\u4e94", 8), "\u4e00...\u4e94");
}

Test(text, wrapping_breaks_between_words_and_indents)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    rtu_text_wrap(stream, "four five6 next", RTU_PAGE_COLUMNS - 10);
    fclose(stream);

    char expected[2 * RTU_PAGE_COLUMNS];
    snprintf(expected, sizeof expected, "four five6\n%*snext\n", RTU_PAGE_COLUMNS - 10, "");
    cr_expect_str_eq(text, expected);
    free(text);
}

Test(text, numbers_are_grouped_and_sizes_scaled)
{
    expect_label(rtu_label_count(999), "999");
    expect_label(rtu_label_count(1000), "1,000");
    expect_label(rtu_label_count(UINT64_MAX), "18,446,744,073,709,551,615");
    expect_label(rtu_label_real(1234.56, 1), "1,234.6");
    expect_label(rtu_label_real(1e300, 1), "1.0e+300");
    expect_label(rtu_label_bytes(999), "999 B");
    expect_label(rtu_label_bytes(1536), "1.5 KiB");
    expect_label(rtu_label_bytes((1 << 20) - 1), "1.0 MiB");
    expect_label(rtu_label_bytes(UINT64_MAX), "16.0 EiB");
    expect_label(rtu_label_noun(1, "frame"), "1 frame");
    expect_label(rtu_label_noun(2000, "frame"), "2,000 frames");
}
