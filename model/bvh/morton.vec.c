/* Morton keys: a thread reads its leaf, writes a key, and clears an arrival flag. */
#include "bvh/morton.h"

#include "bvh/binary_tree.h"

static void key_chunk(void *context, const rtu_chunk *chunk)
{
    const rtu_build *build = context;
    const rtu_morton_grid grid = rtu_morton_grid_of(build->bounds);
    const float *restrict x = build->centres[0] + chunk->first;
    const float *restrict y = build->centres[1] + chunk->first;
    const float *restrict z = build->centres[2] + chunk->first;
    uint64_t *restrict keys = build->sorted + chunk->first;
    uint32_t first = (uint32_t)chunk->first;
    uint32_t count = chunk->count;

    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)rtu_morton_key(&grid, x[i], y[i], z[i]) << 32 | (first + i);

    rtu_meter *meter = chunk->meter;
    if (meter) {
        rtu_meter_run(meter, &rtu_path_morton_key);
        rtu_meter_stream(meter, RTU_LOAD, rtu_scratch_leaves(build), build->scratch.node_bytes);
        rtu_meter_stream(meter, RTU_STORE, build->scratch.work_area, sizeof(uint32_t));
        rtu_meter_stream(meter, RTU_STORE, build->scratch.arrival_flags, sizeof(uint32_t));
    }
}

void RTU_VEC(rtu_build_morton)(rtu_build *build)
{
    build->sorted = rtu_working_array(build->runner, build->input.primitives, sizeof(uint64_t));
    rtu_kernel_shape shape = {.phase = RTU_PHASE_MORTON,
                              .threads = build->input.primitives,
                              .group_threads = RTU_WIDE_GROUP_THREADS};
    rtu_run_kernel(build->runner, shape, key_chunk, build);
}
