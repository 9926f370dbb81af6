/* Host commands on memory. They take no GPU time, need no state and raise no hazard. */
#ifndef RTU_COMMAND_HOST_H
#define RTU_COMMAND_HOST_H

#include "command/executor.h"

/* Gives the buffer's address. One that cannot be as asked still exists, so that it fails once. */
rtu_address rtu_host_create_buffer(rtu_device *device, const rtu_command *command);

void rtu_host_free(rtu_device *device, rtu_address address);
void rtu_host_release(rtu_device *device, rtu_address address);

/* Completes the frees and releases that were listed before this sequence. */
void rtu_host_catch_up(rtu_device *device, uint64_t sequence);

void rtu_host_write_bytes(rtu_device *device, const rtu_write_command *command);
bool rtu_host_read_bytes(rtu_device *device, const rtu_read_command *command);

/* An rtu_identifier_status. */
uint32_t rtu_host_identify(rtu_device *device, rtu_address address);

#endif
