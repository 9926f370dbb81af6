/*
 * Batches: operations on their way from the rules, through their jobs, to the timeline.
 *
 * Settling runs jobs, and closing hands a batch over. Only closing may influence a report, so all
 * that affects physical addresses is released then.
 */
#ifndef RTU_COMMAND_BATCH_H
#define RTU_COMMAND_BATCH_H

#include "command/executor.h"

/* Starts an operation, named KIND:DEST by default. NULL when the host is out of memory. */
rtu_pending *rtu_pending_begin(rtu_device *device, const rtu_listed *listed,
                               rtu_operation_kind kind, rtu_address dest);

/* Adds the operation to its queue's batch with the checker's touches, or else counts it as skipped.
 */
void rtu_pending_end(rtu_device *device, rtu_pending *operation, bool can_run);

/* Closes the batch. buffer is NULL for a barrier on all. */
void rtu_batch_add_barrier(rtu_device *device, const rtu_listed *listed, const rtu_buffer *buffer);

/* Takes over a reference to a shared object until the queue's batch closes. */
void rtu_batch_keep(rtu_device *device, uint32_t queue, void *object);

/* Runs all jobs that have been put off. The context is the device. */
void rtu_batch_settle(void *context);

/* Ends one ExecuteCommandLists. */
void rtu_batch_submit(rtu_device *device, uint32_t queue);

/* Frees a batch without running or timing it. */
void rtu_batch_clear(rtu_batch *batch);

#endif
