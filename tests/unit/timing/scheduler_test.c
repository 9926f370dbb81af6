/* The scheduler, on tasks whose times and shares are given. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "timing/scheduler.h"

static rtu_scheduler scheduler;

static void set_up(void)
{
    scheduler = (rtu_scheduler){.streams_per_queue = 4};
}

static void tear_down(void)
{
    rtu_scheduler_clear(&scheduler);
}

TestSuite(scheduler, .init = set_up, .fini = tear_down);

static rtu_gpu_task task(uint64_t cycles, rtu_limiter resource, double share)
{
    rtu_gpu_task made = {.solo_cycles = cycles};
    made.shares[resource] = (uint32_t)(share * RTU_WHOLE_SHARE);
    return made;
}

/* Each task is a stream of its own. */
static rtu_parcel parcel_of(rtu_gpu_task *tasks, size_t count)
{
    static const size_t stream_ends[] = {1, 2, 3, 4, 5, 6};
    return (rtu_parcel){
        .tasks = tasks, .stream_ends = stream_ends, .stream_count = count, .is_work = true};
}

static void add(uint32_t queue, rtu_parcel *parcel)
{
    cr_assert(rtu_scheduler_add(&scheduler, queue, parcel));
}

static void drain(void)
{
    for (uint32_t queue = 0; queue < scheduler.lane_count; queue++)
        rtu_scheduler_wait_ticket(&scheduler, rtu_scheduler_ticket(&scheduler, queue));
}

static void expect_ran(const rtu_gpu_task *ran, uint64_t start_cycle, uint64_t end_cycle)
{
    cr_expect_eq(ran->start_cycle, start_cycle, "started at %" PRIu64, ran->start_cycle);
    cr_expect_eq(ran->end_cycle, end_cycle, "ended at %" PRIu64, ran->end_cycle);
}

Test(scheduler, a_stream_and_a_queue_run_in_order)
{
    rtu_gpu_task tasks[] = {task(100, RTU_LIMITER_DRAM, 1), task(0, RTU_LIMITER_DRAM, 0),
                            task(50, RTU_LIMITER_DRAM, 1), task(7, RTU_LIMITER_DRAM, 1)};
    size_t stream_end = 3;
    rtu_parcel first = {.tasks = tasks, .stream_ends = &stream_end, .stream_count = 1};
    rtu_parcel second = parcel_of(&tasks[3], 1);
    add(0, &first);
    add(0, &second);
    drain();

    expect_ran(&tasks[0], 0, 100);
    expect_ran(&tasks[1], 100, 100);
    expect_ran(&tasks[2], 100, 150);
    expect_ran(&tasks[3], 150, 157);
}

Test(scheduler, streams_that_fit_overlap_freely)
{
    rtu_gpu_task tasks[] = {task(100, RTU_LIMITER_DRAM, 0.5), task(300, RTU_LIMITER_DRAM, 0.5),
                            task(200, RTU_LIMITER_VALU, 1)};
    rtu_parcel parcel = parcel_of(tasks, 3);
    add(0, &parcel);
    drain();

    expect_ran(&tasks[0], 0, 100);
    expect_ran(&tasks[1], 0, 300);
    expect_ran(&tasks[2], 0, 200);
}

Test(scheduler, streams_slow_down_until_they_fit)
{
    rtu_gpu_task tasks[] = {task(100, RTU_LIMITER_L2, 0.75), task(300, RTU_LIMITER_L2, 0.75)};
    rtu_parcel parcel = parcel_of(tasks, 2);
    add(0, &parcel);
    drain();

    /* 100 cycles of work take 150 side by side; the other 200 run alone. */
    expect_ran(&tasks[0], 0, 150);
    expect_ran(&tasks[1], 0, 350);
    cr_expect_eq(tasks[1].contended, RTU_LIMITER_L2);
}

Test(scheduler, a_queue_holds_only_so_many_streams)
{
    rtu_gpu_task tasks[6];
    for (uint64_t t = 0; t < 6; t++)
        tasks[t] = task(100 + 10 * t, RTU_LIMITER_DRAM, 0);
    rtu_parcel parcel = parcel_of(tasks, 6);
    add(0, &parcel);
    drain();

    expect_ran(&tasks[3], 0, 130);
    expect_ran(&tasks[4], 100, 240);
    expect_ran(&tasks[5], 110, 260);
}

Test(scheduler, only_the_queues_that_use_a_full_resource_slow_down)
{
    rtu_gpu_task tasks[] = {task(100, RTU_LIMITER_DRAM, 1), task(300, RTU_LIMITER_DRAM, 1),
                            task(160, RTU_LIMITER_VALU, 1)};
    rtu_parcel parcels[3];
    for (uint32_t queue = 0; queue < 3; queue++) {
        parcels[queue] = parcel_of(&tasks[queue], 1);
        add(queue, &parcels[queue]);
    }
    drain();

    expect_ran(&tasks[0], 0, 200);
    expect_ran(&tasks[1], 0, 400);
    expect_ran(&tasks[2], 0, 160);
    cr_expect_eq(tasks[0].contended, RTU_LIMITER_DRAM);
}

Test(scheduler, a_queue_gains_no_bandwidth_by_having_more_streams)
{
    rtu_gpu_task tasks[5];
    for (size_t t = 0; t < 5; t++)
        tasks[t] = task(100, RTU_LIMITER_DRAM, 1);
    rtu_parcel many = parcel_of(tasks, 4);
    rtu_parcel one = parcel_of(&tasks[4], 1);
    add(0, &many);
    add(1, &one);
    drain();

    expect_ran(&tasks[4], 0, 200);
    expect_ran(&tasks[0], 0, 500);
}

Test(scheduler, waits_pass_along_a_chain_of_queues)
{
    rtu_gpu_task tasks[] = {task(100, RTU_LIMITER_DRAM, 0), task(900, RTU_LIMITER_DRAM, 0),
                            task(5, RTU_LIMITER_DRAM, 0)};
    rtu_parcel signalled = parcel_of(&tasks[0], 1);
    rtu_parcel after_signal = parcel_of(&tasks[1], 1);
    rtu_parcel relay = parcel_of(NULL, 0);
    rtu_parcel waiting = parcel_of(&tasks[2], 1);

    add(2, &signalled);
    relay.after = rtu_scheduler_ticket(&scheduler, 2);
    add(2, &after_signal);
    add(1, &relay);
    waiting.after = rtu_scheduler_ticket(&scheduler, 1);
    add(0, &waiting);
    drain();

    expect_ran(&tasks[2], 100, 105);
}

Test(scheduler, the_next_frame_starts_when_the_first_queue_with_work_has_ended_it)
{
    rtu_gpu_task tasks[] = {task(700, RTU_LIMITER_DRAM, 0), task(300, RTU_LIMITER_DRAM, 0),
                            task(10, RTU_LIMITER_DRAM, 0), task(50, RTU_LIMITER_DRAM, 0)};
    rtu_parcel parcels[4];
    for (uint32_t queue = 0; queue < 4; queue++)
        parcels[queue] = parcel_of(&tasks[queue], 1);
    parcels[2].is_work = false;

    add(0, &parcels[0]);
    add(1, &parcels[1]);
    add(2, &parcels[2]);
    rtu_scheduler_end_frame(&scheduler);
    rtu_scheduler_end_frame(&scheduler); /* An empty frame moves nothing. */
    add(3, &parcels[3]);
    drain();

    expect_ran(&tasks[3], 300, 350);
}

Test(scheduler, time_stops_instead_of_wrapping)
{
    rtu_gpu_task tasks[6];
    rtu_parcel parcels[6];
    for (size_t t = 0; t < 6; t++) {
        tasks[t] = task(RTU_LAST_CYCLE, RTU_LIMITER_DRAM, 1);
        parcels[t] = parcel_of(&tasks[t], 1);
        add(t == 0, &parcels[t]);
    }
    drain();

    expect_ran(&tasks[5], RTU_LAST_CYCLE, RTU_LAST_CYCLE);
}
