/* Buffers that another driver sized. */
#include "outcome.h"

#define FOREIGN "profile xbox sizes=foreign"

/* Slots of 256 bytes are far too small for 1000 triangles, and would overlap. */
static const char packed_builds[] = "mesh m shape=sphere triangles=1000\n"
                                    "inputs big type=bottom_level geometries=m flags=allow_update\n"
                                    "build big dest=a scratch=s name=first\n"
                                    "build in dest=a+256 scratch=s+256\n"
                                    "barrier uav\n"
                                    "build big dest=a source=a scratch=s flags=perform_update\n"
                                    "barrier uav\n"
                                    "copy clone dest=b source=a name=copy\n";

Test(foreign, structures_get_storage_of_their_own)
{
    rtu_program program = rtu_outcome_of("run", FOREIGN, packed_builds);
    rtu_expect_breaches(&program, "", 0);
    cr_expect_str_eq(rtu_json_text(rtu_program_operation(&program, "copy"), "structure/xxh3"),
                     rtu_json_text(rtu_program_operation(&program, "first"), "structure/xxh3"));
    rtu_program_close(&program);

    program = rtu_outcome_of("check", NULL, packed_builds);
    cr_expect_eq(rtu_program_rule_count(&program, "dest-size"), 1);
    rtu_program_close(&program);
}

Test(foreign, hazards_use_the_recorded_addresses)
{
    rtu_expect_outcome(FOREIGN,
                       "build in dest=a scratch=s\n"
                       "build in dest=a+256 scratch=s\n"
                       "copy clone dest=b source=a\n",
                       "hazard-scratch:22 hazard-as-raw:23", 0);
}

Test(foreign, a_blob_survives_a_plain_copy_and_takes_patched_pointers)
{
    rtu_expect_outcome(
        FOREIGN,
        "buffer blob size=64 state=unordered_access\nbuffer moved size=64 state=copy_dest\n"
        "build in dest=a scratch=s\nbuild in dest=a+256 scratch=t\nbarrier uav\n"
        "instance inst blas=a\nbuild scene dest=b scratch=s\nbarrier uav\n"
        "copy serialize dest=blob source=b\n"
        "barrier transition blob before=unordered_access after=copy_source\n"
        "copy_buffer dest=moved source=blob size=64\n"
        "barrier transition moved before=copy_dest after=non_pixel_shader_resource\n"
        "read pointer u64 moved+56\nexpect pointer == a\n"
        "write moved+56 u64 a+256\n"
        "copy deserialize dest=b+256 source=moved\nbarrier uav\n"
        "copy decode dest=info source=b+256\n"
        "read patched u64 info+8+56\nexpect patched == a+256\n",
        "", 0);
}

Test(foreign, another_drivers_blob_only_warns)
{
    rtu_program program = rtu_outcome_of("check", FOREIGN,
                                         "write inst u64 1 2 3 4\n"
                                         "copy deserialize dest=a source=inst\nbarrier uav\n"
                                         "instance inst blas=a\nbuild scene dest=b scratch=s\n");
    rtu_expect_breaches(&program, "deserialize-identifier:22", 1);
    cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 0);
    rtu_program_close(&program);
}

Test(foreign, passing_the_capacity_warns_once)
{
    rtu_program program = rtu_outcome_of("check", FOREIGN,
                                         "buffer huge size=11GiB state=unordered_access\n"
                                         "build in dest=a scratch=huge\n");
    rtu_expect_breaches(&program, "out-of-memory:21", 0);
    cr_expect_eq(program.status, 0);
    rtu_program_close(&program);
}
