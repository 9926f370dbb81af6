/* rtusim fit, on times that come from a GPU whose parameters were changed on purpose. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/program.h"

/* Builds and copies of five sizes, each alone between barriers. */
static const char TRACE[] =
    "let n 20\n"
    "repeat i 5\n"
    "  mesh m shape=soup triangles=n\n"
    "  inputs m type=bottom_level geometries=m\n"
    "  buffer blas{i} size=m.result state=raytracing_acceleration_structure\n"
    "  buffer scratch{i} size=2*m.scratch state=unordered_access\n"
    "  buffer from{i} size=n*256 state=copy_source\n"
    "  buffer to{i} size=n*256 state=copy_dest\n"
    "  build m dest=blas{i} scratch=scratch{i} name=lbvh{i}\n"
    "  barrier uav\n"
    "  build m dest=blas{i} scratch=scratch{i} flags=prefer_fast_trace name=ploc{i}\n"
    "  barrier uav\n"
    "  copy_buffer dest=to{i} source=from{i} size=n*256 name=copy{i}\n"
    "  barrier uav\n"
    "  free m\n"
    "  let n n*4\n"
    "end\n";

#define DEVKIT                                                                                     \
    "--gpu ps5 --set command.barrier_ns=5200 --set command.launch_ns=310 "                         \
    "--set command.grid_sync_ns=3900 --set dram.gbps_per_pin=9"
#define DEVKIT_PARAMS                                                                              \
    "--gpu ps5 --param command.barrier_ns --param command.launch_ns "                              \
    "--param command.grid_sync_ns --param dram.gbps_per_pin"

/* Writes times.csv. Times alternate above and below the true ones by the share scatter. */
static rtu_program measure(const char *gpu, double scatter)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "work.trace", TRACE);
    cr_assert_eq(rtu_program_run(&program, "run work.trace %s --json report.json", gpu), 0, "%s",
                 program.err);

    char text[4096] = "trace,operation,microseconds\n";
    json_t *operations = rtu_json_find(program.json, "operations");
    for (size_t i = 0; i < json_array_size(operations); i++) {
        json_t *operation = json_array_get(operations, i);
        if (strcmp(rtu_json_text(operation, "kind"), "barrier") == 0)
            continue;
        scatter = -scatter;
        snprintf(text + strlen(text), sizeof text - strlen(text), "work.trace,%s,%.4f\n",
                 rtu_json_text(operation, "name"),
                 rtu_json_number(operation, "time_us") * (1 + scatter));
    }
    rtu_program_write(&program, "times.csv", text);
    return program;
}

static void fit(rtu_program *program, const char *options)
{
    cr_assert_eq(rtu_program_run(program, "fit times.csv %s", options), 0, "%s", program->err);
}

/* What follows a word that starts a line, up to the end of the text. */
static const char *after(const char *text, const char *word)
{
    char start[64];
    snprintf(start, sizeof start, "\n%s ", word);
    const char *line = strstr(text, start);
    cr_assert_not_null(line, "no line starts with '%s' in:\n%s", word, text);
    return line + strlen(start);
}

static void expect_in_line(const char *text, const char *word, const char *wanted)
{
    const char *line = after(text, word);
    const char *found = strstr(line, wanted);
    cr_assert(found && found < strchr(line, '\n'), "'%s' lacks '%s' in:\n%s", word, wanted, text);
}

/* Each value is within 1% of the truth, plus so many of the standard errors that it claims. */
static void expect_recovered(rtu_program *program, double standard_errors)
{
    static const struct {
        const char *key;
        double value;
    } truths[] = {{"command.barrier_ns", 5200},
                  {"command.launch_ns", 310},
                  {"command.grid_sync_ns", 3900},
                  {"dram.gbps_per_pin", 9}};

    cr_assert_eq(rtu_program_run(program, "config --gpu devkit.ini"), 0, "%s", program->err);
    for (size_t i = 0; i < RTU_COUNT_OF(truths); i++) {
        static const char mark[] = "devkit.ini: fitted, within";
        const char *line = after(program->out, truths[i].key);
        expect_in_line(program->out, truths[i].key, mark);
        double value = strtod(line, NULL);
        double claimed = strtod(strstr(line, mark) + strlen(mark), NULL) / 100;
        cr_expect_float_eq(value / truths[i].value, 1, 0.01 + standard_errors * claimed,
                           "%s is %g, within %g", truths[i].key, value, claimed);
    }
    cr_expect_eq(strtod(after(program->out, "gpu.compute_units"), NULL), 36);
}

/* A row of the report's first table holds a count, two means and two worst errors. */
static double reported_percent(const rtu_program *program, const char *rows, int column)
{
    char *next = (char *)after(program->out, rows);
    double number = 0;
    for (int i = 0; i <= column; i++) {
        number = strtod(next, &next);
        next++;
    }
    return number;
}

Test(fit, recovers_parameters_that_were_changed)
{
    rtu_program program = measure(DEVKIT, 0);
    fit(&program, DEVKIT_PARAMS " --output devkit.ini");
    cr_expect_eq(reported_percent(&program, "held out", 0), 4);
    cr_expect_gt(reported_percent(&program, "held out", 1), 20);
    cr_expect_lt(reported_percent(&program, "held out", 4), 0.5);
    expect_recovered(&program, 0);
    rtu_program_close(&program);
}

Test(fit, through_scatter_it_comes_as_near_as_it_claims)
{
    rtu_program program = measure(DEVKIT, 0.02);
    fit(&program, DEVKIT_PARAMS " --output devkit.ini");
    expect_recovered(&program, 3);
    rtu_program_close(&program);
}

Test(fit, by_default_takes_the_estimated_delays_and_spares_those_that_were_set)
{
    rtu_program program = measure(DEVKIT, 0);
    fit(&program, "--gpu ps5 --set dram.gbps_per_pin=9 --set command.issue_ns=100 --output my.ini");
    cr_expect_lt(reported_percent(&program, "held out", 4), 3, "%s", program.out);
    expect_in_line(program.out, "l3.latency_cycles", "too little effect");
    cr_expect_null(strstr(program.out, "command.issue_ns"));
    cr_expect_null(strstr(program.out, "gpu.clock_mhz"));

    char *preset = rtu_program_read(&program, "my.ini", NULL);
    expect_in_line(preset, "dram.gbps_per_pin", "= 9 (set by the user)");
    cr_expect_null(strstr(preset, "l3.latency_cycles"));
    free(preset);
    rtu_program_close(&program);
}

Test(fit, says_what_the_times_cannot_determine)
{
    /* An operation with one dispatch to a phase pays for its issue and its launch alike. */
    rtu_program program = measure("--set command.launch_ns=1500 --set command.barrier_ns=9000", 0);
    fit(&program, "--param command.launch_ns --param command.issue_ns --param command.submit_ns "
                  "--param command.barrier_ns=1000:4000 --param l0.line_bytes");
    cr_expect_not_null(strstr(program.out, "Not determined"));
    expect_in_line(program.out, "command.issue_ns", "acts like command.launch_ns");
    expect_in_line(program.out, "command.submit_ns", "too little effect");
    expect_in_line(program.out, "command.barrier_ns", "4000  ns");
    expect_in_line(program.out, "command.barrier_ns", "end of its range");
    expect_in_line(program.out, "l0.line_bytes", "no valid GPU");
    rtu_program_close(&program);
}

Test(fit, depends_on_neither_threads_nor_row_order_nor_held_out_times)
{
    rtu_program program = measure(DEVKIT, 0.02);
    rtu_program_shell(
        &program,
        "set -e; fit() { \"$RTUSIM\" fit --param command.barrier_ns --output - \"$@\" "
        "| grep -v '^#'; }\n"
        "sed -e '1s/$/,use/' -e '/lbvh2/s/$/,check/' times.csv > a.csv\n"
        "(head -n 1 a.csv; tail -n +2 a.csv | sort -r | sed 's/lbvh2,/lbvh2,9/') > b.csv\n"
        "fit a.csv --threads 1 > a.ini; fit b.csv --threads 3 --no-vector > b.ini\n"
        "grep -q fitted a.ini; cmp a.ini b.ini");
    cr_expect_eq(program.status, 0, "%s%s", program.out, program.err);
    rtu_program_close(&program);
}

Test(fit, a_name_stands_for_the_mean_over_its_frames_unless_one_is_given)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "a.trace",
                      "shader time_us=10 name=skin\nframe\nshader time_us=30 name=skin\nframe\n");
    rtu_program_write(&program, "times.csv",
                      "trace,operation,frame,us\na.trace,skin,,20\na.trace,skin,1,30\n");
    fit(&program, "--param command.barrier_ns");
    cr_expect_eq(reported_percent(&program, "fitted", 0), 2);
    cr_expect_eq(reported_percent(&program, "fitted", 3), 0, "%s", program.out);
    rtu_program_close(&program);
}

Test(fit, refuses_mistakes_and_leaves_the_output_alone)
{
    static const struct {
        const char *row;
        const char *options;
        const char *message;
    } cases[] = {
        {"a.trace,skim,9", "",
         "times.csv:2: error: a.trace has no operation 'skim'; did you mean 'skin'?"},
        {"absent.trace,skin,9", "", "cannot read 'absent.trace'"},
        {"broken.trace,skin,9", "", "broken.trace:1: error: a trace that breaks a rule"},
        {"a.trace,skin,9", "--param command.barier_ns", "did you mean 'command.barrier_ns'?"},
        {"a.trace,skin,9", "--param builder.sort", "only numbers can be fitted"},
        {"a.trace,skin,9", "--param dram.cpu_percent", "give it a start with --set"},
        {"a.trace,skin,9", "--param dram.latency_ns=9:1", "two rising numbers"},
        {"a.trace,skin,9", "--param dram.latency_ns=1:2", "outside 1:2"},
        {"a.trace,skin,9", "--hold-out 1", "none to fit"},
        {"a.trace,skin,9", "--output times.csv", "is an input"},
        {"a.trace,skin,9", "--output a.trace", "is an input"},
    };
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "a.trace", "shader time_us=10 name=skin\n");
    rtu_program_write(&program, "broken.trace", "expect 1 == 2\n");
    rtu_program_write(&program, "old.ini", "kept");
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        char text[128];
        snprintf(text, sizeof text, "trace,operation,us\n%s\n", cases[i].row);
        rtu_program_write(&program, "times.csv", text);
        cr_expect_eq(
            rtu_program_run(&program, "fit times.csv --output old.ini %s", cases[i].options), 2);
        cr_expect_not_null(strstr(program.err, cases[i].message), "%s", program.err);
    }
    char *old = rtu_program_read(&program, "old.ini", NULL);
    cr_expect_str_eq(old, "kept");
    free(old);
    rtu_program_close(&program);
}
