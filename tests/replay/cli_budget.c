/* --budget and --from-frame. */
#include <criterion/criterion.h>
#include <string.h>

#include "support/cli_traces.h"

/* Frame 0 takes 900 us; frames 1 and 2 take 100 us, all of it under a marker. */
static const char trace[] = "shader time_us=900\n"
                            "frame\n"
                            "repeat i 2\n"
                            "marker \"a=b:c\"\n"
                            "marker skin\n"
                            "shader time_us=100\n"
                            "end_marker\n"
                            "end_marker\n"
                            "frame\n"
                            "end\n";

Test(cli_budget, each_broken_budget_is_one_error_that_names_the_worst_frame)
{
    static const char *const cases[][2] = {
        {"--budget time_us=1000", NULL},
        {"--budget operations=1 --budget structure_time_us=0", NULL},
        {"--budget time_us=500", "exceeded in 1 of 3 frames; the worst is frame 0, with 9"},
        {"--budget time_us=500 --from-frame 1", NULL},
        {"--budget time_us=50 --from-frame 1", "exceeded in 2 of 2 frames"},
        {"--budget a=b:c:time_us=500", NULL},
        {"--budget a=b:c/skin:time_us=50", "exceeded in 2 of 2 frames"},
        {"--budget skin:time_us=500", "applies to no frame"},
        {"--budget time_us=500 --from-frame 3", "applies to no frame"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        char arguments[128];
        snprintf(arguments, sizeof arguments, "run %s", cases[i][0]);
        rtu_program program = rtu_program_replay(arguments, trace);

        size_t errors = cases[i][1] ? 1 : 0;
        cr_expect_eq(program.status, (int)errors, "%s: %s", arguments, program.err);
        cr_expect_eq(rtu_program_rule_count(&program, "budget"), errors);
        cr_expect_eq(rtu_json_integer(program.json, "total/errors"), errors);
        cr_expect(!errors || strstr(program.err, cases[i][1]), "%s: %s", arguments, program.err);
        rtu_program_close(&program);
    }
}

Test(cli_budget, a_malformed_budget_is_refused)
{
    static const char *const cases[][2] = {
        {"run clean.trace --budget 2000", "[MARKER:]METRIC=VALUE"},
        {"run clean.trace --budget time_ms=2", "did you mean 'time_us'?"},
        {"run clean.trace --budget time_us=2ms", "plain number"},
        {"run clean.trace --budget time_us=nan", "plain number"},
        {"run clean.trace --budget time_us=-1", "plain number"},
        {"run clean.trace --budget time_us=", "plain number"},
        {"run clean.trace --from-frame 1", "add a --budget"},
    };
    rtu_program program = rtu_cli_folder();
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++)
        rtu_expect_refusal(&program, cases[i][0], cases[i][1]);
    rtu_program_close(&program);
}
