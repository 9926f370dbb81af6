/*
 * A plan: a priced batch, kept from when it is added until its results are delivered. It owns all
 * that it points at, in one allocation that free() releases.
 */
#ifndef RTU_TIMING_PLAN_H
#define RTU_TIMING_PLAN_H

#include "timing/counters.h"
#include "timing/layout.h"
#include "timing/scheduler.h"

/* An operation's part in one task. */
typedef struct {
    const rtu_gpu_task *task;
    rtu_phase phase; /* RTU_PHASE_COUNT for a work without kernels. */
    uint64_t dram_read_bytes;
    uint64_t dram_write_bytes;
} rtu_stint;

typedef struct {
    rtu_operation operation; /* Of its times, only solo_cycles is filled in. */
    rtu_structure_info structure;
    uint64_t counters[RTU_COUNTER_COUNT];
    rtu_stint *stints; /* In the order in which they run. */
    size_t stint_count;
} rtu_planned;

typedef struct rtu_plan {
    rtu_parcel parcel;
    rtu_planned *operations;
    size_t operation_count;

    /* For the timeline. */
    struct rtu_plan *next;
    uint64_t added_cycle;  /* Neither it nor a later plan starts earlier. */
    uint64_t frames_after; /* The frames that end between it and the next plan. */
} rtu_plan;

/*
 * Copies the works' descriptions and the layout's streams. Each operation has room for its stints
 * but none yet, and the tasks, one for each stage, are unset. NULL when the host is out of memory.
 */
rtu_plan *rtu_plan_create(const rtu_layout *layout, const rtu_work *works, size_t count);

/* The result of an operation whose plan has ended. It points at phases and into the plan. */
rtu_operation rtu_plan_result(const rtu_planned *planned, const rtu_config *config,
                              rtu_phase_result phases[RTU_PHASE_COUNT]);

#endif
