/* Variables, loops, defines, expectations and progress. */
#include <string.h>

#include "fixture.h"

Test(loops, nest_and_keep_their_variables)
{
    const uint8_t expected[] = {10, 20, 21, 30, 31, 32, 6};
    trace_expect_bytes(trace_clean("buffer b size=8\n"
                                   "let n 0\n"
                                   "repeat i 4\n"
                                   "  repeat j i\n"
                                   "    write b+n u8 10*i+j\n"
                                   "    let n n+1\n"
                                   "  end\n"
                                   "end\n"
                                   "repeat i 0\n  write b u8 undefined\nend\n"
                                   "write b+6 u8 n\n"),
                       "b", expected, sizeof expected);
}

Test(loops, make_names_with_braces)
{
    const float expected[] = {-4, 0.5F, 0.2F};
    trace_expect_bytes(trace_clean("repeat i 3\n"
                                   "  buffer b{i*10} size=12\n"
                                   "  write b{i*10} f32 {-i*2} {i/4.0} 0.{i}\n"
                                   "end\n"),
                       "b20", expected, sizeof expected);
}

Test(loops, their_mistakes_give_the_line_and_the_pass)
{
    const trace_mistake mistakes[] = {
        {"repeat i 5\nrepeat j 2\nlet x 1/(3-i-j)\nend\nend", 3, "zero (i = 2) (j = 1)"},
        {"frame\nrepeat i 2\nrepeat j 2\nend", 2, "has no end"},
        {"repeat i 2\nend\nend", 3, "has no repeat"},
        {"repeat i 2\nrepeat i 2\nend\nend", 2, "already counts"},
    };
    trace_expect_mistakes(mistakes, RTU_COUNT_OF(mistakes));
}

static trace_run *replay_with_define(const char *define)
{
    const char *const defines[] = {"count=99", define};
    trace_run *run = trace_open();
    run->options.defines = defines;
    run->options.define_count = RTU_COUNT_OF(defines);
    trace_replay_text(run, "let count 1\nlet count count+1\nbuffer b size=1\nwrite b u8 count\n");
    return run;
}

Test(defines, the_last_one_replaces_the_first_let)
{
    trace_expect_bytes(replay_with_define("count=2*3"), "b", "\7", 1);
}

Test(defines, change_the_hash)
{
    trace_run *first = replay_with_define("count=2");
    trace_run *second = replay_with_define("count=3");
    cr_expect_neq(rtu_source_hash(first->source), rtu_source_hash(second->source));
    trace_close(first);
    trace_close(second);
}

Test(defines, a_wrong_one_is_an_error)
{
    trace_expect_failure(replay_with_define("cuont=2"), 0, "did you mean 'count'?");
    trace_expect_failure(replay_with_define("b=2"), 0, "matches no `let`");
    trace_expect_failure(replay_with_define("count"), 0, "NAME=VALUE");
    trace_expect_failure(replay_with_define("count=many"), 1, "from --define count");
}

Test(expectations, that_hold_are_silent)
{
    trace_close(trace_clean("buffer b size=8\nwrite b f32 0.1 nan\n"
                            "read x f32 b\nread y f32 b+4\n"
                            "expect x == 0.1\nexpect y == nan\nexpect y != 0\n"
                            "expect -1 < 0xffffffffffffffff\n"
                            "expect 0xffffffffffffffff > 0xfffffffffffffffe\n"
                            "expect 2 <= 2\nexpect 2 >= 1.5\n"
                            "expect 100 == 103 within=3\nexpect 1.5 <= 1.4 within=0.2\n"));
}

Test(expectations, that_fail_show_their_values)
{
    const char *const cases[][2] = {
        {"let n 5\nexpect n*2 < 10", "n*2 (10) < 10"},
        {"\nexpect 100 == 104 within=3", "100 == 104 within 3"},
        {"\nexpect nan >= 0", "nan >= 0"},
        {"\nexpect 1 != 1.0", "1 != 1.0"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        trace_run *run = trace_open();
        trace_replay_text(run, cases[i][0]);
        cr_expect(run->succeeded);
        cr_expect_str_eq(run->diagnostics, "expect@2;");
        cr_expect_not_null(strstr(run->messages, cases[i][1]), "%s", run->messages);
        trace_close(run);
    }
}

Test(expectations, on_a_failed_read_add_no_second_diagnostic)
{
    trace_run *run = trace_open();
    trace_replay_text(run, "read x u32 64\nlet y x+1\nexpect y == 5\n");
    cr_expect_str_eq(run->diagnostics, "range-mapped@1;");
    trace_close(run);
}

static bool stop_past_half(void *context, double share)
{
    (void)context;
    return share < 0.5;
}

Test(progress, moves_within_a_loop_and_can_stop_it)
{
    trace_run *run = trace_open();
    run->options.on_progress = stop_past_half;
    trace_replay_text(run, "repeat i 1000\nsubmit\nend\n");
    cr_expect_not(run->succeeded);
    cr_expect_str_eq(run->error.cause.text, "the replay was stopped");
    cr_expect_eq(run->error.line, 2);
    trace_close(run);
}
