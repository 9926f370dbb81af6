/*
 * Queues: execute GPU commands in order, and hold them behind a wait until its fence is signalled.
 *
 * What the host listed after a held command (frees, releases, the ends of frames) catches up once
 * that command has been executed.
 */
#ifndef RTU_COMMAND_QUEUES_H
#define RTU_COMMAND_QUEUES_H

#include "command/executor.h"

/* Makes later commands go on a list of this type. */
void rtu_queues_open_list(rtu_device *device, const rtu_list_command *list);

/* Executes or holds a GPU command, as the next on the current list. */
void rtu_queues_add(rtu_device *device, const rtu_command *command);

void rtu_queues_end_frame(rtu_device *device);

/* Submits every queue; the host then waits for a fence's value or, with fence NULL, for all work.
 */
void rtu_queues_host_wait(rtu_device *device, const char *fence_name, uint64_t value);

/* The sequence of the oldest held command, or UINT64_MAX. */
uint64_t rtu_queues_oldest_held(rtu_device *device);

void rtu_queues_clear(rtu_device *device);

#endif
