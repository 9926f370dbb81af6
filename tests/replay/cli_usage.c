/* Subcommands, options, help and exit statuses. */
#include <criterion/criterion.h>
#include <string.h>

#include "rtusim/rtusim.h"
#include "support/cli_traces.h"
#include "support/render.h"

Test(cli_usage, a_mistake_gets_status_2_and_its_cause)
{
    static const char *const cases[][2] = {
        {"", "Usage: rtusim"},
        {"rnu clean.trace", "unknown command 'rnu'; did you mean 'run'?"},
        {"clean.trace", "did you mean 'rtusim run clean.trace'?"},
        {"--gpu ps5 run clean.trace", "--gpu goes after the command"},
        {"run", "missing INPUT"},
        {"run clean.trace broken.trace", "unexpected argument 'broken.trace'"},
        {"config ps5", "unexpected argument 'ps5'"},
        {"run absent.trace", "absent.trace: error: "},
        {"run typo.trace", "typo.trace:7: error: "},
        {"run clean.trace --jsno=a", "unknown option '--jsno=a'; did you mean '--json'?"},
        {"run clean.trace -json a", "did you mean '--json'?"},
        {"run clean.trace --json", "--json needs a value"},
        {"run clean.trace --json --all", "--json needs a value"},
        {"run clean.trace --json ''", "--json needs a value"},
        {"run clean.trace --all=yes", "--all takes no value"},
        {"check clean.trace --budget cycles=1", "'rtusim check' does not take --budget"},
        {"run clean.trace --threads -1", "--threads takes a whole number"},
        {"run clean.trace --threads 2x", "--threads takes a whole number"},
        {"run clean.trace --threads 99999", "--threads takes a whole number"},
        {"run clean.trace --sizes other", "--sizes takes native|foreign, not 'other'"},
        {"run clean.trace --define frame=1", "frames"},
        {"run clean.trace --gpu ps6", "ps5"},
        {"run clean.trace --gpu absent.ini", "cannot read 'absent.ini'"},
        {"run clean.trace --set gpu.clock_mhz", "--set takes KEY=VALUE"},
        {"run clean.trace --set gpu.clock=1", "gpu.clock_mhz"},
        {"run clean.trace --set gpu.clock_mhz=0", "gpu.clock_mhz"},
        {"explain hazard-scrach", "did you mean 'hazard-scratch'?"},
    };
    rtu_program program = rtu_cli_folder();
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++)
        rtu_expect_refusal(&program, cases[i][0], cases[i][1]);
    rtu_program_close(&program);
}

Test(cli_usage, help_fits_the_page_and_lists_only_what_a_command_takes)
{
    static const char *const cases[][3] = {
        {"--help", "explain [RULE]", "--json FILE"},
        {"run --help", "--budget [MARKER:]METRIC=VALUE", "Commands:"},
        {"check -h", "--json FILE", "--budget"},
        {"help config", "--set KEY=VALUE", "--json"},
        {"explain --help", "--help", "--gpu"},
    };
    rtu_program program = rtu_program_open();
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        cr_expect_eq(rtu_program_run(&program, "%s", cases[i][0]), 0);
        cr_expect(rtu_has_row(program.out, cases[i][1]), "%s", program.out);
        cr_expect_not(rtu_has_row(program.out, cases[i][2]), "%s", program.out);
        cr_expect_leq(rtu_widest_line(program.out), 100);
    }
    cr_expect_eq(rtu_program_run(&program, "--version"), 0);
    cr_expect(strstr(program.out, rtu_version()) != NULL);
    rtu_program_close(&program);
}

Test(cli_usage, config_lists_every_parameter_and_preset_after_gpu_and_set)
{
    rtu_program program = rtu_program_open();
    cr_assert_eq(rtu_program_run(&program, "config --set gpu.compute_units=40 --gpu ps5"), 0);
    cr_expect(rtu_has_row(program.out, "gpu.clock_mhz 2230 MHz 1 to 20000 published Shader clock"),
              "%s", program.out);
    cr_expect(rtu_has_row(program.out, "gpu.compute_units 40"));
    cr_expect(rtu_has_row(program.out, "builder.sort radix radix|merge"));
    for (size_t i = 0; i < rtu_param_count(); i++)
        cr_expect(rtu_has_row(program.out, rtu_param_at(i)->key));
    for (size_t i = 0; i < rtu_preset_count(); i++)
        cr_expect(strstr(strstr(program.out, "Presets:"), rtu_preset_name(i)) != NULL);
    rtu_program_close(&program);
}

Test(cli_usage, gpu_set_and_define_reach_the_replay)
{
    rtu_program program = rtu_cli_folder();
    rtu_program_write(&program, "slow.INI", "[gpu]\nclock_mhz = 500\n");
    rtu_program_run(&program, "run clean.trace --gpu ./slow.INI --set builder.sort=merge "
                              "--define frames=1 --define triangles=8 --json report.json");
    cr_assert_eq(program.status, 0, "%s", program.err);

    cr_expect(rtu_has_row(program.out, "clean.trace on slow.INI with 1 override"));

    json_t *report = program.json;
    cr_expect(strcmp(rtu_json_text(report, "config/gpu"), "slow.INI") == 0);
    cr_expect(strcmp(rtu_json_text(report, "config/builder.sort"), "merge") == 0);
    cr_expect_eq(rtu_json_integer(report, "total/frames"), 1);
    cr_expect_eq(rtu_json_integer(report, "operations/0/structure/primitives"), 8);
    cr_expect_float_eq(rtu_json_number(report, "total/time_us") * 500,
                       rtu_json_number(report, "total/cycles"), 1e-3);
    rtu_program_close(&program);
}

Test(cli_usage, sizes_overrides_the_trace)
{
    static const char trace[] = "mesh rock shape=grid triangles=100\n"
                                "inputs in type=bottom_level geometries=rock\n"
                                "buffer blas size=256 state=raytracing_acceleration_structure\n"
                                "buffer scratch size=256 state=unordered_access\n"
                                "build in dest=blas scratch=scratch\n";
    rtu_program program = rtu_program_replay("check --sizes native", trace);
    cr_expect_eq(program.status, 1);
    cr_expect_eq(rtu_program_run(&program, "check --sizes foreign test.trace"), 0, "%s",
                 program.err);
    rtu_program_close(&program);
}

Test(cli_usage, check_prints_diagnostics_as_a_compiler_does)
{
    rtu_program program = rtu_cli_folder();
    cr_expect_eq(rtu_program_run(&program, "check - < clean.trace"), 0);
    cr_expect_str_eq(program.out, "<stdin>: 6 operations checked: 0 errors, 0 warnings\n");
    cr_expect_str_eq(program.err, "");

    cr_expect_eq(rtu_program_run(&program, "check ./broken.trace --json report.json"), 1);
    cr_expect(rtu_has_row(program.err, "./broken.trace:7: error:"), "%s", program.err);
    cr_expect(strstr(program.err, " [scratch-align-256]\n") != NULL, "%s", program.err);
    cr_expect_eq(rtu_program_rule_count(&program, "scratch-align-256"), 1);
    cr_expect_eq(rtu_json_integer(program.json, "operations/0/structure/primitives"), 100);
    cr_expect_not(rtu_json_find(program.json, "operations/0/cycles"));
    rtu_program_close(&program);
}

Test(cli_usage, explain_lists_every_rule_and_gives_the_fix_for_one)
{
    rtu_program program = rtu_program_open();
    cr_expect_eq(rtu_program_run(&program, "explain"), 0);
    cr_expect_leq(rtu_widest_line(program.out), 100);
    cr_expect(rtu_has_row(program.out, "budget error"));
    for (size_t i = 0; i < rtu_rule_count(); i++)
        cr_expect(rtu_has_row(program.out, rtu_rule_at(i)->id), "%s", rtu_rule_at(i)->id);

    cr_expect_eq(rtu_program_run(&program, "explain '[BUDGET]'"), 0);
    cr_expect(rtu_has_row(program.out, "budget (error)"));
    cr_expect(rtu_has_row(program.out, "Fix: Move or drop work"));
    rtu_program_close(&program);
}

Test(cli_usage, explain_answers_for_a_guarantee_and_offers_no_fix)
{
    static const char *const cases[][2] = {
        {"empty-build", "Every ray misses"},
        {"prebuild-no-deref", "never on the memory"},
        {"prebuild-monotonic", "never raises"},
        {"prebuild-update-scratch", "0 without allow_update"},
    };
    rtu_program program = rtu_program_open();
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        cr_expect_eq(rtu_program_run(&program, "explain %s", cases[i][0]), 0);
        cr_expect(strstr(program.out, cases[i][1]) != NULL, "%s", program.out);
        cr_expect_not(rtu_has_row(program.out, "Fix:"), "%s", program.out);
    }
    rtu_expect_refusal(&program, "explain empty-biuld", "did you mean 'empty-build'?");
    rtu_program_close(&program);
}

Test(cli_usage, reports_say_which_sizes_were_in_force)
{
    static const char *const cases[][3] = {
        {"run", "frame\n", "native"},
        {"run --sizes foreign", "frame\n", "foreign"},
        {"run", "profile xbox sizes=foreign\n", "foreign"},
        {"run --sizes native", "profile xbox sizes=foreign\n", "native"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_program program = rtu_program_replay(cases[i][0], cases[i][1]);
        cr_expect_str_eq(rtu_json_text(program.json, "input/sizes"), cases[i][2], "case %zu", i);
        cr_expect_eq(strstr(program.out, "foreign sizes") != NULL,
                     strcmp(cases[i][2], "foreign") == 0, "case %zu", i);
        rtu_program_close(&program);
    }
}
