/*
 * The device as D3D12 presents one: buffers, command lists, queues and fences.
 *
 * Each call stands for command records of command.h, and breaking a rule gives a diagnostic through
 * the device's callback. docs/api.md is the guide.
 */
#ifndef RTUSIM_LIST_H
#define RTUSIM_LIST_H

#include "rtusim/barrier.h"
#include "rtusim/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Host calls. They cost no GPU time. Submitted work sees the writes made before its submit, never
 * later ones.
 */

rtu_status rtu_device_set_profile(rtu_device *device, uint32_t profile, uint32_t sizes);

/* The address is 0 if no buffer was made, and a diagnostic says why. */
rtu_status rtu_buffer_create(rtu_device *device, const char *name, const rtu_buffer_command *desc,
                             rtu_address *address);

/* These end a buffer, or one structure inside a pool, once the work submitted so far ends. */
rtu_status rtu_buffer_free(rtu_device *device, rtu_address buffer);
rtu_status rtu_structure_release(rtu_device *device, rtu_address structure);

rtu_status rtu_buffer_write(rtu_device *device, rtu_address address, const void *data,
                            uint64_t size_bytes);

/*
 * The first waits for all submitted work, the second only for a fence's value. Bytes that cannot be
 * read come back as zeros, and a diagnostic says why.
 */
rtu_status rtu_buffer_read(rtu_device *device, rtu_address address, void *data,
                           uint64_t size_bytes);
rtu_status rtu_buffer_read_after(rtu_device *device, const char *fence, uint64_t value,
                                 rtu_address address, void *data, uint64_t size_bytes);

/* CheckDriverMatchingIdentifier on the serialized header at that address. */
rtu_status rtu_device_identify(rtu_device *device, rtu_address header, uint32_t *identifier_status);

/*
 * Recording. A list belongs to no device, and one thread at a time may record into it. It copies
 * all that its arguments point at. It keeps a failure to itself until it is submitted.
 */

typedef struct rtu_list rtu_list;

/* NULL when the host is out of memory. */
rtu_list *rtu_list_create(void);
void rtu_list_destroy(rtu_list *list);

/* Empties the list and keeps its memory. It may be reset as soon as its submit returns. */
void rtu_list_reset(rtu_list *list);

/*
 * The name and line that results and diagnostics give for the next call's commands. NULL keeps the
 * default name, KIND:DEST, and 0 the default line, which is the position in the submit, from 1.
 */
void rtu_list_label(rtu_list *list, const char *name, uint64_t line);

void rtu_list_build(rtu_list *list, const rtu_build_desc *desc, uint32_t postbuild_count,
                    const rtu_postbuild_desc *postbuilds);
void rtu_list_copy(rtu_list *list, rtu_address dest, rtu_address source, uint32_t mode);
void rtu_list_emit(rtu_list *list, const rtu_postbuild_desc *desc, uint32_t source_count,
                   const rtu_address *sources);
void rtu_list_copy_buffer(rtu_list *list, rtu_address dest, rtu_address source,
                          uint64_t size_bytes);
void rtu_list_dispatch_rays(rtu_list *list, const rtu_dispatch_rays_command *dispatch);
void rtu_list_shader(rtu_list *list, const rtu_shader_command *shader);

void rtu_list_begin_marker(rtu_list *list, const char *text);
void rtu_list_end_marker(rtu_list *list);

/* One barrier, on the buffer that holds the address. For all but a transition, 0 means any. */
void rtu_list_barrier_uav(rtu_list *list, rtu_address buffer);
void rtu_list_barrier_transition(rtu_list *list, rtu_address buffer, uint32_t before,
                                 uint32_t after, uint32_t split);
void rtu_list_barrier_aliasing(rtu_list *list, rtu_address before, rtu_address after);
void rtu_list_barrier_enhanced(rtu_list *list, rtu_address buffer, const rtu_global_barrier *scope);

/*
 * ResourceBarrier and Barrier, on an engine's own arrays. Barriers on textures, and on other
 * resources that resolve to 0, are left out.
 */
void rtu_list_resource_barriers(rtu_list *list, uint32_t count,
                                const rtu_resource_barrier *barriers, const rtu_resolver *resolver);
void rtu_list_barrier_groups(rtu_list *list, uint32_t count, const rtu_barrier_group *groups,
                             const rtu_resolver *resolver);

/* Queues and fences. Each is known by its name and exists from its first use. */

/* An rtu_list_type and a name, NULL for that type's own queue. No queue at all is the direct one.
 */
typedef rtu_list_command rtu_queue;

/*
 * ExecuteCommandLists. The lists take the queue's type and stay as they are, so they can be
 * submitted again, to any device. If one ran out of memory while recording, nothing is executed and
 * the status says so, but the device is unharmed.
 */
rtu_status rtu_queue_submit(rtu_device *device, const rtu_queue *queue, uint32_t list_count,
                            rtu_list *const *lists);
rtu_status rtu_queue_signal(rtu_device *device, const rtu_queue *queue, const char *fence,
                            uint64_t value);
rtu_status rtu_queue_wait(rtu_device *device, const rtu_queue *queue, const char *fence,
                          uint64_t value);

/* Ends a frame of the reports. It waits for no queue. */
rtu_status rtu_device_end_frame(rtu_device *device);

#ifdef __cplusplus
}
#endif

#endif
