/* The structures in a trimmed D3D12 capture's snapshot: each is a build from packed data, or a
 * copy. */
#include "import/gfxr/calls.h"

enum {
    OLDER_GEOMETRY_BYTES = 52,
    TRANSFORM_BYTES = 48
};

typedef struct {
    uint64_t thread;
    uint64_t dest;
    uint64_t copy_source; /* 0 for a build; the destination for a build and then a copy. */
    uint32_t copy_mode;
    uint32_t type;
    uint32_t flags;
    uint32_t instance_count;
    uint32_t description_size; /* In geometries, or for newer recorders in bytes. */
} snapshot_header;

static void read_older_geometry(gfxr_params *params, rtu_geometry_desc *desc)
{
    desc->type = rtu_gfxr_u32(params);
    desc->flags = rtu_gfxr_u32(params);
    rtu_aabbs_desc boxes = {.count = rtu_gfxr_u64(params)};
    boxes.boxes.stride_bytes = rtu_gfxr_u64(params);
    desc->triangles.transform = rtu_gfxr_u32(params);
    desc->triangles.index_format = rtu_gfxr_u32(params);
    desc->triangles.vertex_format = rtu_gfxr_u32(params);
    desc->triangles.index_count = rtu_gfxr_u32(params);
    desc->triangles.vertex_count = rtu_gfxr_u32(params);
    desc->triangles.vertices.stride_bytes = rtu_gfxr_u64(params);
    if (desc->type == RTU_GEOMETRY_AABBS)
        desc->aabbs = boxes;
}

static void read_older_inputs(gfxr_capture *capture, gfxr_params *params,
                              const snapshot_header *header, gfxr_work *work)
{
    work->build.inputs = (rtu_build_inputs){.type = header->type, .count = header->instance_count};
    gfxr_geometry *geometries =
        rtu_gfxr_allocate(capture, header->description_size, sizeof *geometries);
    work->items = geometries;
    work->item_count = geometries ? header->description_size : 0;
    for (uint32_t i = 0; i < work->item_count; i++)
        read_older_geometry(params, &geometries[i].desc);
}

typedef struct {
    uint64_t address;
    uint64_t used_bytes;
} packing;

static uint64_t take(packing *data, uint64_t alignment, uint64_t size_bytes)
{
    if (size_bytes == 0)
        return 0;
    uint64_t start = (data->used_bytes + alignment - 1) / alignment * alignment;
    data->used_bytes = start + size_bytes;
    return data->address + start;
}

/* The recorded addresses only tell which parts there are. */
static void place_geometry(packing *data, gfxr_geometry *geometry)
{
    if (geometry->desc.type == RTU_GEOMETRY_AABBS) {
        rtu_aabbs_desc *desc = &geometry->desc.aabbs;
        if (desc->boxes.stride_bytes < sizeof(rtu_aabb))
            desc->boxes.stride_bytes = sizeof(rtu_aabb);
        desc->boxes.address = take(data, 8, desc->count * desc->boxes.stride_bytes);
        return;
    }
    rtu_triangles_desc *desc = &geometry->desc.triangles;
    uint64_t index_bytes = rtu_gfxr_index_bytes(desc->index_format);
    desc->transform = take(data, 16, desc->transform ? TRANSFORM_BYTES : 0);
    desc->indices = take(data, index_bytes, desc->index_count * index_bytes);
    desc->vertices.address = take(data, 8, desc->vertex_count * desc->vertices.stride_bytes);
    take(data, 4, geometry->micromap_index_bytes);
}

static void place_inputs(gfxr_capture *capture, gfxr_work *work, uint64_t address,
                         uint64_t size_bytes)
{
    packing data = {.address = address};
    rtu_build_inputs *inputs = &work->build.inputs;
    inputs->layout = RTU_LAYOUT_ARRAY;
    if (inputs->type == RTU_TOP_LEVEL)
        inputs->instances = take(&data, 16, inputs->count * sizeof(rtu_instance_desc));
    for (uint32_t i = 0; i < work->item_count; i++)
        place_geometry(&data, (gfxr_geometry *)work->items + i);

    if (rtu_gfxr_is_sound(capture) && data.used_bytes != size_bytes)
        rtu_gfxr_check(capture, rtu_gfxr_file_fail(&capture->file,
                                                   "its structure needs %" PRIu64
                                                   " bytes of data, but it has %" PRIu64,
                                                   data.used_bytes, size_bytes));
}

static uint64_t create_input_buffer(gfxr_capture *capture, uint64_t size_bytes)
{
    gfxr_bytes data = {.origin = GFXR_FROM_FILE};
    if (!rtu_gfxr_check(capture, rtu_gfxr_file_rest(&capture->file, size_bytes, &data.payload)))
        return 0;
    uint64_t address = rtu_gfxr_create_own_buffer(
        capture, "snapshot_inputs",
        (rtu_buffer_command){.size_bytes = size_bytes, .heap = RTU_HEAP_UPLOAD});
    rtu_gfxr_write(capture, rtu_gfxr_locate(capture, rtu_gfxr_at(address)), size_bytes, data);
    return address;
}

/* The description is never compressed, even in a compressed block. */
static gfxr_params *load_description(gfxr_capture *capture, uint64_t size_bytes)
{
    gfxr_block *block = &capture->file.block;
    if (size_bytes > block->end - block->next) {
        rtu_gfxr_check(capture,
                       rtu_gfxr_file_fail(&capture->file, "it ends before its description does"));
        return NULL;
    }
    gfxr_payload payload = {block->number, block->next, size_bytes, size_bytes, false};
    block->next += size_bytes;
    return rtu_gfxr_load_params(capture, &payload);
}

/* False if the build is not supported, so that there is nothing to copy. */
static bool restore_build(gfxr_capture *capture, const snapshot_header *header, bool is_newer,
                          uint64_t data_bytes, uint64_t dest)
{
    gfxr_params *params = load_description(capture, (uint64_t)header->description_size *
                                                        (is_newer ? 1 : OLDER_GEOMETRY_BYTES));
    if (!params)
        return false;
    gfxr_work work = {.kind = GFXR_WORK_BUILD, .dest = rtu_gfxr_at(header->dest)};
    if (!is_newer)
        read_older_inputs(capture, params, header, &work);
    else if (rtu_gfxr_items(params, 1))
        rtu_gfxr_d3d12_read_inputs(capture, params, &work);

    uint64_t inputs = 0;
    if (work.kind == GFXR_WORK_BUILD) {
        inputs = create_input_buffer(capture, data_bytes);
        work.dest = rtu_gfxr_at(dest);
        work.build.inputs.flags = header->flags & (RTU_BUILD_PERFORM_UPDATE - 1);
        place_inputs(capture, &work, inputs, data_bytes);
    }
    rtu_gfxr_restore(capture, work);
    rtu_gfxr_destroy(capture, inputs);
    return work.kind == GFXR_WORK_BUILD;
}

static void restore_copy(gfxr_capture *capture, const snapshot_header *header, uint64_t source)
{
    rtu_gfxr_restore(capture, (gfxr_work){.kind = GFXR_WORK_COPY,
                                          .dest = rtu_gfxr_at(header->dest),
                                          .source = rtu_gfxr_at(source),
                                          .copy_mode = header->copy_mode});
}

void rtu_gfxr_d3d12_read_snapshot(gfxr_capture *capture, bool is_newer)
{
    snapshot_header header;
    uint64_t data_bytes = 0;
    size_t header_bytes = offsetof(snapshot_header, description_size) + sizeof(uint32_t);
    if (!rtu_gfxr_check(capture,
                        rtu_gfxr_file_take(&capture->file, &header, header_bytes) &&
                            rtu_gfxr_file_take(&capture->file, &data_bytes, sizeof data_bytes)))
        return;

    if (header.copy_source == 0) {
        restore_build(capture, &header, is_newer, data_bytes, header.dest);
    } else if (header.copy_source != header.dest) {
        restore_copy(capture, &header, header.copy_source);
    } else {
        uint64_t original = rtu_gfxr_create_own_buffer(
            capture, "snapshot_original",
            (rtu_buffer_command){.size_bytes = RTU_STRUCTURE_ALIGNMENT,
                                 .state = RTU_STATE_ACCELERATION_STRUCTURE});
        if (restore_build(capture, &header, is_newer, data_bytes, original))
            restore_copy(capture, &header, original);
        rtu_gfxr_destroy(capture, original);
    }
}
