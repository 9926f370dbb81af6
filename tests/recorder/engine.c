/*
 * A small engine that records itself: `recorder_engine FILE.rtb`.
 *
 * It takes nothing but the assembled recorder and Microsoft's d3d12.h, as a real one would. Threads
 * create buffers and record a list each at the same time. There is no GPU, so a resource is only an
 * address.
 */
#include <pthread.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <wsl/winadapter.h>
#endif

#include <directx/d3d12.h>

#include "rtusim_recorder.h"

enum {
    WORKERS = 4,
    BUILDS_EACH = 50,
    SLOT_BYTES = 256, /* Another driver's size, and too small for the model's structures. */
    BUFFER_BYTES = 64 << 10
};

typedef struct {
    D3D12_GPU_VIRTUAL_ADDRESS address;
} resource;

typedef struct {
    rtu_recorder *recorder;
    unsigned index;
    resource upload, vertices, structures, scratch;
    rtu_recorder_list *list;
} worker;

static ID3D12Resource *handle_of(resource *buffer)
{
    return (ID3D12Resource *)buffer;
}

static void create_buffer(rtu_recorder *recorder, resource *buffer, unsigned number,
                          D3D12_HEAP_TYPE heap, D3D12_RESOURCE_STATES state)
{
    buffer->address = 0x10000000 + (UINT64)number * BUFFER_BYTES;
    char name[32];
    snprintf(name, sizeof name, "buffer%u", number);
    rtu_recorder_buffer desc = {.resource = buffer,
                                .name = name,
                                .address = buffer->address,
                                .size_bytes = BUFFER_BYTES,
                                .heap_type = heap,
                                .state = state};
    if (heap == D3D12_HEAP_TYPE_DEFAULT)
        desc.flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    rtu_recorder_add_buffer(recorder, &desc);
}

/* Worker w's square lies at z = w. */
static void upload_square(worker *self)
{
    const float z = (float)self->index;
    const float square[6][3] = {{0, 0, z}, {1, 0, z}, {0, 1, z}, {1, 0, z}, {1, 1, z}, {0, 1, z}};
    rtu_recorder_write(self->recorder, self->upload.address, square, sizeof square);
    rtu_recorder_copy_buffer(self->list, &self->vertices, 0, &self->upload, 0, sizeof square, NULL);

    resource texture;
    const D3D12_RESOURCE_BARRIER barriers[] = {
        {.Transition = {handle_of(&texture), 0, D3D12_RESOURCE_STATE_RENDER_TARGET,
                        D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE}},
        {.Transition = {handle_of(&self->vertices), 0, D3D12_RESOURCE_STATE_COPY_DEST,
                        D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE}}};
    rtu_recorder_resource_barriers(self->list, 2, barriers);
}

static void *record_builds(void *context)
{
    worker *self = context;
    unsigned first = 4 * self->index;
    create_buffer(self->recorder, &self->upload, first, D3D12_HEAP_TYPE_UPLOAD,
                  D3D12_RESOURCE_STATE_GENERIC_READ);
    create_buffer(self->recorder, &self->vertices, first + 1, D3D12_HEAP_TYPE_DEFAULT,
                  D3D12_RESOURCE_STATE_COPY_DEST);
    create_buffer(self->recorder, &self->structures, first + 2, D3D12_HEAP_TYPE_DEFAULT,
                  D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE);
    create_buffer(self->recorder, &self->scratch, first + 3, D3D12_HEAP_TYPE_DEFAULT,
                  D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    self->list = rtu_recorder_list_create(self->recorder);
    upload_square(self);

    const D3D12_RAYTRACING_GEOMETRY_DESC geometry = {
        .Triangles = {.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT,
                      .VertexCount = 6,
                      .VertexBuffer = {self->vertices.address, 12}}};
    for (unsigned i = 0; i < BUILDS_EACH; i++) {
        char name[32];
        snprintf(name, sizeof name, "square %u.%u", self->index, i);
        const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
            .DestAccelerationStructureData = self->structures.address + (UINT64)i * SLOT_BYTES,
            .Inputs = {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
                       .NumDescs = 1,
                       .pGeometryDescs = &geometry},
            .ScratchAccelerationStructureData = self->scratch.address + (UINT64)i * SLOT_BYTES};
        rtu_recorder_build(self->list, &desc, 0, NULL, name);
    }
    return NULL;
}

/* Worker w's last square is moved to x = 10 w. */
static void record_scene(rtu_recorder *recorder, worker *workers, rtu_recorder_list *list)
{
    worker *host = &workers[0];
    D3D12_RAYTRACING_INSTANCE_DESC instances[WORKERS];
    for (unsigned w = 0; w < WORKERS; w++)
        instances[w] = (D3D12_RAYTRACING_INSTANCE_DESC){
            .Transform = {{1, 0, 0, 10.0F * (float)w}, {0, 1, 0, 0}, {0, 0, 1, 0}},
            .InstanceMask = 0xff,
            .AccelerationStructure =
                workers[w].structures.address + (UINT64)(BUILDS_EACH - 1) * SLOT_BYTES};
    rtu_recorder_write(recorder, host->upload.address + BUFFER_BYTES / 2, instances,
                       sizeof instances);

    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
        .DestAccelerationStructureData = host->structures.address + BUFFER_BYTES / 2,
        .Inputs = {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL,
                   .NumDescs = WORKERS,
                   .InstanceDescs = host->upload.address + BUFFER_BYTES / 2},
        .ScratchAccelerationStructureData = host->scratch.address};
    const D3D12_GLOBAL_BARRIER built = {
        D3D12_BARRIER_SYNC_BUILD_RAYTRACING_ACCELERATION_STRUCTURE, D3D12_BARRIER_SYNC_ALL,
        D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_WRITE,
        D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_READ};
    const D3D12_BARRIER_GROUP group = {D3D12_BARRIER_TYPE_GLOBAL, 1, .pGlobalBarriers = &built};
    const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC size = {
        host->scratch.address + BUFFER_BYTES / 2,
        D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_CURRENT_SIZE};

    rtu_recorder_begin_marker(list, "scene");
    rtu_recorder_build(list, &desc, 0, NULL, "TLAS");
    rtu_recorder_barrier_groups(list, 1, &group);
    rtu_recorder_emit(list, &size, 1, &instances[0].AccelerationStructure, "size");
    rtu_recorder_copy(list, workers[1].structures.address + BUFFER_BYTES / 2,
                      instances[0].AccelerationStructure,
                      D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_CLONE, "clone");
    rtu_recorder_dispatch_rays(list, desc.DestAccelerationStructureData,
                               &(D3D12_DISPATCH_RAYS_DESC){.Width = 16, .Height = 8, .Depth = 2},
                               "rays");
    rtu_recorder_shader(list, &(rtu_recorder_work){.time_us = 5}, "lighting");
    rtu_recorder_end_marker(list);
}

static void record_frame(rtu_recorder *recorder)
{
    worker workers[WORKERS];
    pthread_t threads[WORKERS];
    rtu_recorder_list *lists[WORKERS];
    for (unsigned w = 0; w < WORKERS; w++) {
        workers[w] = (worker){.recorder = recorder, .index = w};
        pthread_create(&threads[w], NULL, record_builds, &workers[w]);
    }
    for (unsigned w = 0; w < WORKERS; w++) {
        pthread_join(threads[w], NULL);
        lists[w] = workers[w].list;
    }

    const rtu_recorder_queue compute = {D3D12_COMMAND_LIST_TYPE_COMPUTE, "async"};
    rtu_recorder_submit(recorder, &compute, WORKERS, lists);
    rtu_recorder_signal(recorder, &compute, "built", 1);

    rtu_recorder_list_reset(lists[0]);
    record_scene(recorder, workers, lists[0]);
    rtu_recorder_wait(recorder, NULL, "built", 1);
    rtu_recorder_submit(recorder, NULL, 1, lists);
    rtu_recorder_signal(recorder, NULL, "frame", 1);
    rtu_recorder_host_wait(recorder, "frame", 1);

    for (unsigned w = 0; w < WORKERS; w++) {
        rtu_recorder_release_structure(recorder, workers[w].structures.address);
        rtu_recorder_remove_buffer(recorder, &workers[w].scratch);
        rtu_recorder_list_destroy(lists[w]);
    }
    rtu_recorder_end_frame(recorder);
}

static bool write_to_file(void *file, const void *data, size_t size_bytes)
{
    return fwrite(data, 1, size_bytes, file) == size_bytes;
}

int main(int count, char **arguments)
{
    FILE *file = count == 2 ? fopen(arguments[1], "wb") : NULL;
    if (!file)
        return 2;

    rtu_recorder *recorder =
        rtu_recorder_create(&(rtu_recorder_desc){.context = file, .write = write_to_file});
    record_frame(recorder);
    const char *failure = rtu_recorder_close(recorder);
    if (failure)
        fprintf(stderr, "%s\n", failure);
    return fclose(file) != 0 || failure != NULL;
}
