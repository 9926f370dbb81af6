/* The timeline: takes plans from the planner, through the scheduler, to the ledger. */
#include "timing/timeline.h"

#include <stdlib.h>

#include "timing/ledger.h"
#include "timing/planner.h"

/* How far the host may run ahead of the GPU. Past either limit it waits for the oldest plan. */
enum {
    MAX_PENDING_PLANS = 4096,
    MAX_PENDING_OPERATIONS = 250000
};

struct rtu_timeline {
    const rtu_config *config;
    bool timing_off;
    rtu_planner planner;
    rtu_scheduler scheduler;
    rtu_ledger ledger;

    /* The plans that have not been delivered, in the order in which they were added. */
    rtu_plan *oldest;
    rtu_plan *newest;
    size_t pending_plans;
    size_t pending_operations;
};

rtu_timeline *rtu_timeline_create(const rtu_config *config, const rtu_callbacks *callbacks,
                                  bool timing_off, rtu_threads *threads, bool use_avx2)
{
    rtu_timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline)
        return NULL;
    timeline->config = config;
    timeline->timing_off = timing_off;
    timeline->scheduler.streams_per_queue = config->command_streams_per_queue;
    timeline->ledger.config = config;
    timeline->ledger.callbacks = *callbacks;
    if (!timing_off && !rtu_planner_init(&timeline->planner, config, threads, use_avx2)) {
        rtu_timeline_destroy(timeline);
        return NULL;
    }
    return timeline;
}

static void drop_oldest(rtu_timeline *timeline)
{
    rtu_plan *plan = timeline->oldest;
    timeline->oldest = plan->next;
    timeline->pending_plans--;
    timeline->pending_operations -= plan->operation_count;
    free(plan);
}

void rtu_timeline_destroy(rtu_timeline *timeline)
{
    if (!timeline)
        return;
    while (timeline->oldest)
        drop_oldest(timeline);
    rtu_planner_clear(&timeline->planner);
    rtu_scheduler_clear(&timeline->scheduler);
    rtu_ledger_clear(&timeline->ledger);
    free(timeline);
}

/* Waits for the oldest plan, if it is still running, and delivers it. */
static bool deliver_oldest(rtu_timeline *timeline)
{
    const rtu_plan *plan = timeline->oldest;
    rtu_scheduler_wait_parcel(&timeline->scheduler, &plan->parcel);
    for (size_t index = 0; index < plan->operation_count; index++) {
        rtu_phase_result phases[RTU_PHASE_COUNT];
        rtu_operation result = rtu_plan_result(&plan->operations[index], timeline->config, phases);
        if (!rtu_ledger_add(&timeline->ledger, &result, plan->added_cycle))
            return false;
    }
    for (uint64_t frame = 0; frame < plan->frames_after; frame++) {
        if (!rtu_ledger_end_frame(&timeline->ledger))
            return false;
    }
    drop_oldest(timeline);
    return true;
}

static bool deliver_due(rtu_timeline *timeline)
{
    while (timeline->oldest &&
           (timeline->oldest->parcel.has_ended || timeline->pending_plans > MAX_PENDING_PLANS ||
            timeline->pending_operations > MAX_PENDING_OPERATIONS)) {
        if (!deliver_oldest(timeline))
            return false;
    }
    return true;
}

/* Takes over the plan. NULL stands for one that could not be allocated. */
static bool add_plan(rtu_timeline *timeline, uint32_t queue, rtu_plan *plan)
{
    if (!plan || !rtu_scheduler_add(&timeline->scheduler, queue, &plan->parcel)) {
        free(plan);
        return false;
    }
    plan->added_cycle = timeline->scheduler.now_cycle;
    if (timeline->oldest)
        timeline->newest->next = plan;
    else
        timeline->oldest = plan;
    timeline->newest = plan;
    timeline->pending_plans++;
    timeline->pending_operations += plan->operation_count;
    return deliver_due(timeline);
}

bool rtu_timeline_add_batch(rtu_timeline *timeline, uint32_t queue, const rtu_work *works,
                            size_t count, uint32_t sample_mask)
{
    if (!timeline->timing_off)
        return add_plan(timeline, queue,
                        rtu_planner_batch(&timeline->planner, works, count, sample_mask));

    for (size_t work = 0; work < count; work++) {
        if (!rtu_ledger_add(&timeline->ledger, &works[work].operation, 0))
            return false;
    }
    return true;
}

bool rtu_timeline_add_barrier(rtu_timeline *timeline, uint32_t queue, const rtu_operation *barrier)
{
    rtu_work work = {.operation = *barrier};
    return rtu_timeline_add_batch(timeline, queue, &work, 1, 0);
}

bool rtu_timeline_submit(rtu_timeline *timeline, uint32_t queue)
{
    return timeline->timing_off ||
           add_plan(timeline, queue, rtu_planner_pause(timeline->planner.solver.submit_cycles));
}

rtu_ticket rtu_timeline_ticket(const rtu_timeline *timeline, uint32_t queue)
{
    return rtu_scheduler_ticket(&timeline->scheduler, queue);
}

bool rtu_timeline_queue_wait(rtu_timeline *timeline, uint32_t queue, rtu_ticket ticket)
{
    if (timeline->timing_off)
        return true;
    rtu_plan *plan = rtu_planner_pause(0);
    if (plan)
        plan->parcel.after = ticket;
    return add_plan(timeline, queue, plan);
}

bool rtu_timeline_host_wait(rtu_timeline *timeline, rtu_ticket ticket)
{
    rtu_scheduler_wait_ticket(&timeline->scheduler, ticket);
    return deliver_due(timeline);
}

bool rtu_timeline_end_frame(rtu_timeline *timeline)
{
    rtu_scheduler_end_frame(&timeline->scheduler);
    if (!timeline->oldest)
        return rtu_ledger_end_frame(&timeline->ledger);
    timeline->newest->frames_after++;
    return deliver_due(timeline);
}

bool rtu_timeline_finish(rtu_timeline *timeline, rtu_totals *totals)
{
    while (timeline->oldest) {
        if (!deliver_oldest(timeline))
            return false;
    }
    return rtu_ledger_finish(&timeline->ledger, totals);
}
