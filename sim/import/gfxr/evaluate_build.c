/* Turns a recorded build into records: writes of what it reads, and then the build. */
#include "import/gfxr/structures.h"
#include "import/gfxr/work.h"
#include "import/vertex_format.h"

/* Opacity micromaps add instance flags above DXR 1.1's, and the model has no use for them. */
#define MICROMAP_INSTANCE_FLAGS 0x30000000U

enum {
    TRANSFORM_BYTES = 48,
    MAX_INSTANCES = 1 << 24,
    DESC_BYTES = sizeof(rtu_instance_desc)
};

typedef struct {
    gfxr_capture *capture;
    uint64_t unknown_bytes;
    uint64_t last_reference; /* Neighbouring instances often share a BLAS. */
    rtu_address last_blas;
} input_reader;

static void deliver(input_reader *reader, rtu_address *address, uint64_t size_bytes)
{
    gfxr_spot spot = rtu_gfxr_locate(reader->capture, rtu_gfxr_at(*address));
    *address = rtu_gfxr_device_address(reader->capture, spot);
    reader->unknown_bytes += rtu_gfxr_deliver(reader->capture, spot, size_bytes);
}

static uint64_t strided_bytes(rtu_strided_address data, uint64_t count, uint64_t element_bytes)
{
    count = rtu_gfxr_least(count, UINT32_MAX);
    return count == 0 ? 0 : (count - 1) * (uint32_t)data.stride_bytes + element_bytes;
}

/* Vulkan only asks for a bound on the indices, and programs give one past their buffer's end. */
static void limit_vertices(const gfxr_capture *capture, rtu_triangles_desc *desc)
{
    uint64_t room = rtu_gfxr_room(rtu_gfxr_locate(capture, rtu_gfxr_at(desc->vertices.address)));
    uint64_t vertex_bytes = rtu_vertex_bytes(desc->vertex_format);
    if (desc->index_count > 0 && desc->vertices.stride_bytes > 0 && room >= vertex_bytes)
        desc->vertex_count = (uint32_t)rtu_gfxr_least(
            desc->vertex_count, (room - vertex_bytes) / desc->vertices.stride_bytes + 1);
}

static void deliver_geometry(input_reader *reader, rtu_geometry_desc *geometry)
{
    if (geometry->type == RTU_GEOMETRY_AABBS) {
        rtu_aabbs_desc *desc = &geometry->aabbs;
        deliver(reader, &desc->boxes.address,
                strided_bytes(desc->boxes, desc->count, sizeof(rtu_aabb)));
        return;
    }

    rtu_triangles_desc *desc = &geometry->triangles;
    if (reader->capture->is_vulkan)
        limit_vertices(reader->capture, desc);
    uint64_t index_bytes = rtu_gfxr_index_bytes(desc->index_format);
    deliver(reader, &desc->transform, TRANSFORM_BYTES);
    deliver(reader, &desc->indices, desc->index_count * index_bytes);
    deliver(
        reader, &desc->vertices.address,
        strided_bytes(desc->vertices, desc->vertex_count, rtu_vertex_bytes(desc->vertex_format)));
}

/* A stale instance may name a BLAS that is long gone, which is no fault of the program. */
static rtu_address translate_reference(input_reader *reader, uint64_t reference, bool is_stale)
{
    if (reference == reader->last_reference)
        return reader->last_blas;
    gfxr_spot spot = rtu_gfxr_locate_reference(reader->capture, reference);
    reader->last_reference = reference;
    reader->last_blas =
        is_stale && !rtu_gfxr_written_at(spot) ? 0 : rtu_gfxr_read_structure(reader->capture, spot);
    return reader->last_blas;
}

/* A range that leaves its buffer is not delivered: the device refuses it. */
static rtu_address deliver_instances(input_reader *reader, uint64_t address, uint64_t count)
{
    gfxr_capture *capture = reader->capture;
    gfxr_spot spot = rtu_gfxr_locate(capture, rtu_gfxr_at(address));
    rtu_address translated = rtu_gfxr_device_address(capture, spot);
    if (count == 0 || count * DESC_BYTES > rtu_gfxr_room(spot))
        return translated;
    rtu_instance_desc *descs = (void *)rtu_gfxr_stage(capture, count * DESC_BYTES);
    if (!descs)
        return 0;

    uint64_t unknown_bytes = rtu_gfxr_fetch(capture, spot, descs, count * DESC_BYTES);
    reader->unknown_bytes += unknown_bytes;
    for (uint64_t i = 0; i < count; i++) {
        descs[i].blas = translate_reference(reader, descs[i].blas, unknown_bytes > 0);
        descs[i].hit_group_and_flags &= ~MICROMAP_INSTANCE_FLAGS;
    }
    rtu_gfxr_send_write(capture, translated, descs, count * DESC_BYTES);
    return translated;
}

static void deliver_pointed(input_reader *reader, uint64_t *pointers, uint32_t count)
{
    for (uint32_t first = 0, run; first < count; first += run) {
        uint64_t start = pointers[first];
        uint64_t most =
            rtu_gfxr_room(rtu_gfxr_locate(reader->capture, rtu_gfxr_at(start))) / DESC_BYTES;
        run = 1;
        while (run < most && first + run < count &&
               pointers[first + run] == start + (uint64_t)run * DESC_BYTES)
            run++;

        rtu_address translated = deliver_instances(reader, start, run);
        for (uint32_t i = 0; i < run; i++)
            pointers[first + i] = translated + (uint64_t)i * DESC_BYTES;
    }
}

/* Pointers that are unknown lead nowhere, so the instances are then taken as inactive. */
static void deliver_table(input_reader *reader, rtu_build_inputs *inputs, uint64_t *stand_in)
{
    gfxr_capture *capture = reader->capture;
    gfxr_spot spot = rtu_gfxr_locate(capture, rtu_gfxr_at(inputs->instances));
    inputs->instances = rtu_gfxr_device_address(capture, spot);
    uint64_t size_bytes = inputs->count * sizeof(uint64_t);
    if (size_bytes == 0 || size_bytes > rtu_gfxr_room(spot))
        return;
    uint64_t *pointers = rtu_gfxr_allocate(capture, inputs->count, sizeof *pointers);
    if (!pointers)
        return;

    reader->unknown_bytes = rtu_gfxr_fetch(capture, spot, pointers, size_bytes);
    bool is_stale = reader->unknown_bytes > 0;
    for (uint32_t i = 0; is_stale && i < inputs->count; i++) {
        if (rtu_gfxr_room(rtu_gfxr_locate(capture, rtu_gfxr_at(pointers[i]))) >= DESC_BYTES)
            continue;
        if (*stand_in == 0)
            *stand_in = rtu_gfxr_create_own_buffer(
                capture, "inactive_instance",
                (rtu_buffer_command){.size_bytes = DESC_BYTES, .heap = RTU_HEAP_UPLOAD});
        pointers[i] = *stand_in;
    }
    deliver_pointed(reader, pointers, inputs->count);
    rtu_gfxr_send_write(capture, inputs->instances, pointers, size_bytes);
    free(pointers);
}

static void send_build(gfxr_capture *capture, const gfxr_work *work, rtu_build_inputs inputs,
                       uint64_t unknown_bytes)
{
    rtu_postbuild_desc postbuilds[RTU_COUNT_OF(work->build.postbuilds)];
    for (uint32_t i = 0; i < work->build.postbuild_count; i++) {
        postbuilds[i] = work->build.postbuilds[i];
        postbuilds[i].dest = rtu_gfxr_translate(capture, rtu_gfxr_at(postbuilds[i].dest));
    }
    rtu_command command = {.type = RTU_CMD_BUILD,
                           .name = rtu_gfxr_structure_name(capture, work->dest),
                           .build = {.desc.inputs = inputs,
                                     .postbuild_count = work->build.postbuild_count,
                                     .postbuilds = postbuilds,
                                     .unknown_bytes = unknown_bytes}};
    rtu_build_desc *desc = &command.build.desc;
    desc->source = rtu_gfxr_read_structure(capture, rtu_gfxr_locate(capture, work->source));
    desc->scratch = rtu_gfxr_translate(capture, rtu_gfxr_at(work->build.scratch));
    desc->dest = rtu_gfxr_write_structure(capture, work->dest, inputs.type == RTU_TOP_LEVEL);
    capture->structure_commands++;
    rtu_gfxr_send(capture, &command);
}

static void evaluate_tlas(gfxr_capture *capture, const gfxr_work *work)
{
    input_reader reader = {.capture = capture};
    rtu_build_inputs inputs = work->build.inputs;
    uint64_t stand_in = 0;
    if (inputs.count <= MAX_INSTANCES && inputs.layout == RTU_LAYOUT_ARRAY)
        inputs.instances = deliver_instances(&reader, inputs.instances, inputs.count);
    else if (inputs.count <= MAX_INSTANCES)
        deliver_table(&reader, &inputs, &stand_in);
    send_build(capture, work, inputs, reader.unknown_bytes);
    rtu_gfxr_destroy(capture, stand_in);
}

static void evaluate_blas(gfxr_capture *capture, const gfxr_work *work)
{
    rtu_geometry_desc *geometries =
        rtu_gfxr_allocate(capture, work->item_count, sizeof *geometries);
    if (!geometries)
        return;
    input_reader reader = {.capture = capture};
    for (uint32_t i = 0; i < work->item_count; i++) {
        geometries[i] = ((const gfxr_geometry *)work->items)[i].desc;
        deliver_geometry(&reader, &geometries[i]);
    }

    rtu_build_inputs inputs = work->build.inputs;
    inputs.layout = RTU_LAYOUT_ARRAY;
    inputs.count = work->item_count;
    inputs.geometries = geometries;
    send_build(capture, work, inputs, reader.unknown_bytes);
    free(geometries);
}

void rtu_gfxr_evaluate_build(gfxr_capture *capture, const gfxr_work *work)
{
    if (work->build.inputs.type == RTU_TOP_LEVEL)
        evaluate_tlas(capture, work);
    else
        evaluate_blas(capture, work);
}
