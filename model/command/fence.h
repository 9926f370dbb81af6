/* Fences: the values that queues have signalled, and what had been given to the GPU by each. */
#ifndef RTU_COMMAND_FENCE_H
#define RTU_COMMAND_FENCE_H

#include "command/executor.h"

typedef struct rtu_fence rtu_fence;

/* The work that a wait comes after. */
typedef struct {
    rtu_ticket ticket;
    rtu_clock clock;
} rtu_milestone;

/* Made on first use, with the value 0. NULL when the host is out of memory. */
rtu_fence *rtu_fence_named(rtu_device *device, const char *name);
void rtu_fences_destroy(rtu_device *device);

uint64_t rtu_fence_value(const rtu_fence *fence);

/* Notes a signal that has been listed, though its queue may hold it. */
void rtu_fence_promise(rtu_fence *fence, uint64_t value);
bool rtu_fence_is_promised(const rtu_fence *fence, uint64_t value);

/* A lower value than the fence has resets it, as in D3D12. */
void rtu_fence_signal(rtu_device *device, rtu_fence *fence, uint64_t value,
                      const rtu_milestone *milestone);

/* That of the first signal to reach a value, which must be from 1 to the fence's value. */
rtu_milestone rtu_fence_milestone(const rtu_fence *fence, uint64_t value);

#endif
