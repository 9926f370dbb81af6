/* Measured times, in the forms in which spreadsheets and people save them. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "fit/decimal.h"
#include "fit/logarithm.h"
#include "fit/measurements.h"
#include "support/program.h"

static bool read_text(const char *text, uint64_t hold_out, rtu_measurements *read,
                      rtu_source_error *error)
{
    rtu_program folder = rtu_program_open();
    char path[512];
    snprintf(path, sizeof path, "%s/times.csv", folder.folder);
    rtu_program_write(&folder, "times.csv", text);
    bool is_read = rtu_measurements_read(read, path, hold_out, error);
    rtu_program_close(&folder);
    return is_read;
}

Test(measurements, every_way_of_saving_them_reads_alike)
{
    static const char *const texts[] = {
        "trace,operation,microseconds\nt/a.trace,rock,1234.5\nt/a.trace,tree,20\n",
        "\xef\xbb\xbfTrace,Operation Name,Time (\xc2\xb5s)\r\nt\\a.trace,tree,20\r\n"
        "t\\a.trace,rock,\"1,234.5\"",
        "sep=;\nDevkit "
        "run;;\n\ntrace;name;time_us;;\nt/a.trace;rock;1.234,5;;\n;;\nt/a.trace;tree;20\n",
        "ms\tnote\toperation\ttrace\r1.2345\t\trock\tt/a.trace\r2E-2\tcold\ttree\tt/a.trace\r",
        " trace , operation , us \n# a remark\n t/a.trace , \"rock\" , 1\xc2\xa0"
        "234.5 \n"
        "trace,operation,us\nt/a.trace,tree,10\nt/a.trace,tree,30\n",
    };
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++) {
        rtu_measurements read = {0};
        rtu_source_error error = {0};
        cr_assert(read_text(texts[i], 0, &read, &error), "%zu: %s", i, error.cause.text);
        cr_assert_eq(read.count, 2);
        cr_expect_not_null(strstr(read.items[0].trace, "/t/a.trace"));
        cr_expect_str_eq(read.items[0].operation, "rock");
        cr_expect_float_eq(read.items[0].time_us, 1234.5, 1e-9, "%zu", i);
        cr_expect_float_eq(read.items[1].time_us, 20, 1e-9, "%zu", i);
        rtu_measurements_free(&read);
    }
}

Test(measurements, a_mistake_names_its_line_and_cause)
{
    static const struct {
        const char *text;
        uint64_t line;
        const char *cause;
    } cases[] = {
        {"", 0, "no row is a header"},
        {"a.trace,rock,12\n", 0, "no row is a header"},
        {"trace,operation,time\na,b,1\n", 1, "with a unit"},
        {"trace,operation,us,ms\na,b,1,1\n", 1, "'ms' holds the same"},
        {"trace,operation,us\n", 0, "no row below"},
        {"trace,operation,us\r\n\r\na,b,12,5\r\n", 3, "needs quotes"},
        {"trace,operation,us\na,\"b\nc\",1\na,d,\n", 4, "has no time"},
        {"trace,operation,us\na,b,-3\n", 2, "not a positive number"},
        {"trace,operation,us\na,b,0\n", 2, "no operation can take"},
        {"trace,operation,us\na,b,1\na,\"c,2\n", 3, "never closed"},
        {"trace;operation;us\na;b;1,234\n", 2, "decimal mark or a thousands"},
        {"trace;operation;us\na;b;1,5\na;c;2.5\n", 3, "decimal mark ','"},
        {"trace,operation,us,frame\na,b,1,1.5\n", 2, "whole number"},
        {"trace,operation,us,use\na,b,1,maybe\n", 2, "fit or check"},
        {"trace,operation,us,use\na,b,1,check\n", 0, "none to fit"},
        {"\xff\xfet.r.", 0, "UTF-16"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_measurements read = {0};
        rtu_source_error error = {0};
        cr_expect_not(read_text(cases[i].text, 0, &read, &error), "%s", cases[i].text);
        cr_expect_eq(error.line, cases[i].line, "%s", cases[i].text);
        cr_expect_not_null(strstr(error.cause.text, cases[i].cause), "%s", error.cause.text);
        rtu_measurements_free(&read);
    }
}

Test(measurements, are_held_out_evenly_by_time_unless_the_file_chooses)
{
    static const struct {
        const char *text;
        const char *held_out;
    } cases[] = {
        {"trace,name,us\nt,a,8\nt,b,7\nt,c,6\nt,d,5\nt,e,4\nt,f,3\nt,g,2\nt,h,1\n", "bf"},
        {"trace,name,us,use\nt,a,1,Check\nt,b,2,fit\nt,c,3,\nt,d,4,fit\n", "a"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_measurements read = {0};
        cr_assert(read_text(cases[i].text, 4, &read, &(rtu_source_error){0}));
        for (size_t row = 0; row < read.count; row++)
            cr_expect_eq(read.items[row].is_held_out,
                         strstr(cases[i].held_out, read.items[row].operation) != NULL);
        rtu_measurements_free(&read);
    }
}

Test(decimal, only_what_cannot_be_a_thousands_separator_proves_a_mark)
{
    static const struct {
        const char *text;
        char mark;
    } cases[] = {{"12", 0},         {"1,234", 0},  {"123.456", 0},     {"0,125", ','},
                 {"1234.567", '.'}, {"1,23", ','}, {"1.234.567", ','}, {"1,234.5", '.'}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++)
        cr_expect_eq(rtu_decimal_mark_of(cases[i].text), cases[i].mark, "%s", cases[i].text);
}

Test(logarithm, agrees_with_the_c_library)
{
    for (int step = -200; step <= 200; step++) {
        double power = step / 7.0;
        cr_expect_float_eq(rtu_exp(power) / exp(power), 1, 1e-14);
        cr_expect_float_eq(rtu_log(exp(power)), power, 1e-14);
    }
}
