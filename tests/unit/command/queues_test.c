/* Queues that wait for a fence before it is signalled. */
#include "outcome.h"

Test(queues, a_held_command_sees_the_host_writes_listed_before_it)
{
    rtu_expect_outcome(NULL,
                       "buffer up size=4 heap=upload\n"
                       "buffer out size=12 state=copy_dest\n"
                       "list copy\nwait go 1\n"
                       "write up u32 1\ncopy_buffer dest=out source=up size=4\n"
                       "write up u32 2\ncopy_buffer dest=out+4 source=up size=4\n"
                       "write up u32 3\n"
                       "list direct\ncopy_buffer dest=out+8 source=up size=4\nsignal go 1\n"
                       "read x u32 out\nread y u32 out+4\nread z u32 out+8\nread now u32 up\n"
                       "expect x == 1\nexpect y == 2\nexpect z == 3\nexpect now == 3\n",
                       "", 0);
}

Test(queues, a_held_command_sees_what_the_signalling_queue_wrote)
{
    rtu_expect_outcome("profile windows",
                       "buffer up size=4 heap=upload\nbuffer middle size=4\nbuffer out size=4\n"
                       "list copy\nwait go 1\ncopy_buffer dest=out source=middle size=4\n"
                       "write middle u32 5\nwrite up u32 7\n"
                       "list direct\ncopy_buffer dest=middle source=up size=4\nsignal go 1\n"
                       "read x u32 out\nexpect x == 7\n",
                       "", 0);
}

Test(queues, frees_and_releases_wait_for_held_commands)
{
    rtu_expect_outcome(NULL,
                       "buffer first size=64KiB state=unordered_access at=0x100000\n"
                       "list compute\nwait go 1\n"
                       "build in dest=a scratch=first\nbarrier uav\ncopy clone dest=b source=a\n"
                       "free first\nfree v\nrelease a\n"
                       "buffer second size=256 at=0x100000\n"
                       "list direct\nsignal go 1\n"
                       "read x u8 t\n"
                       "copy clone dest=b source=a\n",
                       "copy-source-valid:34", 1);
}

Test(queues, held_commands_keep_their_frame_and_marker)
{
    rtu_program program = rtu_outcome_of("run", NULL,
                                         "list compute\nwait go 1\n"
                                         "marker outer\nmarker inner\n"
                                         "build in dest=a scratch=s name=held\n"
                                         "end_marker\nend_marker\nframe\n"
                                         "list direct\nshader time_us=100 name=first\n"
                                         "signal go 1\nframe\n");
    rtu_expect_breaches(&program, "", 0);
    json_t *held = rtu_program_operation(&program, "held");
    cr_expect_eq(rtu_json_integer(held, "frame"), 0);
    cr_expect_str_eq(rtu_json_text(held, "marker"), "outer/inner");
    cr_expect_str_eq(rtu_json_text(held, "queue"), "compute");
    cr_expect_geq(rtu_json_integer(held, "start_cycle"),
                  rtu_json_integer(rtu_program_operation(&program, "first"), "end_cycle"));
    cr_expect_eq(json_array_size(rtu_json_find(program.json, "frames")), 2);
    rtu_program_close(&program);
}

Test(queues, a_fence_orders_only_the_work_before_the_value_waited_for)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\nsignal f 1\n"
                       "build in dest=a+4096 scratch=s\nsignal f 2\n"
                       "list compute\nwait f 1\n"
                       "copy clone dest=b source=a\n"
                       "copy clone dest=b+4096 source=a+4096\n",
                       "hazard-cross-queue:28", 0);
}

Test(queues, order_passes_through_a_third_queue_and_through_the_host)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\nsignal f 1\n"
                       "list copy\nwait f 1\nsignal g 1\n"
                       "list compute\nwait g 1\ncopy clone dest=b source=a\nsignal h 1\n"
                       "read x u8 t after=h:1\n"
                       "list compute queue=late\nbuild in dest=b scratch=s\n",
                       "", 0);
}

Test(queues, a_deadlock_is_reported_once_at_its_cause)
{
    rtu_expect_outcome(NULL,
                       "wait built 1\ncopy clone dest=b source=a\n"
                       "list compute\nwait never 1\nbuild in dest=a scratch=s\nsignal built 1\n",
                       "fence-deadlock:24", 0);
    rtu_expect_outcome(NULL, "wait f 1\nsignal g 1\nlist compute\nwait g 1\nsignal f 1\n",
                       "fence-deadlock:21", 0);
    rtu_expect_outcome(NULL, "wait f 1\nread x u8 t\nlist compute\nsignal f 1\n",
                       "fence-deadlock:21", 0);
    rtu_expect_outcome(NULL, "signal f 1\nread x u8 t after=f:2\n", "fence-deadlock:22", 0);
}
