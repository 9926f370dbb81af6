/* What barriers, submissions and profiles order, and what they leave unordered. */
#include "outcome.h"

#define BUILD "build_raytracing_acceleration_structure"
#define COPY "copy_raytracing_acceleration_structure"
#define READ "raytracing_acceleration_structure_read"
#define WRITE "raytracing_acceleration_structure_write"
#define BUILD_THEN(barriers) "build in dest=a scratch=s\n" barriers "\ncopy clone dest=b source=a\n"
#define ENHANCED(sync_before, sync_after, access_before, access_after)                             \
    "barrier enhanced a sync_before=" sync_before " sync_after=" sync_after                        \
    " access_before=" access_before " access_after=" access_after

Test(ordering, a_barrier_covers_only_its_buffer)
{
    rtu_expect_outcome(NULL, BUILD_THEN("barrier uav a"), "", 0);
    rtu_expect_outcome(NULL, BUILD_THEN("barrier uav b"), "hazard-as-raw:23", 0);
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\nbarrier uav a\nbuild in dest=b scratch=s\n",
                       "hazard-scratch:23", 0);
}

Test(ordering, disjoint_ranges_of_one_buffer_need_no_barrier)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s compacted_size=info\nread size u64 info\n"
                       "repeat i 20\ncopy compact dest=b+i*align(size,256) source=a\nend\n",
                       "", 0);
}

Test(ordering, an_update_in_place_without_a_barrier_is_one_hazard)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\n"
                       "build in dest=a source=a scratch=t flags=perform_update\n",
                       "hazard-as-raw:22", 0);
}

Test(ordering, a_submission_orders_work_except_in_vulkan)
{
    rtu_expect_outcome(NULL, BUILD_THEN("submit"), "", 0);
    rtu_expect_outcome(NULL, BUILD_THEN("list direct"), "hazard-as-raw:23", 0);
    rtu_expect_outcome("profile vulkan", BUILD_THEN("submit"), "hazard-as-raw:23", 0);
}

Test(ordering, an_enhanced_barrier_covers_only_its_scopes)
{
    rtu_expect_outcome(NULL, BUILD_THEN(ENHANCED(BUILD, COPY, WRITE, READ)), "", 0);
    rtu_expect_outcome(NULL, BUILD_THEN(ENHANCED(COPY, COPY, WRITE, READ)), "hazard-as-raw:23", 0);
    rtu_expect_outcome(NULL, BUILD_THEN(ENHANCED(BUILD, BUILD, WRITE, READ)), "hazard-as-raw:23",
                       0);
    rtu_expect_outcome(NULL, BUILD_THEN(ENHANCED(BUILD, COPY, READ, READ)), "hazard-as-raw:23", 0);
}

Test(ordering, enhanced_barriers_chain_and_split)
{
    rtu_expect_outcome(NULL,
                       BUILD_THEN(ENHANCED(BUILD, "raytracing", WRITE,
                                           READ) "\n" ENHANCED("raytracing", COPY, READ, READ)),
                       "", 0);
    rtu_expect_outcome(
        NULL,
        BUILD_THEN(ENHANCED(BUILD, "split", WRITE, READ) "\n" ENHANCED("split", COPY, WRITE, READ)),
        "", 0);
    rtu_expect_outcome(NULL, BUILD_THEN(ENHANCED(BUILD, "split", WRITE, READ)),
                       "split-barrier-pending:23", 0);
}

Test(ordering, aliases_share_bytes_and_hazards)
{
    rtu_expect_outcome(NULL,
                       "buffer over size=4KiB state=unordered_access alias=s+256\n"
                       "write over u32 9\nread x u32 s+256\nexpect x == 9\n"
                       "build in dest=a scratch=s+256\n"
                       "build in dest=b scratch=over\n"
                       "barrier aliasing over s\n"
                       "build in dest=a+4096 scratch=s+256\n",
                       "hazard-scratch:26", 0);
}

Test(ordering, windows_promotes_on_first_use_and_decays_at_a_submit)
{
    rtu_expect_outcome("profile windows", "shader writes=v\nbuild in dest=a scratch=s\n",
                       "input-state:22", 0);
    rtu_expect_outcome("profile windows", "shader writes=v\nsubmit\nbuild in dest=a scratch=s\n",
                       "", 0);
    rtu_expect_outcome(NULL, "buffer plain size=64KiB\nbuild in dest=a scratch=plain\n",
                       "scratch-state:22", 0);
}

Test(ordering, in_vulkan_a_host_write_ends_the_structure_under_it)
{
    rtu_expect_outcome("profile vulkan", BUILD_THEN("barrier uav\nwrite a+128 u8 1"),
                       "copy-source-valid:24", 1);
    rtu_expect_outcome(NULL, BUILD_THEN("barrier uav\nwrite a+128 u8 1"), "as-opaque:23", 0);
}
