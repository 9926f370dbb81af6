/* Decode for tools gives the input back, in DXR's visualization form. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "bvh/sizes.h"
#include "support/samples.h"

static void expect_items(const float *items, uint64_t floats, const test_primitive *primitives,
                         uint64_t count)
{
    bool all_match = true;
    for (uint64_t i = 0; i < count; i++) {
        for (uint64_t k = 0; k < floats; k++) {
            float value = items[i * floats + k];
            all_match &= primitives[i].is_active ? value == primitives[i].points[k / 3][k % 3]
                                                 : isnan(value) != 0;
        }
    }
    cr_expect(all_match);
}

static void expect_geometries(const rtu_job *decoded, const rtu_job *built,
                              const test_primitive *primitives)
{
    const rtu_geometry_desc *descs = (const rtu_geometry_desc *)(decoded->dest.bytes + 8);
    uint64_t offset = 8 + 56 * (uint64_t)built->count;

    for (uint32_t i = 0; i < built->count; i++) {
        const rtu_geometry_desc *given = &built->geometries[i].desc;
        uint64_t count = rtu_geometry_primitives(given);
        uint64_t floats = given->type == RTU_GEOMETRY_AABBS ? 6 : 9;
        rtu_address data = count > 0 ? decoded->dest_address + offset : 0;

        rtu_geometry_desc expected = {.type = given->type, .flags = given->flags, .triangles = {0}};
        if (given->type == RTU_GEOMETRY_AABBS) {
            expected.aabbs = (rtu_aabbs_desc){count, {data, 24}};
        } else {
            expected.triangles = (rtu_triangles_desc){.vertex_format = RTU_FORMAT_R32G32B32_FLOAT,
                                                      .vertex_count = (uint32_t)(3 * count),
                                                      .vertices = {data, 12}};
        }
        cr_expect_arr_eq((const uint8_t *)&descs[i], (const uint8_t *)&expected, sizeof expected);
        expect_items((const float *)(decoded->dest.bytes + offset), floats, primitives, count);
        primitives += count;
        offset += count * floats * sizeof(float);
    }
    cr_expect_eq(decoded->dest.size_bytes, offset);
}

static void expect_decoded(test_rig *rig, const rtu_job *structure, const rtu_job *built)
{
    const rtu_job *decoded = test_copy(rig, RTU_COPY_DECODE, structure);
    const uint32_t header[2] = {built->kind == RTU_OP_BUILD_BLAS, built->count};
    cr_expect_arr_eq(decoded->dest.bytes, header, sizeof header);
    cr_expect_eq(test_swept_bytes(decoded, RTU_STORE, decoded->dest), decoded->dest.size_bytes);
    if (built->kind == RTU_OP_BUILD_BLAS) {
        expect_geometries(decoded, built, test_contents_of(rig, built).primitives);
        return;
    }

    size_t desc_bytes = 64 * (size_t)built->count;
    cr_assert_eq(decoded->dest.size_bytes, 8 + desc_bytes);
    if (built->count > 0)
        cr_expect_arr_eq(decoded->dest.bytes + 8, built->instances[0].desc, desc_bytes);
}

Test(decode, gives_back_the_input_after_any_chain_of_copies)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    for (size_t i = 0; i < test_sample_count; i++) {
        const rtu_job *built = test_run(rig, test_sample_job(rig, &test_samples[i], 0, 0));
        expect_decoded(rig, built, built);

        const rtu_job *compact = test_copy(rig, RTU_COPY_COMPACT, built);
        const rtu_job *blob = test_copy(rig, RTU_COPY_SERIALIZE, compact);
        expect_decoded(rig, test_copy(rig, RTU_COPY_CLONE, test_deserialize(rig, blob->dest)),
                       built);
    }
    test_rig_destroy(rig);
}

Test(decode, keeps_the_order_of_more_geometries_than_one_chunk_holds)
{
    enum {
        COUNT = 1030
    };
    test_rig *rig = test_rig_create((test_rig_options){0});
    static rtu_geometry_source geometries[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        geometries[i] = test_sample_grid(rig, i % 3, i % 5);

    const rtu_job *built = test_run(rig, test_blas_job(rig, geometries, COUNT, 0));
    expect_decoded(rig, built, built);
    const rtu_job *empty = test_run(rig, test_blas_job(rig, NULL, 0, 0));
    expect_decoded(rig, empty, empty);
    test_rig_destroy(rig);
}

Test(decode, widens_the_format_and_bakes_the_transform_in)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const uint8_t vertices[] = {0, 0, 255, 0, 0, 255};
    const float matrix[12] = {2, 0, 0, 1, 0, 3, 0, 0, 0, 0, 1, 5};
    rtu_geometry_source geometry = {
        .desc.triangles = {.transform = 16,
                           .vertex_format = RTU_FORMAT_R8G8_UNORM,
                           .vertex_count = 3,
                           .vertices = {32, 2}},
        .data = test_span(rig, vertices, sizeof vertices),
        .transform = test_span(rig, matrix, sizeof matrix),
    };
    const rtu_job *decoded =
        test_copy(rig, RTU_COPY_DECODE, test_run(rig, test_blas_job(rig, &geometry, 1, 0)));

    const float expected[9] = {1, 0, 5, 3, 0, 5, 1, 3, 5};
    const rtu_geometry_desc *desc = (const rtu_geometry_desc *)(decoded->dest.bytes + 8);
    cr_expect_eq(desc->triangles.transform, 0);
    cr_expect_eq(desc->triangles.vertex_format, RTU_FORMAT_R32G32B32_FLOAT);
    cr_expect_arr_eq(decoded->dest.bytes + 64, (const uint8_t *)expected, sizeof expected);
    test_rig_destroy(rig);
}
