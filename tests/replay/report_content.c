/* The reports of real replays: they agree with each other, and depend on nothing of the host. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/text.h"
#include "support/cli_traces.h"
#include "support/render.h"

/* Large and small builds by both builders in one batch, then a compaction and a TLAS. */
static const char mixed_trace[] =
    "mesh city shape=city triangles=60000\n"
    "mesh soup shape=soup triangles=40000\n"
    "inputs city_in type=bottom_level geometries=city flags=prefer_fast_trace|allow_compaction\n"
    "inputs soup_in type=bottom_level geometries=soup flags=prefer_fast_build\n"
    "buffer a size=city_in.result state=raytracing_acceleration_structure\n"
    "buffer b size=soup_in.result state=raytracing_acceleration_structure\n"
    "buffer c size=city_in.result state=raytracing_acceleration_structure\n"
    "buffer pool size=1MiB state=raytracing_acceleration_structure\n"
    "buffer scratch size=128MiB state=unordered_access\n"
    "buffer instances size=16*64 state=non_pixel_shader_resource\n"
    "build city_in dest=a scratch=scratch\n"
    "build soup_in dest=b scratch=scratch+64MiB\n"
    "repeat i 16\n"
    "  mesh small{i} shape=sphere triangles=20+i*15\n"
    "  inputs small_in type=bottom_level geometries=small{i}\n"
    "  build small_in dest=pool+i*64KiB scratch=scratch+100MiB+i*1MiB\n"
    "  instance instances+i*64 blas=pool+i*64KiB translate={i},0,0\n"
    "end\n"
    "barrier uav\n"
    "copy compact dest=c source=a\n"
    "inputs scene type=top_level instances=instances count=16\n"
    "buffer tlas size=scene.result state=raytracing_acceleration_structure\n"
    "build scene dest=tlas scratch=scratch\n"
    "frame\n";

Test(report_content, the_bytes_depend_on_no_run_thread_count_vector_unit_folder_or_locale)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "mixed.trace", mixed_trace);
    rtu_program_shell(
        &program,
        "set -e\n"
        "replay() { \"$RTUSIM\" run --all --json $1.json --csv $1.csv $2 > $1.txt; }\n"
        "same() { replay other \"$1\"; for x in json csv txt; do cmp report.$x other.$x; done; }\n"
        "replay report 'mixed.trace --threads 1'\n"
        "same 'mixed.trace --threads 2'\n"
        "same 'mixed.trace --threads 5 --no-vector'\n"
        "mkdir deep; mv mixed.trace deep; export LC_ALL=de_DE.UTF-8\n"
        "same 'deep/mixed.trace --threads 1'\n");
    cr_expect_eq(program.status, 0, "%s%s", program.out, program.err);
    cr_expect_eq(rtu_json_integer(program.json, "total/operations"), 2 + 16 + 1 + 2);
    rtu_program_close(&program);
}

Test(report_content, the_terminal_json_and_csv_give_the_same_figures)
{
    rtu_program program = rtu_cli_folder();
    rtu_program_run(&program,
                    "run clean.trace --define frames=1 --all --json report.json --csv a.csv");
    cr_assert_eq(program.status, 0, "%s", program.err);

    json_t *rock = rtu_program_operation(&program, "rock");
    uint64_t cycles = rtu_json_integer(rock, "cycles");
    cr_expect_gt(cycles, 0);
    cr_expect_eq(cycles,
                 rtu_json_integer(rock, "end_cycle") - rtu_json_integer(rock, "start_cycle"));

    char row[512];
    snprintf(row, sizeof row, "rock build_blas 11 %s", rtu_label_count(cycles).text);
    cr_expect(rtu_has_row(program.out, row), "%s", program.out);

    json_t *phases = rtu_json_find(rock, "phases");
    uint64_t phase_cycles = 0;
    for (size_t i = 0; i < json_array_size(phases); i++) {
        json_t *phase = json_array_get(phases, i);
        phase_cycles += rtu_json_integer(phase, "cycles");
        snprintf(row, sizeof row, "%s %s", rtu_json_text(phase, "name"),
                 rtu_label_count(rtu_json_integer(phase, "cycles")).text);
        cr_expect(rtu_has_row(program.out, row), "%s", program.out);
    }
    cr_expect_eq(phase_cycles, cycles);

    char *csv = rtu_program_read(&program, "a.csv", NULL);
    snprintf(row, sizeof row, "\n\"rock\",\"build_blas\",11,0,\"world\",\"direct\",0,%zu,%zu,",
             (size_t)cycles, (size_t)cycles);
    cr_expect(strstr(csv, row) != NULL, "%s", csv);
    free(csv);
    rtu_program_close(&program);
}

Test(report_content, a_long_replay_fits_one_screen_and_all_lists_it_whole)
{
    rtu_program program = rtu_cli_folder();
    cr_assert_eq(rtu_program_run(&program, "run clean.trace --define frames=300"), 0);
    cr_expect_leq(rtu_count_occurrences(program.out, "\n"), 40);
    cr_expect_leq(rtu_widest_line(program.out), 100);
    cr_expect(strstr(program.out, "600 operations in 300 frames") != NULL, "%s", program.out);
    cr_expect_str_eq(program.err, "");

    cr_assert_eq(rtu_program_run(&program, "run clean.trace --define frames=300 --all"), 0);
    cr_expect_eq(rtu_count_occurrences(program.out, " [world]\n"), 300);
    rtu_program_close(&program);
}

Test(report_content, a_file_name_with_controls_and_latin_1_stays_text)
{
    rtu_program program = rtu_cli_folder();
    rtu_program_shell(&program, "mv broken.trace '\033[2J\xe9.trace'\n"
                                "\"$RTUSIM\" run *J*.trace --json report.json");
    cr_expect_eq(program.status, 1);
    cr_expect(rtu_has_row(program.out, "\\x1b[2J\\xe9.trace on"), "%s", program.out);
    cr_expect(rtu_has_row(program.err, "\\x1b[2J\\xe9.trace:7: error:"), "%s", program.err);
    cr_expect(strcmp(rtu_json_text(program.json, "input/name"), "\\x1b[2J\\xe9.trace") == 0);
    rtu_program_close(&program);
}

static bool terminal_gets_escapes(const char *environment)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0)
        cr_skip_test("there are no pseudo-terminals");
    cr_assert(grantpt(terminal) == 0 && unlockpt(terminal) == 0);

    char script[256];
    snprintf(script, sizeof script, "unset NO_COLOR; %s \"$RTUSIM\" check broken.trace > %s 2>&1",
             environment, ptsname(terminal));
    rtu_program program = rtu_cli_folder();
    cr_expect_eq(rtu_program_shell(&program, script), 1);
    rtu_program_close(&program);

    char screen[4096] = {0};
    cr_assert(read(terminal, screen, sizeof screen - 1) > 0);
    close(terminal);
    return strstr(screen, "\033[1;31m") != NULL;
}

Test(report_content, colour_needs_a_terminal_and_no_NO_COLOR)
{
    cr_expect(terminal_gets_escapes("TERM=xterm"));
    cr_expect(terminal_gets_escapes("TERM=xterm NO_COLOR="));
    cr_expect_not(terminal_gets_escapes("TERM=xterm NO_COLOR=1"));
    cr_expect_not(terminal_gets_escapes("TERM=dumb"));
}
