/* Decode for tools: a header, the geometry descs of a BLAS, and an item for every primitive. */
#include "bvh/decode.h"

#include "bvh/leaf.h"
#include "bvh/leaf_lanes.h"
#include "bvh/operations.h"
#include "bvh/sizes.h"
#include "bvh/stream.h"

enum {
    VERTEX_BYTES = 3 * sizeof(float),
    PREFETCH_DISTANCE = 16
};

#define QUIET_NAN_BITS 0x7fc00000U

typedef struct {
    const rtu_job *job;
    rtu_structure_view source;
    uint64_t items_offset;
    uint32_t item_bytes;
} decoder;

static uint64_t items_offset(const rtu_descriptor *structure)
{
    return sizeof(rtu_visualization_header) + structure->geometry_count * sizeof(rtu_geometry_desc);
}

static uint32_t item_bytes(const rtu_descriptor *structure)
{
    if (structure->type == RTU_TOP_LEVEL)
        return sizeof(rtu_instance_desc);
    bool has_aabbs =
        structure->geometry_count > 0 && structure->geometries[0].desc.type == RTU_GEOMETRY_AABBS;
    return has_aabbs ? sizeof(rtu_aabb) : 3 * VERTEX_BYTES;
}

uint64_t rtu_decoded_bytes(const rtu_descriptor *structure)
{
    return items_offset(structure) + structure->info.primitives * item_bytes(structure);
}

static void write_desc(const decoder *decode, uint64_t index, uint8_t *dest)
{
    const rtu_geometry_desc *built = &decode->job->source.descriptor->geometries[index].desc;
    uint64_t count = rtu_geometry_primitives(built);
    rtu_address data = 0;
    if (count > 0) {
        data = decode->job->dest_address + decode->items_offset +
               (uint64_t)decode->source.geometries[index].first_primitive * decode->item_bytes;
    }

    rtu_geometry_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.type = built->type;
    desc.flags = built->flags;
    if (built->type == RTU_GEOMETRY_AABBS) {
        desc.aabbs.count = count;
        desc.aabbs.boxes = (rtu_strided_address){data, sizeof(rtu_aabb)};
    } else {
        desc.triangles.vertex_format = RTU_FORMAT_R32G32B32_FLOAT;
        desc.triangles.vertex_count = (uint32_t)(3 * count);
        desc.triangles.vertices = (rtu_strided_address){data, VERTEX_BYTES};
    }
    memcpy(dest, &desc, sizeof desc);
}

/* Thread 0 writes the header, and each further thread a geometry desc. */
static void decode_descs(void *context, const rtu_chunk *chunk)
{
    const decoder *decode = context;
    const rtu_header *header = decode->source.header;
    rtu_span dest = decode->job->dest;
    uint64_t first = chunk->first > 0 ? chunk->first - 1 : 0;
    uint64_t end = chunk->first + chunk->count - 1;
    rtu_extent written = {sizeof(rtu_visualization_header) + first * sizeof(rtu_geometry_desc),
                          sizeof(rtu_visualization_header) + end * sizeof(rtu_geometry_desc)};

    for (uint64_t i = first; i < end; i++)
        write_desc(decode, i, dest.bytes + written.begin + (i - first) * sizeof(rtu_geometry_desc));
    if (chunk->index == 0) {
        rtu_visualization_header start = {rtu_header_type(header), header->desc_count};
        memcpy(dest.bytes, &start, sizeof start);
        written.begin = 0;
    }
    if (!chunk->meter)
        return;

    uint64_t geometries =
        decode->source.nodes_physical + 4 * (uint64_t)header->geometries_offset_by_4;
    rtu_meter_run(chunk->meter, &rtu_path_decode_desc);
    rtu_meter_sweep(chunk->meter, RTU_LOAD, decode->job->source.bytes.physical,
                    sizeof(rtu_metadata));
    rtu_meter_sweep(chunk->meter, RTU_LOAD, decode->source.nodes_physical, RTU_HEADER_BYTES);
    if (header->primitives > 0) {
        rtu_meter_sweep(chunk->meter, RTU_LOAD, geometries + first * sizeof(rtu_geometry_node),
                        (end - first) * sizeof(rtu_geometry_node));
    }
    rtu_meter_sweep(chunk->meter, RTU_STORE, dest.physical + written.begin,
                    rtu_extent_bytes(written));
}

static void write_triangle(uint8_t *dest, const rtu_triangle_node *node, uint32_t slot)
{
    uint32_t rotation = rtu_slot_rotation(node, slot);
    for (uint32_t k = 0; k < 3; k++) {
        memcpy(dest + (k + rotation) % 3 * VERTEX_BYTES, node->vertices[rtu_slot_vertex(slot, k)],
               VERTEX_BYTES);
    }
}

static void write_instance(uint8_t *dest, const rtu_instance_node *node)
{
    rtu_instance_desc desc = {.id_and_mask = node->id_and_mask,
                              .hit_group_and_flags = node->hit_group_and_flags,
                              .blas = node->blas_address};
    memcpy(desc.transform, node->object_to_world, sizeof desc.transform);
    memcpy(dest, &desc, sizeof desc);
}

static void write_item(const decoder *decode, uint8_t *dest, uint32_t leaf)
{
    if (leaf == RTU_NO_NODE) {
        const uint32_t nan = QUIET_NAN_BITS;
        for (uint32_t offset = 0; offset < decode->item_bytes; offset += sizeof nan)
            memcpy(dest + offset, &nan, sizeof nan);
        return;
    }

    const void *node = rtu_node_at(&decode->source, leaf);
    if (rtu_pointer_type(leaf) == RTU_NODE_INSTANCE)
        write_instance(dest, node);
    else if (rtu_pointer_type(leaf) == RTU_NODE_PROCEDURAL)
        memcpy(dest, &((const rtu_procedural_node *)node)->box, sizeof(rtu_aabb));
    else
        write_triangle(dest, node, rtu_pointer_type(leaf));
}

static void decode_items(void *context, const rtu_chunk *chunk)
{
    const decoder *decode = context;
    const rtu_structure_view *source = &decode->source;
    const uint32_t *leaves = source->leaf_pointers + chunk->first;
    rtu_span items = rtu_span_from(decode->job->dest, decode->items_offset);

    for (uint32_t i = 0; i < chunk->count; i++) {
        if (i + PREFETCH_DISTANCE < chunk->count && leaves[i + PREFETCH_DISTANCE] != RTU_NO_NODE)
            __builtin_prefetch(rtu_node_at(source, leaves[i + PREFETCH_DISTANCE]));
        write_item(decode, items.bytes + (chunk->first + i) * decode->item_bytes, leaves[i]);
    }
    if (!chunk->meter)
        return;

    rtu_leaf_lanes lanes;
    rtu_meter_run(chunk->meter, &rtu_path_decode_primitive);
    rtu_load_leaf_pointers(source, chunk, &lanes);
    rtu_meter_gather(chunk->meter, RTU_LOAD,
                     rtu_node_fields(source, 0, rtu_leaf_bytes(rtu_header_type(source->header))),
                     rtu_lanes_at_leaves(&lanes));
    rtu_meter_stream(chunk->meter, RTU_STORE, items.physical, decode->item_bytes);
}

void rtu_run_decode(rtu_runner *runner)
{
    const rtu_job *job = runner->job;
    const rtu_descriptor *structure = job->source.descriptor;
    decoder decode = {job, rtu_structure_open(job->source.bytes), items_offset(structure),
                      item_bytes(structure)};

    rtu_kernel_shape shape = {.phase = RTU_PHASE_COPY,
                              .threads = 1 + (uint64_t)structure->geometry_count,
                              .waves_per_simd = (uint32_t)runner->config->copy_waves_per_simd};
    rtu_run_kernel(runner, shape, decode_descs, &decode);

    shape.launch = RTU_LAUNCH_DATAFLOW;
    shape.threads = structure->info.primitives;
    rtu_run_kernel(runner, shape, decode_items, &decode);

    for (uint32_t i = 0; i < structure->inactive_instance_count; i++) {
        const rtu_inactive_instance *inactive = &structure->inactive_instances[i];
        memcpy(job->dest.bytes + decode.items_offset + inactive->index * decode.item_bytes,
               &inactive->desc, sizeof inactive->desc);
    }
}
