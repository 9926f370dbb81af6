/*
 * The scheduler: places tasks in time, as fluids that share the GPU's resources.
 *
 * A queue runs one parcel at a time, and some of that parcel's streams at once. When its running
 * tasks ask for more than the whole of a resource, they all slow down until they fit. Queues then
 * compete as equals: those that use an oversubscribed resource slow down again.
 *
 * Time moves only when the caller waits, and a new parcel may start at the present time. So the
 * present is also the floor below which nothing can change.
 *
 * Not modelled: queue priorities.
 */
#ifndef RTU_TIMING_SCHEDULER_H
#define RTU_TIMING_SCHEDULER_H

#include "timing/task.h"
#include "timing/timeline.h"

/* Streams that may overlap. A stream is one or more consecutive tasks, which run in order. */
typedef struct rtu_parcel {
    rtu_gpu_task *tasks;
    const size_t *stream_ends; /* The index after each stream's last task. */
    size_t stream_count;
    rtu_ticket after; /* It starts no earlier. Position 0 has always been reached. */
    bool is_work;     /* As opposed to a submit or a wait. */

    /* From the scheduler. */
    bool has_ended;
    struct rtu_parcel *next;
} rtu_parcel;

typedef struct rtu_lane rtu_lane;

/* Set streams_per_queue and leave the rest zero. */
typedef struct {
    size_t streams_per_queue;
    uint64_t now_cycle;
    rtu_lane *lanes; /* One for each queue. */
    size_t lane_count;
    size_t lane_capacity;
} rtu_scheduler;

void rtu_scheduler_clear(rtu_scheduler *scheduler);

/* The parcel must stay in place until it has ended. False when the host is out of memory. */
bool rtu_scheduler_add(rtu_scheduler *scheduler, uint32_t queue, rtu_parcel *parcel);

rtu_ticket rtu_scheduler_ticket(const rtu_scheduler *scheduler, uint32_t queue);

/* These move time on until a ticket is reached, or a parcel has ended. */
void rtu_scheduler_wait_ticket(rtu_scheduler *scheduler, rtu_ticket ticket);
void rtu_scheduler_wait_parcel(rtu_scheduler *scheduler, const rtu_parcel *parcel);

/* Moves time on until one of the queues given work since the last call has ended that work. */
void rtu_scheduler_end_frame(rtu_scheduler *scheduler);

#endif
