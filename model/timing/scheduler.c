/*
 * The scheduler. All the tasks of a queue move at one pace, so a queue keeps a single measure of
 * progress, and an event costs nothing for the tasks that it leaves running but a comparison.
 */
#include "timing/scheduler.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "rtusim/support.h"

typedef struct {
    rtu_gpu_task *task;
    const rtu_gpu_task *stream_end;
    double end_progress;
    double earlier_delays[RTU_RESOURCE_COUNT]; /* The lane's delays when the task started. */
} running_task;

/* A queue, as the scheduler sees it. */
struct rtu_lane {
    rtu_parcel *head;
    rtu_parcel *tail;
    uint64_t added_parcels;
    uint64_t ended_parcels;
    uint64_t frame_position; /* Of its last work in this frame; 0 if it had none. */

    size_t started_streams; /* Of head. */
    running_task *running;
    size_t running_count;
    uint64_t shares[RTU_RESOURCE_COUNT];

    double progress;       /* In solo cycles, since it was last idle. */
    double first_progress; /* At which the first of its running tasks ends. */
    double slowdown;
    rtu_limiter bottleneck;
    double delays[RTU_RESOURCE_COUNT]; /* The cycles lost to each resource. */
};

static bool is_reached(const rtu_scheduler *scheduler, rtu_ticket ticket)
{
    return ticket.position == 0 || scheduler->lanes[ticket.queue].ended_parcels >= ticket.position;
}

static void start_task(rtu_lane *lane, running_task *running, uint64_t now_cycle)
{
    rtu_gpu_task *task = running->task;
    task->start_cycle = now_cycle;
    running->end_progress = lane->progress + (double)task->solo_cycles;
    memcpy(running->earlier_delays, lane->delays, sizeof lane->delays);
    for (uint32_t resource = 0; resource < RTU_RESOURCE_COUNT; resource++)
        lane->shares[resource] += task->shares[resource];
}

static void end_task(rtu_lane *lane, const running_task *running, uint64_t now_cycle)
{
    rtu_gpu_task *task = running->task;
    task->end_cycle = now_cycle;
    task->contended = task->parts.bulk_limiter;
    double worst_delay = 0;
    for (uint32_t resource = 0; resource < RTU_RESOURCE_COUNT; resource++) {
        lane->shares[resource] -= task->shares[resource];
        double delay = lane->delays[resource] - running->earlier_delays[resource];
        if (delay > worst_delay) {
            worst_delay = delay;
            task->contended = (rtu_limiter)resource;
        }
    }
}

static void start_streams(const rtu_scheduler *scheduler, rtu_lane *lane)
{
    const rtu_parcel *parcel = lane->head;
    while (lane->started_streams < parcel->stream_count &&
           lane->running_count < scheduler->streams_per_queue) {
        size_t stream = lane->started_streams++;
        running_task *running = &lane->running[lane->running_count++];
        running->task = parcel->tasks + (stream ? parcel->stream_ends[stream - 1] : 0);
        running->stream_end = parcel->tasks + parcel->stream_ends[stream];
        start_task(lane, running, scheduler->now_cycle);
    }
}

/* Starts what the lane can start. Returns whether a parcel ended, which may free another lane. */
static bool fill_lane(const rtu_scheduler *scheduler, rtu_lane *lane)
{
    bool any_ended = false;
    while (lane->head && is_reached(scheduler, lane->head->after)) {
        start_streams(scheduler, lane);
        if (lane->running_count > 0)
            break;
        lane->head->has_ended = true;
        lane->head = lane->head->next;
        lane->ended_parcels++;
        lane->started_streams = 0;
        /* Counting afresh makes equal parcels round alike, wherever they lie in time. */
        lane->progress = 0;
        memset(lane->delays, 0, sizeof lane->delays);
        any_ended = true;
    }
    return any_ended;
}

static void fill_lanes(rtu_scheduler *scheduler)
{
    bool any_ended = true;
    while (any_ended) {
        any_ended = false;
        for (size_t index = 0; index < scheduler->lane_count; index++)
            any_ended |= fill_lane(scheduler, &scheduler->lanes[index]);
    }
}

/* Slows the lane until its own tasks fit on the GPU, and adds what it then uses to demand. */
static void fit_lane(rtu_lane *lane, double *demand)
{
    uint64_t largest = RTU_WHOLE_SHARE;
    lane->bottleneck = RTU_LIMITER_NONE;
    for (uint32_t resource = 0; resource < RTU_RESOURCE_COUNT; resource++) {
        if (lane->shares[resource] > largest) {
            largest = lane->shares[resource];
            lane->bottleneck = (rtu_limiter)resource;
        }
    }
    lane->slowdown = (double)largest / RTU_WHOLE_SHARE;
    double scale = 1 / (double)largest;
    for (uint32_t resource = 0; resource < RTU_RESOURCE_COUNT; resource++)
        demand[resource] += (double)lane->shares[resource] * scale;
}

/* Slows the lane further, by the most oversubscribed of the resources that it uses. */
static void compete(rtu_lane *lane, const double *demand)
{
    double factor = 1;
    for (uint32_t resource = 0; resource < RTU_RESOURCE_COUNT; resource++) {
        if (demand[resource] > factor && lane->shares[resource] > 0) {
            factor = demand[resource];
            if (factor > lane->slowdown)
                lane->bottleneck = (rtu_limiter)resource;
        }
    }
    lane->slowdown *= factor;
}

static uint64_t cycles_to_first_end(const rtu_lane *lane)
{
    return rtu_round_up((lane->first_progress - lane->progress) * lane->slowdown);
}

/* Sets every lane's pace, and returns the time until a task ends. */
static uint64_t set_paces(rtu_scheduler *scheduler)
{
    double demand[RTU_RESOURCE_COUNT] = {0};
    size_t busy_lanes = 0;
    for (size_t index = 0; index < scheduler->lane_count; index++) {
        if (scheduler->lanes[index].running_count > 0) {
            fit_lane(&scheduler->lanes[index], demand);
            busy_lanes++;
        }
    }
    assert(busy_lanes > 0);

    uint64_t cycles = RTU_LAST_CYCLE;
    for (size_t index = 0; index < scheduler->lane_count; index++) {
        rtu_lane *lane = &scheduler->lanes[index];
        if (lane->running_count == 0)
            continue;
        if (busy_lanes > 1)
            compete(lane, demand);
        lane->first_progress = lane->running[0].end_progress;
        for (size_t slot = 1; slot < lane->running_count; slot++) {
            if (lane->running[slot].end_progress < lane->first_progress)
                lane->first_progress = lane->running[slot].end_progress;
        }
        cycles = rtu_min(cycles, cycles_to_first_end(lane));
    }
    return cycles;
}

static void move_lane(rtu_lane *lane, uint64_t cycles, uint64_t now_cycle)
{
    /* Judged as set_paces() did, so that rounding cannot leave a sliver of a task. */
    bool first_ends = cycles_to_first_end(lane) <= cycles;
    double gained = (double)cycles / lane->slowdown;
    lane->progress += gained;
    if (lane->bottleneck != RTU_LIMITER_NONE)
        lane->delays[lane->bottleneck] += (double)cycles - gained;
    if (!first_ends)
        return;
    if (lane->progress < lane->first_progress)
        lane->progress = lane->first_progress;

    for (size_t slot = lane->running_count; slot-- > 0;) {
        running_task *running = &lane->running[slot];
        if (running->end_progress > lane->progress)
            continue;
        end_task(lane, running, now_cycle);
        if (++running->task < running->stream_end)
            start_task(lane, running, now_cycle);
        else
            *running = lane->running[--lane->running_count];
    }
}

static void run_to_next_event(rtu_scheduler *scheduler)
{
    uint64_t cycles = set_paces(scheduler);
    scheduler->now_cycle = rtu_min(scheduler->now_cycle + cycles, RTU_LAST_CYCLE);
    for (size_t index = 0; index < scheduler->lane_count; index++) {
        if (scheduler->lanes[index].running_count > 0)
            move_lane(&scheduler->lanes[index], cycles, scheduler->now_cycle);
    }
    fill_lanes(scheduler);
}

void rtu_scheduler_clear(rtu_scheduler *scheduler)
{
    for (size_t index = 0; index < scheduler->lane_count; index++)
        free(scheduler->lanes[index].running);
    free(scheduler->lanes);
    *scheduler = (rtu_scheduler){0};
}

bool rtu_scheduler_add(rtu_scheduler *scheduler, uint32_t queue, rtu_parcel *parcel)
{
    if (!RTU_RESERVE(scheduler->lanes, scheduler->lane_capacity, (size_t)queue + 1))
        return false;
    while (scheduler->lane_count <= queue)
        scheduler->lanes[scheduler->lane_count++] = (rtu_lane){0};
    rtu_lane *lane = &scheduler->lanes[queue];
    if (!lane->running)
        lane->running = malloc(scheduler->streams_per_queue * sizeof *lane->running);
    if (!lane->running)
        return false;

    parcel->has_ended = false;
    parcel->next = NULL;
    if (lane->head)
        lane->tail->next = parcel;
    else
        lane->head = parcel;
    lane->tail = parcel;
    lane->added_parcels++;
    if (parcel->is_work)
        lane->frame_position = lane->added_parcels;
    /* No ticket for this parcel exists yet, so no other lane can be waiting for it. */
    fill_lane(scheduler, lane);
    return true;
}

rtu_ticket rtu_scheduler_ticket(const rtu_scheduler *scheduler, uint32_t queue)
{
    bool exists = queue < scheduler->lane_count;
    return (rtu_ticket){queue, exists ? scheduler->lanes[queue].added_parcels : 0};
}

void rtu_scheduler_wait_ticket(rtu_scheduler *scheduler, rtu_ticket ticket)
{
    while (!is_reached(scheduler, ticket))
        run_to_next_event(scheduler);
}

void rtu_scheduler_wait_parcel(rtu_scheduler *scheduler, const rtu_parcel *parcel)
{
    while (!parcel->has_ended)
        run_to_next_event(scheduler);
}

static bool next_frame_may_start(const rtu_scheduler *scheduler)
{
    bool had_work = false;
    for (size_t index = 0; index < scheduler->lane_count; index++) {
        const rtu_lane *lane = &scheduler->lanes[index];
        if (lane->frame_position == 0)
            continue;
        if (lane->ended_parcels >= lane->frame_position)
            return true;
        had_work = true;
    }
    return !had_work;
}

void rtu_scheduler_end_frame(rtu_scheduler *scheduler)
{
    while (!next_frame_may_start(scheduler))
        run_to_next_event(scheduler);
    for (size_t index = 0; index < scheduler->lane_count; index++)
        scheduler->lanes[index].frame_position = 0;
}
