/*
 * The calls of an engine, as command records.
 *
 * A list holds finished packets, so threads encode side by side and a submit only copies bytes.
 */
#include "record/rtusim_recorder.h"

#include <stdlib.h>
#include <string.h>

#include "record/lock.h"
#include "record/stream.h"
#include "rtusim/barrier_records.h"

struct rtu_recorder {
    rtu_lock stream_lock;
    rtu_rtb_stream stream;

    /* A lock of its own, so that no list waits for a write to the disk. */
    rtu_lock buffers_lock;
    rtu_key_table buffers; /* The address of each resource. */
};

struct rtu_recorder_list {
    rtu_recorder *recorder;
    rtu_encoder packets;
};

/* D3D12_DISPATCH_RAYS_DESC */
typedef struct {
    uint64_t shader_tables[11];
    uint32_t width;
    uint32_t height;
    uint32_t depth;
} dispatch_desc;

static void record(rtu_recorder *recorder, const rtu_command *command)
{
    if (!recorder)
        return;
    RTU_LOCK(&recorder->stream_lock);
    rtu_rtb_add(&recorder->stream, command);
    RTU_UNLOCK(&recorder->stream_lock);
}

static void end_recording(rtu_recorder *recorder, const char *failure)
{
    RTU_LOCK(&recorder->stream_lock);
    rtu_rtb_fail(&recorder->stream, failure);
    RTU_UNLOCK(&recorder->stream_lock);
}

rtu_recorder *rtu_recorder_create(const rtu_recorder_desc *desc)
{
    rtu_recorder *recorder = desc->write ? calloc(1, sizeof *recorder) : NULL;
    if (!recorder)
        return NULL;
    RTU_LOCK_INIT(&recorder->stream_lock);
    RTU_LOCK_INIT(&recorder->buffers_lock);
    rtu_rtb_begin(&recorder->stream, desc);

    /* The engine's driver sized the buffers, not the model. */
    rtu_profile_command profile = {.profile =
                                       desc->is_windows ? RTU_PROFILE_WINDOWS : RTU_PROFILE_XBOX,
                                   .sizes = RTU_SIZES_FOREIGN};
    record(recorder, &(rtu_command){.type = RTU_CMD_PROFILE, .profile = profile});
    return recorder;
}

const char *rtu_recorder_close(rtu_recorder *recorder)
{
    if (!recorder)
        return "the recorder was never created";
    rtu_rtb_end(&recorder->stream);
    const char *failure = recorder->stream.failure;

    rtu_rtb_free(&recorder->stream);
    free(recorder->buffers.entries);
    RTU_LOCK_DESTROY(&recorder->stream_lock);
    RTU_LOCK_DESTROY(&recorder->buffers_lock);
    free(recorder);
    return failure;
}

static XXH128_hash_t key_of_resource(const void *resource)
{
    return XXH3_128bits(&resource, sizeof resource);
}

/* 0 for a resource that is not among the buffers. */
static rtu_address address_of_resource(rtu_recorder *recorder, const void *resource)
{
    RTU_LOCK(&recorder->buffers_lock);
    rtu_address address = rtu_key_table_get(&recorder->buffers, key_of_resource(resource));
    RTU_UNLOCK(&recorder->buffers_lock);
    return address;
}

static void set_address(rtu_recorder *recorder, const void *resource, rtu_address address)
{
    RTU_LOCK(&recorder->buffers_lock);
    bool is_set = rtu_key_table_set(&recorder->buffers, key_of_resource(resource), address);
    RTU_UNLOCK(&recorder->buffers_lock);
    if (!is_set)
        end_recording(recorder, RTU_RECORDER_NO_MEMORY);
}

void rtu_recorder_add_buffer(rtu_recorder *recorder, const rtu_recorder_buffer *buffer)
{
    if (!recorder)
        return;
    if (!buffer->resource || buffer->address == 0) {
        end_recording(recorder, "a buffer was added without its resource or its GPU address");
        return;
    }

    rtu_buffer_command desc = {.size_bytes = buffer->size_bytes,
                               .state = buffer->state,
                               .heap = buffer->heap_type,
                               .flags = buffer->flags,
                               .has_flags = true,
                               .at = buffer->address};
    record(recorder, &(rtu_command){.type = RTU_CMD_BUFFER, .name = buffer->name, .buffer = desc});
    set_address(recorder, buffer->resource, buffer->address);
}

void rtu_recorder_remove_buffer(rtu_recorder *recorder, const void *resource)
{
    rtu_address address = recorder ? address_of_resource(recorder, resource) : 0;
    if (address == 0)
        return;
    set_address(recorder, resource, 0);
    record(recorder, &(rtu_command){.type = RTU_CMD_FREE, .free = {address}});
}

void rtu_recorder_release_structure(rtu_recorder *recorder, uint64_t address)
{
    record(recorder, &(rtu_command){.type = RTU_CMD_RELEASE, .release = {address}});
}

void rtu_recorder_write(rtu_recorder *recorder, uint64_t address, const void *data,
                        size_t size_bytes)
{
    record(recorder, &(rtu_command){.type = RTU_CMD_WRITE, .write = {address, data, size_bytes}});
}

rtu_recorder_list *rtu_recorder_list_create(rtu_recorder *recorder)
{
    if (!recorder)
        return NULL;
    rtu_recorder_list *list = calloc(1, sizeof *list);
    if (list)
        list->recorder = recorder;
    else
        end_recording(recorder, RTU_RECORDER_NO_MEMORY);
    return list;
}

void rtu_recorder_list_destroy(rtu_recorder_list *list)
{
    if (list)
        free(list->packets.bytes);
    free(list);
}

void rtu_recorder_list_reset(rtu_recorder_list *list)
{
    if (list)
        rtu_encoder_reset(&list->packets);
}

static void add_to_list(rtu_recorder_list *list, const rtu_command *command)
{
    if (list)
        rtu_encode_command(&list->packets, command, NULL);
}

void rtu_recorder_build(
    rtu_recorder_list *list, const struct D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc,
    uint32_t postbuild_count,
    const struct D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC *postbuilds,
    const char *name)
{
    rtu_command command = {.type = RTU_CMD_BUILD, .name = name};
    memcpy(&command.build.desc, desc, sizeof command.build.desc);
    command.build.postbuild_count = postbuild_count;
    command.build.postbuilds = (const rtu_postbuild_desc *)postbuilds;
    add_to_list(list, &command);
}

void rtu_recorder_copy(rtu_recorder_list *list, uint64_t dest, uint64_t source, uint32_t mode,
                       const char *name)
{
    add_to_list(list,
                &(rtu_command){.type = RTU_CMD_COPY, .name = name, .copy = {dest, source, mode}});
}

void rtu_recorder_emit(
    rtu_recorder_list *list,
    const struct D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC *desc,
    uint32_t source_count, const uint64_t *sources, const char *name)
{
    rtu_emit_command emit = {.source_count = source_count, .sources = sources};
    memcpy(&emit.desc, desc, sizeof emit.desc);
    add_to_list(list, &(rtu_command){.type = RTU_CMD_EMIT, .name = name, .emit = emit});
}

void rtu_recorder_copy_buffer(rtu_recorder_list *list, const void *dest, uint64_t dest_offset,
                              const void *source, uint64_t source_offset, uint64_t size_bytes,
                              const char *name)
{
    if (!list)
        return;
    rtu_address to = address_of_resource(list->recorder, dest);
    rtu_address from = address_of_resource(list->recorder, source);
    rtu_copy_buffer_command copy = {to + dest_offset, from + source_offset, size_bytes};
    if (to != 0 && from != 0)
        add_to_list(list,
                    &(rtu_command){.type = RTU_CMD_COPY_BUFFER, .name = name, .copy_buffer = copy});
}

void rtu_recorder_dispatch_rays(rtu_recorder_list *list, uint64_t tlas,
                                const struct D3D12_DISPATCH_RAYS_DESC *desc, const char *name)
{
    dispatch_desc size;
    memcpy(&size, desc, sizeof size);
    rtu_dispatch_rays_command rays = {.tlas = tlas,
                                      .pattern = RTU_PATTERN_PRIMARY,
                                      .mask = 0xff,
                                      .width = size.width,
                                      .height = size.height,
                                      .depth = size.depth};
    add_to_list(list,
                &(rtu_command){.type = RTU_CMD_DISPATCH_RAYS, .name = name, .dispatch_rays = rays});
}

void rtu_recorder_shader(rtu_recorder_list *list, const rtu_recorder_work *work, const char *name)
{
    rtu_shader_command shader = {.read_count = work->read_count,
                                 .reads = work->reads,
                                 .write_count = work->write_count,
                                 .writes = work->writes,
                                 .time_us = work->time_us,
                                 .dram_bytes = work->dram_bytes};
    add_to_list(list, &(rtu_command){.type = RTU_CMD_SHADER, .name = name, .shader = shader});
}

static rtu_address resolve_for_barrier(void *list, void *resource)
{
    return address_of_resource(((rtu_recorder_list *)list)->recorder, resource);
}

static void add_barrier(void *list, const rtu_command *command)
{
    add_to_list(list, command);
}

void rtu_recorder_resource_barriers(rtu_recorder_list *list, uint32_t count,
                                    const struct D3D12_RESOURCE_BARRIER *barriers)
{
    rtu_barrier_sink sink = {&(rtu_resolver){resolve_for_barrier, list}, add_barrier, list};
    if (list)
        rtu_sink_resource_barriers(&sink, count, (const rtu_resource_barrier *)barriers);
}

void rtu_recorder_barrier_groups(rtu_recorder_list *list, uint32_t count,
                                 const struct D3D12_BARRIER_GROUP *groups)
{
    rtu_barrier_sink sink = {&(rtu_resolver){resolve_for_barrier, list}, add_barrier, list};
    if (list)
        rtu_sink_barrier_groups(&sink, count, (const rtu_barrier_group *)groups);
}

void rtu_recorder_begin_marker(rtu_recorder_list *list, const char *text)
{
    add_to_list(list, &(rtu_command){.type = RTU_CMD_MARKER, .marker = {text}});
}

void rtu_recorder_end_marker(rtu_recorder_list *list)
{
    add_to_list(list, &(rtu_command){.type = RTU_CMD_END_MARKER});
}

static void start_list_on(rtu_rtb_stream *stream, const rtu_recorder_queue *queue)
{
    rtu_command command = {.type = RTU_CMD_LIST};
    if (queue)
        command.list = (rtu_list_command){queue->type, queue->name};
    rtu_rtb_add(stream, &command);
}

void rtu_recorder_submit(rtu_recorder *recorder, const rtu_recorder_queue *queue,
                         uint32_t list_count, rtu_recorder_list *const *lists)
{
    if (!recorder || list_count == 0)
        return;

    RTU_LOCK(&recorder->stream_lock);
    for (uint32_t i = 0; i < list_count; i++) {
        start_list_on(&recorder->stream, queue);
        if (lists[i])
            rtu_rtb_add_encoded(&recorder->stream, &lists[i]->packets);
    }
    rtu_rtb_add(&recorder->stream, &(rtu_command){.type = RTU_CMD_SUBMIT});
    RTU_UNLOCK(&recorder->stream_lock);
}

static void record_on_queue(rtu_recorder *recorder, const rtu_recorder_queue *queue,
                            const rtu_command *command)
{
    if (!recorder)
        return;
    RTU_LOCK(&recorder->stream_lock);
    start_list_on(&recorder->stream, queue);
    rtu_rtb_add(&recorder->stream, command);
    RTU_UNLOCK(&recorder->stream_lock);
}

void rtu_recorder_signal(rtu_recorder *recorder, const rtu_recorder_queue *queue, const char *fence,
                         uint64_t value)
{
    record_on_queue(recorder, queue,
                    &(rtu_command){.type = RTU_CMD_SIGNAL, .fence = {fence, value}});
}

void rtu_recorder_wait(rtu_recorder *recorder, const rtu_recorder_queue *queue, const char *fence,
                       uint64_t value)
{
    record_on_queue(recorder, queue, &(rtu_command){.type = RTU_CMD_WAIT, .fence = {fence, value}});
}

void rtu_recorder_host_wait(rtu_recorder *recorder, const char *fence, uint64_t value)
{
    record(recorder, &(rtu_command){.type = RTU_CMD_HOST_WAIT, .fence = {fence, value}});
}

void rtu_recorder_end_frame(rtu_recorder *recorder)
{
    record(recorder, &(rtu_command){.type = RTU_CMD_FRAME});
}
