/*
 * The rtusim recorder: an engine calls it beside its own D3D12 calls, and gets an .rtb stream that
 * `rtusim run` replays. docs/recorder.md is the guide.
 *
 * Calls on a recorder may come from any thread. A list takes one thread at a time, as in D3D12.
 * Every call copies what its arguments point at, and does nothing on a NULL recorder or list. The
 * first failure ends the recording, and rtu_recorder_close reports it. Enums have D3D12's values.
 */
#ifndef RTUSIM_RECORDER_H
#define RTUSIM_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The engine's d3d12.h defines these, before or after this header. */
struct D3D12_BARRIER_GROUP;
struct D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC;
struct D3D12_DISPATCH_RAYS_DESC;
struct D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC;
struct D3D12_RESOURCE_BARRIER;

typedef struct rtu_recorder rtu_recorder;
typedef struct rtu_recorder_list rtu_recorder_list;

/* The callbacks run one at a time, on whichever thread called, and must not call the recorder. */
typedef struct {
    void *context;
    /* Appends to the stream. False if the bytes were not all written. */
    bool (*write)(void *context, const void *data, size_t size_bytes);
    /* Optional. Makes one zstd frame and returns its size, or 0 if it does not fit. */
    size_t (*compress)(void *context, void *dest, size_t dest_bytes, const void *data,
                       size_t size_bytes);
    bool is_windows; /* Buffer states promote and decay as on a PC. */
} rtu_recorder_desc;

/* NULL if there is no write callback, or no memory. */
rtu_recorder *rtu_recorder_create(const rtu_recorder_desc *desc);

/*
 * Ends the stream and frees the recorder, once no other thread uses it and its lists are destroyed.
 * NULL if the stream is complete; otherwise a constant text that says why it is not.
 */
const char *rtu_recorder_close(rtu_recorder *recorder);

/* Buffers. Barriers and copies on resources that were never added, such as textures, are left out.
 */

typedef struct {
    const void *resource; /* The ID3D12Resource. It is only compared, never called. */
    const char *name;     /* UTF-8, or NULL. */
    uint64_t address;     /* GetGPUVirtualAddress() */
    uint64_t size_bytes;
    uint32_t heap_type;
    uint32_t flags;
    uint32_t state;
} rtu_recorder_buffer;

void rtu_recorder_add_buffer(rtu_recorder *recorder, const rtu_recorder_buffer *buffer);
void rtu_recorder_remove_buffer(rtu_recorder *recorder, const void *resource);

/* Ends one structure inside a buffer that lives on. */
void rtu_recorder_release_structure(rtu_recorder *recorder, uint64_t address);

/* Gives the bytes at a GPU address, in any heap. Lists that are submitted afterwards see them. */
void rtu_recorder_write(rtu_recorder *recorder, uint64_t address, const void *data,
                        size_t size_bytes);

/* Command lists. */

/* NULL for a NULL recorder, or if there is no memory, which ends the recording. */
rtu_recorder_list *rtu_recorder_list_create(rtu_recorder *recorder);
void rtu_recorder_list_destroy(rtu_recorder_list *list);
void rtu_recorder_list_reset(rtu_recorder_list *list);

/* name is the operation's in reports. NULL names it after its kind and its destination. */
void rtu_recorder_build(
    rtu_recorder_list *list, const struct D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc,
    uint32_t postbuild_count,
    const struct D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC *postbuilds,
    const char *name);
void rtu_recorder_copy(rtu_recorder_list *list, uint64_t dest, uint64_t source, uint32_t mode,
                       const char *name);
void rtu_recorder_emit(
    rtu_recorder_list *list,
    const struct D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC *desc,
    uint32_t source_count, const uint64_t *sources, const char *name);
void rtu_recorder_copy_buffer(rtu_recorder_list *list, const void *dest, uint64_t dest_offset,
                              const void *source, uint64_t source_offset, uint64_t size_bytes,
                              const char *name);

/* Only the desc's size is kept. It replays as primary rays from a camera that frames the TLAS. */
void rtu_recorder_dispatch_rays(rtu_recorder_list *list, uint64_t tlas,
                                const struct D3D12_DISPATCH_RAYS_DESC *desc, const char *name);

/* Other GPU work, such as skinning: an address in each buffer that it uses, and what it costs. */
typedef struct {
    uint32_t read_count;
    const uint64_t *reads;
    uint32_t write_count;
    const uint64_t *writes;
    double time_us; /* With the GPU to itself. */
    uint64_t dram_bytes;
} rtu_recorder_work;

void rtu_recorder_shader(rtu_recorder_list *list, const rtu_recorder_work *work, const char *name);

void rtu_recorder_resource_barriers(rtu_recorder_list *list, uint32_t count,
                                    const struct D3D12_RESOURCE_BARRIER *barriers);
void rtu_recorder_barrier_groups(rtu_recorder_list *list, uint32_t count,
                                 const struct D3D12_BARRIER_GROUP *groups);

void rtu_recorder_begin_marker(rtu_recorder_list *list, const char *text);
void rtu_recorder_end_marker(rtu_recorder_list *list);

/* Queues and fences. Each is known by its name and exists from its first use. */

/* Where a queue is asked for, NULL is the direct one. */
typedef struct {
    uint32_t type;    /* D3D12_COMMAND_LIST_TYPE */
    const char *name; /* NULL for the only queue of that type. */
} rtu_recorder_queue;

/* ExecuteCommandLists. The lists stay as they are, and may be submitted again or reset at once. */
void rtu_recorder_submit(rtu_recorder *recorder, const rtu_recorder_queue *queue,
                         uint32_t list_count, rtu_recorder_list *const *lists);
void rtu_recorder_signal(rtu_recorder *recorder, const rtu_recorder_queue *queue, const char *fence,
                         uint64_t value);
void rtu_recorder_wait(rtu_recorder *recorder, const rtu_recorder_queue *queue, const char *fence,
                       uint64_t value);

/* The CPU has waited for that value, or seen it, so all later work comes after it. */
void rtu_recorder_host_wait(rtu_recorder *recorder, const char *fence, uint64_t value);

void rtu_recorder_end_frame(rtu_recorder *recorder);

#ifdef __cplusplus
}
#endif

#endif
