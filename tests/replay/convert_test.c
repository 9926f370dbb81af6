/* rtusim convert: every form replays alike, and outputs are whole or absent. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "support/data.h"
#include "support/program.h"

#define FIXTURES RTU_SOURCE_DIR "/tests/fixtures/"

static const char small_build[] =
    "mesh ball shape=sphere triangles=600\n"
    "inputs ball type=bottom_level geometries=ball\n"
    "buffer blas size=ball.result state=raytracing_acceleration_structure\n"
    "buffer scratch size=ball.scratch state=unordered_access\n"
    "build ball dest=blas scratch=scratch\n";

/* A report without what tells the forms apart: the input, its lines, and the lines in messages. */
static json_t *results_of(rtu_program *program, const char *input)
{
    cr_assert_leq(rtu_program_run(program, "run '%s' --json report.json", input), 1, "%s",
                  program->err);
    json_t *report = json_incref(program->json);
    json_object_del(report, "input");
    size_t i;
    json_t *item;
    json_array_foreach(rtu_json_find(report, "operations"), i, item) json_object_del(item, "line");
    json_array_foreach(rtu_json_find(report, "diagnostics"), i, item)
    {
        json_object_del(item, "line");
        json_object_del(item, "message");
    }
    return report;
}

static void convert(rtu_program *program, const char *input, const char *output_and_options)
{
    cr_assert_eq(rtu_program_run(program, "convert '%s' %s", input, output_and_options), 0,
                 "%s: %s", input, program->err);
    cr_expect_str_empty(program->out);
}

/* The text is made from the binary and read back, so both writers and both readers take part. */
static void expect_all_forms_alike(rtu_program *program, const char *input)
{
    convert(program, input, "a.rtb --zstd");
    convert(program, "a.rtb", "b.trace");
    json_t *expected = results_of(program, input);
    cr_expect_gt(json_array_size(rtu_json_find(expected, "operations")), 0, "%s", input);

    const char *const forms[] = {"a.rtb", "b.trace"};
    for (size_t i = 0; i < RTU_COUNT_OF(forms); i++) {
        json_t *actual = results_of(program, forms[i]);
        cr_expect(json_equal(expected, actual), "%s differs as %s", input, forms[i]);
        json_decref(actual);
    }
    json_decref(expected);
}

static void expect_trace_alike(const char *text)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "in.trace", text);
    expect_all_forms_alike(&program, "in.trace");
    rtu_program_close(&program);
}

static size_t file_bytes(const rtu_program *program, const char *name)
{
    size_t size_bytes = 0;
    free(rtu_program_read(program, name, &size_bytes));
    return size_bytes;
}

Test(convert, the_samples_give_the_same_results_in_every_form)
{
    const char *const samples[] = {
        RTU_SOURCE_DIR "/traces/tour.trace", RTU_SOURCE_DIR "/traces/serialize.trace",
        RTU_SOURCE_DIR "/traces/async_compute.trace",
        RTU_SOURCE_DIR "/traces/mistakes/common.trace", FIXTURES "every_command.trace"};
    rtu_program program = rtu_program_open();
    for (size_t i = 0; i < RTU_COUNT_OF(samples); i++)
        expect_all_forms_alike(&program, samples[i]);
    rtu_program_close(&program);
}

Test(convert, a_scene_gives_the_same_results_in_every_form)
{
    const char *path;
    TEST_MESH_OR_SKIP(path, "spider");
    rtu_program program = rtu_program_open();
    expect_all_forms_alike(&program, path);
    rtu_program_close(&program);
}

Test(convert, names_that_a_trace_cannot_take_as_they_are_survive)
{
    expect_trace_alike("buffer a size=256 state=copy_source\n"
                       "buffer b size=256 state=copy_dest label=\"a\"\n"
                       "buffer c size=256 state=copy_dest label=\"2 \"\"Tür\"\" {{x}} #=\"\n"
                       "buffer d size=256 state=copy_dest label=null\n"
                       "buffer _ size=256 state=copy_dest\n"
                       "read x u32 a\n"
                       "marker \"\"\n"
                       "copy_buffer dest=b source=a size=4\n"
                       "copy_buffer dest=c source=a size=4\n"
                       "copy_buffer dest=d source=a size=4\n"
                       "copy_buffer dest=_ source=a size=4 name=\"tab\t\\\"\n"
                       "end_marker\n");
}

Test(convert, broken_rules_stay_broken)
{
    expect_trace_alike("buffer a size=256 state=copy_dest heap=upload\n"
                       "buffer none size=0 flags=none state=unordered_access\n"
                       "buffer b size=256 state=0x70000000|copy_dest\n"
                       "free b\nfree b\n"
                       "write b u8 1 2 3\n"
                       "expect 1 > 2\n"
                       "copy 9 dest=a+256 source=null\n"
                       "inputs lost type=bottom_level count=3\n"
                       "build lost dest=a scratch=a current_size=null\n"
                       "shader time_us=0.1\n");
}

Test(convert, a_refused_address_is_still_an_error)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "in.trace", "buffer a size=256 at=0x10001\nwrite a u8 1\n");
    convert(&program, "in.trace", "out.rtb");
    cr_expect_eq(rtu_program_run(&program, "check out.rtb --json report.json"), 1);
    cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 1);
    cr_expect_not_null(strstr(program.err, "0x10001"), "%s", program.err);
    rtu_program_close(&program);
}

Test(convert, sizes_turn_foreign_under_another_builder_only)
{
    const char *const outputs[] = {"out.rtb", "out.trace"};
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "in.trace", small_build);
    for (size_t i = 0; i < RTU_COUNT_OF(outputs); i++) {
        convert(&program, "in.trace", outputs[i]);
        cr_expect_eq(rtu_program_run(&program, "check %s --gpu xbox-series-s", outputs[i]), 0);
        cr_expect_str_empty(program.err);

        /* PLOC needs more scratch than the trace gave. */
        const char *ploc = "--set builder.algorithm=ploc";
        cr_expect_eq(rtu_program_run(&program, "check %s %s", outputs[i], ploc), 0);
        cr_expect_not_null(strstr(program.err, "sizes=foreign"), "%s", program.err);
        cr_expect_eq(rtu_program_run(&program, "check %s %s --sizes native", outputs[i], ploc), 1);
    }
    rtu_program_close(&program);
}

Test(convert, equal_data_is_stored_once_and_comes_back)
{
    char data[4096];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (char)(i % 251);
    rtu_program program = rtu_program_open();
    rtu_program_write_bytes(&program, "data", data, sizeof data);
    rtu_program_write(&program, "in.trace",
                      "buffer a file=data\nload a file=data size=300\nbuffer b file=data\n");

    convert(&program, "in.trace", "plain.rtb");
    convert(&program, "in.trace", "small.rtb --zstd");
    convert(&program, "in.trace", "'o u t.trace'");
    cr_expect_lt(file_bytes(&program, "plain.rtb"), 2 * sizeof data);
    cr_expect_lt(file_bytes(&program, "small.rtb"), sizeof data / 2);
    cr_expect_eq(file_bytes(&program, "o u t.trace.bin"), sizeof data + 300);
    cr_expect_eq(rtu_program_shell(&program, "for f in *.rtb o*.trace; do "
                                             "\"$RTUSIM\" check \"$f\" --save b=saved && "
                                             "cmp data saved && rm saved || exit; done"),
                 0, "%s", program.err);
    rtu_program_close(&program);
}

Test(convert, a_failure_leaves_the_old_files_and_nothing_else)
{
    char text[sizeof small_build + 16];
    snprintf(text, sizeof text, "%sbild\n", small_build);
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "in.trace", text);
    rtu_program_write(&program, "out.trace", "old");

    cr_expect_eq(rtu_program_run(&program, "convert in.trace out.trace"), 2);
    cr_expect_not_null(strstr(program.err, "in.trace:6: error"), "%s", program.err);
    cr_expect_eq(rtu_program_run(&program, "convert in.trace out.rtb"), 2);
    rtu_program_shell(&program, "cat out.trace; ls -A | grep -c -e '^out' -e rtusim-");
    cr_expect_str_eq(program.out, "old1\n");
    rtu_program_close(&program);
}

Test(convert, wrong_usage_is_named)
{
    const char *const cases[][2] = {{"in.trace", "missing OUTPUT"},
                                    {"in.trace out.json", "must end in .trace or .rtb"},
                                    {"in.trace out.trace --zstd", "--zstd needs"},
                                    {"in.trace in.trace", "is an input of this run"},
                                    {"in.trace nowhere/out.rtb", "cannot write"},
                                    {"in.trace a.rtb b.rtb", "unexpected argument 'b.rtb'"}};
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "in.trace", "frame\n");
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        cr_expect_eq(rtu_program_run(&program, "convert %s", cases[i][0]), 2);
        cr_expect_not_null(strstr(program.err, cases[i][1]), "%s", program.err);
    }
    rtu_program_close(&program);
}

/* Every later release must pass this with the three version_1 files as they are. */
Test(convert, the_stored_files_of_version_1_still_mean_the_same)
{
    rtu_program program = rtu_program_open();
    convert(&program, FIXTURES "version_1.rtb", "from_binary.rtb");
    convert(&program, FIXTURES "version_1.trace", "from_text.rtb");
    cr_expect_eq(rtu_program_shell(&program, "cmp from_binary.rtb from_text.rtb"), 0);

    cr_expect_eq(
        rtu_program_run(&program, "run from_binary.rtb --json report.json --save twin=twin"), 1);
    cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 1, "%s", program.err);
    cr_expect_eq(rtu_program_rule_count(&program, "expect"), 1);
    json_t *ball = rtu_program_operation(&program, "ball");
    cr_expect_eq(rtu_json_integer(ball, "structure/primitives"), 40 + 1);
    json_t *scene = rtu_program_operation(&program, "scene");
    cr_expect_eq(rtu_json_integer(scene, "structure/primitives"), 2);
    char *copied = rtu_program_read(&program, "twin", NULL);
    cr_expect_arr_eq(copied, ((float[]){0, 0, 0, 1, 0, 0, 0, 1, 0.5F}), sizeof(float[9]));
    free(copied);
    rtu_program_close(&program);
}
