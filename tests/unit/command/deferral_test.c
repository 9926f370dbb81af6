/* Jobs are put off until their batch closes, and nobody may be able to tell. */
#include <stdio.h>

#include "outcome.h"

static uint64_t active_primitives(const rtu_program *program, const char *name)
{
    return rtu_json_integer(rtu_program_operation(program, name), "structure/active_primitives");
}

Test(deferral, a_build_sees_only_the_host_writes_before_it)
{
    rtu_program program = rtu_outcome_of("check", NULL,
                                         "build in dest=a scratch=s name=before\n"
                                         "write v f32 nan\n"
                                         "build in dest=b scratch=t name=after\n"
                                         "write v f32 0\n");
    rtu_expect_breaches(&program, "", 0);
    cr_expect_eq(active_primitives(&program, "before"), 1);
    cr_expect_eq(active_primitives(&program, "after"), 0);
    rtu_program_close(&program);
}

static rtu_program replay_three_builds(const char *arguments, const char *between)
{
    char trace[1024];
    snprintf(trace, sizeof trace,
             "mesh m shape=grid triangles=60000\n"
             "inputs big type=bottom_level geometries=m\n"
             "buffer pool size=2*align(big.result,256) state=raytracing_acceleration_structure\n"
             "buffer work size=2*align(big.scratch,256) state=unordered_access\n"
             "build in dest=a scratch=s\n%s\n"
             "build big dest=pool scratch=work\n%s\n"
             "build big dest=pool+align(big.result,256) scratch=work+align(big.scratch,256)\n",
             between, between);
    return rtu_outcome_of(arguments, NULL, trace);
}

/* The writes change no byte, but make the jobs run while the batch is still small. */
Test(deferral, running_jobs_early_changes_no_result)
{
    static const char *const arguments[] = {"run", "run --sizes foreign"};
    for (size_t i = 0; i < RTU_COUNT_OF(arguments); i++) {
        rtu_program late = replay_three_builds(arguments[i], "\n");
        rtu_program early =
            replay_three_builds(arguments[i], "write v f32 0\nwrite m.indices u32 0");
        rtu_expect_breaches(&early, "", 0);
        cr_expect(json_equal(rtu_json_find(late.json, "operations"),
                             rtu_json_find(early.json, "operations")));
        cr_expect(
            json_equal(rtu_json_find(late.json, "total"), rtu_json_find(early.json, "total")));
        rtu_program_close(&late);
        rtu_program_close(&early);
    }
}

Test(deferral, findings_come_in_command_order)
{
    rtu_expect_outcome(NULL,
                       "write v f32 0 nan 0\n"
                       "build in dest=a scratch=s\n"
                       "expect 1 == 2\n",
                       "nan-partial:22 expect:23", 0);
}

Test(deferral, a_freed_buffer_serves_the_work_before_its_free)
{
    rtu_program program = rtu_outcome_of("check", NULL,
                                         "build in dest=a scratch=s name=built\n"
                                         "free v\nfree s\nfree a\n");
    rtu_expect_breaches(&program, "", 0);
    cr_expect_eq(active_primitives(&program, "built"), 1);
    rtu_program_close(&program);
}

Test(deferral, freed_memory_counts_until_its_batch_closes)
{
    static const struct {
        const char *trace;
        uint64_t peak_buffers;
    } cases[] = {{"build in dest=a scratch=s\nfree s\nbuffer c size=64KiB\n", 8},
                 {"build in dest=a scratch=s\nfree s\nbarrier uav\nbuffer c size=64KiB\n", 7},
                 {"build in dest=a scratch=s\nfree t\nbuffer c size=64KiB\n", 7}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_program program = rtu_outcome_of("check", NULL, cases[i].trace);
        cr_expect_eq(rtu_json_integer(program.json, "total/peak_memory_bytes"),
                     cases[i].peak_buffers * 65536, "%s", cases[i].trace);
        rtu_program_close(&program);
    }
}

Test(deferral, operations_get_default_names_and_consecutive_barriers_are_one)
{
    static const char *const names[] = {"build_blas:a", "barrier:a", "clone:b+256",
                                        "barrier:all",  "shader:t",  "mine"};
    rtu_program program = rtu_outcome_of("check", NULL,
                                         "build in dest=a scratch=s\n"
                                         "barrier uav a\nwrite t u8 1\nbarrier uav a+256\n"
                                         "copy clone dest=b+256 source=a\n"
                                         "barrier uav a\nbarrier uav b\n"
                                         "shader writes=t\n"
                                         "barrier uav a\nbarrier uav name=mine\nbarrier uav b\n");
    const json_t *operations = rtu_json_find(program.json, "operations");
    cr_assert_eq(json_array_size(operations), RTU_COUNT_OF(names));
    for (size_t i = 0; i < RTU_COUNT_OF(names); i++)
        cr_expect_str_eq(rtu_json_text(json_array_get(operations, i), "name"), names[i]);
    rtu_program_close(&program);
}
