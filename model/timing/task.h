/* A task: a stretch of GPU work as the solver prices it and the scheduler places it. */
#ifndef RTU_TIMING_TASK_H
#define RTU_TIMING_TASK_H

#include <stdint.h>

typedef enum {
#define RTU_LIMITER(id, name) RTU_LIMITER_##id,
#include "timing/limiters.def"
#undef RTU_LIMITER
    RTU_LIMITER_COUNT
} rtu_limiter;

enum {
    RTU_RESOURCE_COUNT = RTU_LIMITER_COMMAND + 1,
    /* Shares are integers, so that adding and removing them leaves no residue. */
    RTU_WHOLE_SHARE = 1 << 30
};

/* Time stops here, far past any real trace, so that absurd input cannot make it wrap. */
#define RTU_LAST_CYCLE (UINT64_C(1) << 62)

/* Where a task's time goes when it has the GPU to itself. The parts follow each other. */
typedef struct {
    double barrier_cycles;
    double launch_cycles;
    double critical_cycles;
    double bulk_cycles;
    rtu_limiter bulk_limiter;
} rtu_breakdown;

typedef struct {
    rtu_breakdown parts;
    uint64_t solo_cycles;                /* The parts' sum, rounded up. */
    uint32_t shares[RTU_RESOURCE_COUNT]; /* Of each resource of the whole GPU, during that time. */

    /* From the scheduler. */
    rtu_limiter contended; /* What delayed it most, if it took longer than solo_cycles. */
    uint64_t start_cycle;
    uint64_t end_cycle;
} rtu_gpu_task;

/* Rounds up, into the range from 0 to RTU_LAST_CYCLE. NaN gives 0. */
static inline uint64_t rtu_round_up(double value)
{
    if (!(value > 0))
        return 0;
    if (value >= (double)RTU_LAST_CYCLE)
        return RTU_LAST_CYCLE;
    int64_t whole = (int64_t)value;
    return (uint64_t)(whole + ((double)whole < value));
}

#endif
