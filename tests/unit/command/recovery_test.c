/* After an error the replay goes on: one report for one mistake, and repeats folded. */
#include "outcome.h"

Test(recovery, nothing_follows_from_a_skipped_build)
{
    rtu_expect_outcome(NULL,
                       "buffer tiny size=16 state=raytracing_acceleration_structure\n"
                       "build in dest=tiny scratch=s compacted_size=info\nbarrier uav\n"
                       "read size u64 info\nexpect size > 0\n"
                       "buffer small size=size state=raytracing_acceleration_structure\n"
                       "copy compact dest=small source=tiny\nbarrier uav\n"
                       "emit serialization dest=info sources=small\nread bytes u64 info\n"
                       "buffer blob size=bytes state=unordered_access\n"
                       "copy serialize dest=blob source=small\nread count u64 blob+48\n"
                       "instance inst blas=small\nbuild scene dest=b scratch=s\nbarrier uav\n"
                       "build in dest=a scratch=s\nbarrier uav\ninstance inst blas=a\n"
                       "build scene dest=b source=b scratch=s flags=perform_update\n",
                       "dest-size:22", 4);
}

Test(recovery, nothing_follows_from_a_buffer_that_did_not_fit)
{
    rtu_expect_outcome(NULL,
                       "buffer huge size=11GiB\nwrite huge+10GiB u8 1\n"
                       "barrier transition huge before=common after=unordered_access\n"
                       "build in dest=a scratch=huge\nbarrier uav\n"
                       "copy clone dest=b source=a\nfree huge\n"
                       "buffer fits size=9GiB\nbuffer other size=6GiB pool=standard\n",
                       "out-of-memory:21", 2);
}

Test(recovery, an_emit_writes_the_records_of_its_good_sources)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\nbarrier uav\n"
                       "emit current_size dest=info sources=b,a\n"
                       "read bad u64 info\nread good u64 info+8\n"
                       "expect bad > 0\nexpect good != in.result\n",
                       "postbuild-source-valid:23 expect:27", 0);
}

Test(recovery, a_good_build_makes_a_lost_address_usable_again)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s+65536\n"
                       "build in dest=a scratch=s\n"
                       "copy clone dest=b source=a\n",
                       "scratch-size:21 hazard-as-raw:23", 1);
}

Test(recovery, misaligned_scratch_is_one_error_and_the_build_runs)
{
    rtu_expect_outcome(NULL,
                       "buffer exact size=in.scratch state=unordered_access\n"
                       "build in dest=a scratch=exact+64\n",
                       "scratch-align-256:22", 0);
}

Test(recovery, diagnostics_name_the_other_command_and_the_instance)
{
    rtu_program program = rtu_outcome_of("check", NULL,
                                         "build in dest=a scratch=s name=rock\n"
                                         "instance inst+64 blas=a\n"
                                         "inputs two type=top_level instances=inst count=2\n"
                                         "build two dest=b scratch=t\n"
                                         "barrier uav\nfree a\n"
                                         "build two dest=b scratch=t\n");
    rtu_expect_breaches(&program, "hazard-as-raw:24 instance-blas-valid:27", 0);
    rtu_expect_message(&program, 0, "instance 1");
    rtu_expect_message(&program, 0, "'rock' (line 21)");
    rtu_expect_message(&program, 1, "free (line 26)");
    rtu_program_close(&program);
}

Test(recovery, repeats_on_a_line_are_counted_and_summed_up_at_the_end)
{
    rtu_program program = rtu_outcome_of("check", NULL,
                                         "repeat i 1000\nbuild in dest=a scratch=s+64\n"
                                         "barrier uav\nend\nexpect 0 == 1\n");
    rtu_expect_breaches(&program, "scratch-align-256:22 expect:25 scratch-align-256:22", 0);
    rtu_expect_message(&program, 2, "999 more times");
    cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 1001);
    rtu_program_close(&program);
}
