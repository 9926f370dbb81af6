#include "support/samples.h"

#include <math.h>

#include "rtusim/support.h"

const test_sample test_samples[] = {
    {"no triangles", TEST_TRIANGLES, 0, 0, TEST_ALL_ACTIVE},
    {"one pair", TEST_TRIANGLES, 1, RTU_BUILD_ALLOW_COMPACTION, TEST_ALL_ACTIVE},
    {"inactive triangles", TEST_TRIANGLES, 2, 0, TEST_NONE_ACTIVE},
    {"single triangles", TEST_TRIANGLES, 9, RTU_BUILD_PREFER_FAST_BUILD, TEST_ALL_ACTIVE},
    {"pairs by PLOC", TEST_TRIANGLES, 12, RTU_BUILD_PREFER_FAST_TRACE, TEST_SOME_INACTIVE},
    {"compactable pairs", TEST_TRIANGLES, 40, RTU_BUILD_ALLOW_COMPACTION, TEST_SOME_INACTIVE},
    {"fp16 boxes", TEST_TRIANGLES, 30, RTU_BUILD_MINIMIZE_MEMORY, TEST_SOME_INACTIVE},
    {"one AABB", TEST_AABBS, 1, 0, TEST_ALL_ACTIVE},
    {"AABBs", TEST_AABBS, 1100, RTU_BUILD_ALLOW_COMPACTION, TEST_SOME_INACTIVE},
    {"no instances", TEST_INSTANCES, 0, 0, TEST_ALL_ACTIVE},
    {"null instances", TEST_INSTANCES, 3, 0, TEST_NONE_ACTIVE},
    {"instances", TEST_INSTANCES, 1100, RTU_BUILD_ALLOW_COMPACTION, TEST_SOME_INACTIVE},
    {"instances in fp16 boxes", TEST_INSTANCES, 61, RTU_BUILD_MINIMIZE_MEMORY, TEST_ALL_ACTIVE},
};
const size_t test_sample_count = RTU_COUNT_OF(test_samples);

/* From 0 to 1, and the same on every host. */
static float noise(uint32_t item, uint32_t component, uint32_t pose)
{
    uint32_t bits = (item * 16 + component + 1) * 0x9e3779b1U + pose * 0x85ebca6bU;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return (float)((bits ^ bits >> 12) >> 16) / 65536;
}

rtu_geometry_source test_sample_grid(test_rig *rig, uint32_t side, uint32_t pose)
{
    uint32_t row = side + 1;
    float *vertices = (float *)test_span(rig, NULL, 3 * sizeof(float) * row * row).bytes;
    uint32_t *indices = (uint32_t *)test_span(rig, NULL, 6 * sizeof(uint32_t) * side * side).bytes;

    for (uint32_t i = 0; i < row * row; i++) {
        uint32_t place[3] = {i % row, 0, i / row};
        for (uint32_t axis = 0; axis < 3; axis++)
            vertices[3 * i + axis] = (float)place[axis] + noise(i, axis, pose) * (float)(1 + pose);
    }
    for (uint32_t cell = 0; cell < side * side; cell++) {
        uint32_t corner = cell / side * row + cell % side;
        uint32_t halves[2][3] = {{corner, corner + row, corner + 1},
                                 {corner + 1, corner + row, corner + row + 1}};
        /* Starting at different corners makes pairing use every rotation. */
        for (uint32_t k = 0; k < 6; k++)
            indices[6 * cell + k] = halves[k / 3][(k + (k < 3 ? cell : cell / 3)) % 3];
    }
    return test_triangles(rig, vertices, row * row, indices, 6 * side * side);
}

static rtu_geometry_source sample_aabbs(test_rig *rig, uint32_t count, uint32_t pose)
{
    rtu_aabb *boxes = (rtu_aabb *)test_span(rig, NULL, count * sizeof *boxes).bytes;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = noise(i, axis, 0) * 100 - 50 + noise(i, 3 + axis, pose);
            boxes[i].max[axis] = boxes[i].min[axis] + noise(i, 6 + axis, pose) * 3;
        }
    }
    return test_aabbs(rig, boxes, count);
}

rtu_instance_desc *test_sample_instances(test_rig *rig, rtu_address blas, uint32_t count,
                                         uint32_t pose, bool gaps)
{
    rtu_instance_desc *descs =
        (rtu_instance_desc *)test_span(rig, NULL, count * sizeof *descs).bytes;
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = (rtu_instance_desc){.id_and_mask = (i + pose) | 0xffU << 24,
                                       .hit_group_and_flags = 2 * i | (i & 3) << 24,
                                       .blas = gaps && i % 7 == 3 ? 0 : blas};
        for (uint32_t row = 0; row < 3; row++) {
            for (uint32_t column = 0; column < 3; column++)
                descs[i].transform[row][column] = noise(i, 4 * row + column, pose) - 0.5F;
            descs[i].transform[row][row] += 2;
            descs[i].transform[row][3] = noise(i, 4 * row + 3, 0) * 400 - 200 + (float)pose;
        }
    }
    return descs;
}

/* Makes the first coordinate of every step-th vertex or AABB a NaN. */
static void switch_off(const rtu_geometry_source *source, uint64_t step)
{
    uint64_t floats = source->desc.type == RTU_GEOMETRY_AABBS ? 6 : 3;
    for (uint64_t i = 0; i < source->data.size_bytes / sizeof(float); i += step * floats)
        ((float *)source->data.bytes)[i] = NAN;
}

static rtu_job *sample_tlas(test_rig *rig, const test_sample *sample, uint32_t flags, uint32_t pose)
{
    rtu_geometry_source grid = test_sample_grid(rig, 2, pose);
    rtu_address blas = test_run(rig, test_blas_job(rig, &grid, 1, 0))->dest_address;
    const rtu_instance_desc *instances =
        test_sample_instances(rig, sample->activity == TEST_NONE_ACTIVE ? 0 : blas, sample->size,
                              pose, sample->activity == TEST_SOME_INACTIVE);
    return test_tlas_job(rig, instances, sample->size, flags);
}

rtu_job *test_sample_job(test_rig *rig, const test_sample *sample, uint32_t more_flags,
                         uint32_t pose)
{
    uint32_t flags = sample->flags | more_flags;
    if (sample->kind == TEST_INSTANCES)
        return sample_tlas(rig, sample, flags, pose);

    uint32_t sizes[] = {sample->size, 0, 3};
    uint32_t count = sample->activity == TEST_SOME_INACTIVE ? RTU_COUNT_OF(sizes) : 1;
    rtu_geometry_source geometries[RTU_COUNT_OF(sizes)];
    for (uint32_t i = 0; i < count; i++) {
        geometries[i] = sample->kind == TEST_AABBS ? sample_aabbs(rig, sizes[i], pose + i)
                                                   : test_sample_grid(rig, sizes[i], pose + i);
        geometries[i].desc.flags = (i + 1) % 4;
    }
    if (sample->activity != TEST_ALL_ACTIVE)
        switch_off(&geometries[0], sample->activity == TEST_NONE_ACTIVE ? 1 : 17);
    return test_blas_job(rig, geometries, count, flags);
}
