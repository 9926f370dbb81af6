/* The reads that it takes to fetch scattered primitives from a build's inputs a second time. */
#include "bvh/fetch.h"
#include "bvh/vertex.h"

enum {
    TILE = 512
};

/* Where a primitive's data lies: one item, or a triangle's indices and then its three vertices. */
static uint32_t locate(const rtu_input *input, const rtu_primitive *primitive, uint64_t physical[4])
{
    if (input->kind == RTU_INSTANCES) {
        physical[0] = input->job->instances[primitive->index].desc_physical;
        return 1;
    }

    const rtu_geometry_source *source =
        &input->job->geometries[primitive->geometry_word & RTU_GEOMETRY_INDEX_MASK];
    if (input->kind == RTU_AABBS) {
        uint64_t stride_bytes = (uint32_t)source->desc.aabbs.boxes.stride_bytes;
        physical[0] = source->data.physical + primitive->index * stride_bytes;
        return 1;
    }

    const rtu_triangles_desc *desc = &source->desc.triangles;
    uint64_t stride_bytes = (uint32_t)desc->vertices.stride_bytes;
    uint64_t index_bytes = rtu_index_bytes(desc->index_format);
    uint32_t count = 0;
    if (index_bytes > 0)
        physical[count++] = source->indices.physical + 3 * index_bytes * primitive->index;
    for (uint32_t corner = 0; corner < 3; corner++)
        physical[count++] = source->data.physical + primitive->vertices[corner] * stride_bytes;
    return count;
}

/* An index triple, vertex or AABB counts as the one piece in which it starts. */
void rtu_meter_refetch(const rtu_input *input, rtu_meter *meter, const rtu_primitive *primitives,
                       rtu_lanes lanes)
{
    uint32_t item_bytes =
        input->kind == RTU_INSTANCES ? sizeof(rtu_instance_desc) : RTU_PIECE_BYTES;
    if (input->kind == RTU_TRIANGLES) {
        uint64_t wave_runs = rtu_div_up(lanes.count, RTU_WAVE_LANES);
        rtu_meter_run_some(meter, &rtu_path_fetch_indices, wave_runs, lanes.count, 1);
        rtu_meter_run_some(meter, &rtu_path_fetch_vertices, wave_runs, lanes.count, 1);
    }

    for (uint32_t first = 0; first < lanes.count; first += TILE) {
        uint32_t pieces[4 * TILE];
        uint32_t threads[4 * TILE];
        uint32_t count = 0;
        for (uint32_t i = first; i < rtu_min32(first + TILE, lanes.count); i++) {
            uint64_t physical[4];
            uint32_t reads = locate(input, &primitives[lanes.items[i]], physical);
            for (uint32_t read = 0; read < reads; read++) {
                pieces[count] = rtu_piece_of(physical[read]);
                threads[count++] = lanes.threads[i];
            }
        }
        rtu_meter_gather(meter, RTU_LOAD, rtu_pieces(item_bytes),
                         (rtu_lanes){count, pieces, threads, 0});
    }
}
