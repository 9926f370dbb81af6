/* Every vertex and index format, strides and transforms, against values worked out by hand. */
#include <math.h>
#include <string.h>

#include "builds.h"

typedef struct {
    uint32_t format;
    uint32_t used_bytes;
    uint8_t bytes[12];
    float point[3];
} vertex_case;

static const vertex_case vertex_cases[] = {
    {RTU_FORMAT_R32G32B32_FLOAT,
     12,
     {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0, 0, 0, 0, 0x3f},
     {1, -2, 0.5F}},
    {RTU_FORMAT_R32G32_FLOAT, 8, {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}, {1, -2, 0}},
    {RTU_FORMAT_R16G16B16A16_FLOAT, 6, {0, 0x3c, 0, 0xc0, 0, 0x38}, {1, -2, 0.5F}},
    {RTU_FORMAT_R16G16_FLOAT, 4, {0, 0x3c, 0, 0xc0}, {1, -2, 0}},
    {RTU_FORMAT_R16G16B16A16_SNORM, 6, {0xff, 0x7f, 0, 0x80, 0xff, 0xff}, {1, -1, -1.0F / 32767}},
    {RTU_FORMAT_R16G16_SNORM, 4, {0x01, 0x80, 0x07, 0}, {-1, 7.0F / 32767, 0}},
    {RTU_FORMAT_R16G16B16A16_UNORM, 6, {0xff, 0xff, 0x33, 0x33, 1, 0}, {1, 0.2F, 1.0F / 65535}},
    {RTU_FORMAT_R16G16_UNORM, 4, {0x33, 0x33, 0xff, 0xff}, {0.2F, 1, 0}},
    /* x = 1023, y = 341, z = 1, alpha = 3 */
    {RTU_FORMAT_R10G10B10A2_UNORM, 4, {0xff, 0x57, 0x15, 0xc0}, {1, 1.0F / 3, 1.0F / 1023}},
    {RTU_FORMAT_R8G8B8A8_UNORM, 3, {255, 51, 1}, {1, 0.2F, 1.0F / 255}},
    {RTU_FORMAT_R8G8_UNORM, 2, {51, 255}, {0.2F, 1, 0}},
    {RTU_FORMAT_R8G8B8A8_SNORM, 3, {0x7f, 0x80, 0xfe}, {1, -1, -2.0F / 127}},
    {RTU_FORMAT_R8G8_SNORM, 2, {0x81, 0x05}, {-1, 5.0F / 127, 0}},
};

static void expect_one_triangle(test_rig *rig, rtu_geometry_source geometry, const float points[9])
{
    test_primitive triangle = {.is_active = true, .geometry_flags = geometry.desc.flags};
    memcpy(triangle.points, points, sizeof triangle.points);
    test_contents contents = {TEST_TRIANGLES, 1, 1, &triangle};
    test_expect_structure(build_blas(rig, geometry, LBVH), &contents);
}

/* Vertices 0 and 1 are zero. The buffer ends with the last component that counts. */
Test(fetch, all_vertex_formats_packed_and_strided)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    for (size_t i = 0; i < 2 * RTU_COUNT_OF(vertex_cases); i++) {
        const vertex_case *vertex = &vertex_cases[i / 2];
        size_t stride_bytes = i % 2 ? 20 : vertex->used_bytes;
        uint8_t bytes[64] = {0};
        memcpy(bytes + 2 * stride_bytes, vertex->bytes, vertex->used_bytes);

        /* Only a stride's low 32 bits count. */
        rtu_geometry_source geometry = {
            .desc = {.triangles = {.vertex_format = vertex->format,
                                   .vertex_count = 3,
                                   .vertices = {1, stride_bytes | (uint64_t)7 << 32}}},
            .data = test_span(rig, bytes, 2 * stride_bytes + vertex->used_bytes)};
        float points[9] = {0};
        memcpy(points + 6, vertex->point, sizeof vertex->point);
        expect_one_triangle(rig, geometry, points);
    }
    test_rig_destroy(rig);
}

static const float four_vertices[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

Test(fetch, sixteen_bit_indices)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source geometry = test_triangles(rig, four_vertices, 4, (const uint32_t[3]){0}, 3);
    geometry.desc.triangles.index_format = RTU_FORMAT_R16_UINT;
    geometry.indices = test_span(rig, (const uint16_t[]){3, 0, 2}, 6);

    expect_one_triangle(rig, geometry, (const float[]){10, 11, 12, 1, 2, 3, 7, 8, 9});
    test_rig_destroy(rig);
}

Test(fetch, a_transform_applies_by_rows_and_can_switch_a_geometry_off)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    float matrix[12] = {0, 1, 0, 100, 2, 0, 0, 0, 1, 0, -1, 0.5F};
    rtu_geometry_source geometry = test_triangles(rig, four_vertices, 3, NULL, 0);
    geometry.desc.triangles.transform = 1;
    geometry.transform = test_span(rig, matrix, sizeof matrix);
    expect_one_triangle(rig, geometry,
                        (const float[]){102, 2, -1.5F, 105, 8, -1.5F, 108, 14, -1.5F});

    matrix[3] = NAN;
    geometry.transform = test_span(rig, matrix, sizeof matrix);
    rtu_job *job = build_blas(rig, geometry, LBVH);
    cr_expect_eq(job->descriptor.info.active_primitives, 0);
    cr_expect_eq(job->findings[RTU_FOUND_NAN_PARTIAL].count, 0);
    test_rig_destroy(rig);
}

Test(fetch, invalid_triangles_are_found_and_left_out)
{
    test_rig *rig = test_rig_create((test_rig_options){.threads = 3});
    rtu_geometry_source geometries[] = {geometry_of_shape(rig, RTU_SHAPE_GRID, 10),
                                        geometry_of_shape(rig, RTU_SHAPE_SOUP, 9000)};
    uint32_t *indices = (uint32_t *)geometries[1].indices.bytes;
    float *vertices = (float *)geometries[1].data.bytes;
    indices[3 * 8000] = UINT32_MAX;
    indices[3 * 1500 + 2] = 27000;
    vertices[9 * 77 + 4] = NAN;
    vertices[9 * 78] = INFINITY;

    rtu_job *job = test_run(rig, test_blas_job(rig, geometries, 2, PLOC));
    rtu_finding range = job->findings[RTU_FOUND_INDEX_RANGE];
    rtu_finding nan = job->findings[RTU_FOUND_NAN_PARTIAL];
    cr_expect(range.count == 2 && range.geometry == 1 && range.primitive == 1500);
    cr_expect_eq(range.value, 27000);
    cr_expect(nan.count == 1 && nan.geometry == 1 && nan.primitive == 77);
    cr_expect_eq(job->descriptor.info.active_primitives, 9010 - 4);
    test_rig_destroy(rig);
}
