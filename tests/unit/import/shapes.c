/* Generated shapes and their deformation. libm is the oracle for our own sine and cube root. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/mesh.h"
#include "rtusim/support.h"

static rtu_mesh generate(rtu_shape shape, uint64_t triangles, uint64_t seed)
{
    rtu_mesh mesh;
    rtu_error error = {0};
    cr_assert(rtu_mesh_generate(&mesh, shape, triangles, seed, &error), "%s", error.text);
    return mesh;
}

static const float *corner_of(const rtu_mesh *mesh, size_t triangle, size_t corner)
{
    return &mesh->vertices[3 * (size_t)mesh->indices[3 * triangle + corner]];
}

/* Twice the triangle's area, along its normal. */
static void normal_of(const rtu_mesh *mesh, size_t triangle, double normal[3])
{
    const float *a = corner_of(mesh, triangle, 0);
    const float *b = corner_of(mesh, triangle, 1);
    const float *c = corner_of(mesh, triangle, 2);
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3;
        int v = (axis + 2) % 3;
        normal[axis] =
            (double)(b[u] - a[u]) * (c[v] - a[v]) - (double)(b[v] - a[v]) * (c[u] - a[u]);
    }
}

Test(shapes, have_exactly_the_asked_count_and_valid_indices)
{
    const uint64_t counts[] = {1, 2, 3, 4, 5, 6, 7, 11, 12, 99, 400, 402, 403, 1601, 20000};
    for (rtu_shape shape = RTU_SHAPE_GRID; shape <= RTU_SHAPE_CITY; shape++) {
        for (size_t i = 0; i < RTU_COUNT_OF(counts); i++) {
            rtu_mesh mesh = generate(shape, counts[i], 1);
            cr_expect_eq(mesh.index_count, 3 * counts[i]);
            uint32_t outside = 0;
            for (uint32_t k = 0; k < mesh.index_count; k++)
                outside += mesh.indices[k] >= mesh.vertex_count;
            cr_expect_eq(outside, 0);
            rtu_mesh_free(&mesh);
        }
    }
}

Test(shapes, counts_outside_the_limits_are_refused)
{
    rtu_mesh mesh;
    rtu_error error;
    cr_expect_not(rtu_mesh_generate(&mesh, RTU_SHAPE_GRID, 0, 1, &error));
    cr_expect_not(rtu_mesh_generate(&mesh, RTU_SHAPE_SOUP, 1ULL << 40, 1, &error));
    cr_expect_not_null(strstr(error.text, "1 to 100000000"));
}

Test(shapes, grid_follows_its_formula)
{
    /* 199 triangles need 10 x 10 quads. */
    rtu_mesh mesh = generate(RTU_SHAPE_GRID, 199, 1);
    cr_assert_eq(mesh.vertex_count, 11 * 11);
    for (size_t k = 0; k < mesh.vertex_count; k++) {
        size_t row = k / 11;
        double x = (double)(k % 11) / 10;
        double z = (double)row / 10;
        cr_expect_eq(mesh.vertices[3 * k], (float)x);
        cr_expect_float_eq(mesh.vertices[3 * k + 1],
                           (float)(0.1 * sin(4 * M_PI * x) * cos(4 * M_PI * z)), 1e-15);
        cr_expect_eq(mesh.vertices[3 * k + 2], (float)z);
    }
    const uint32_t second_row[] = {11, 12, 22, 12, 23, 22};
    cr_expect_arr_eq(&mesh.indices[60], second_row, sizeof second_row);
    rtu_mesh_free(&mesh);
}

Test(shapes, soup_follows_splitmix64)
{
    /* The top 24 bits of splitmix64's first outputs for seed 0. */
    const double u[] = {0xe220a8 / 0x1p24, 0x6e789e / 0x1p24, 0x06c45d / 0x1p24, 0xf88bb8 / 0x1p24};
    rtu_mesh mesh = generate(RTU_SHAPE_SOUP, 500, 0);
    cr_expect_eq(mesh.vertex_count, 1500);
    cr_expect_eq(mesh.vertices[0], (float)(u[0] + (u[3] - 0.5) / cbrt(500)));
    cr_expect_float_eq(mesh.vertices[1], u[1], 0.5 / cbrt(500));
    cr_expect_float_eq(mesh.vertices[2], u[2], 0.5 / cbrt(500));
    rtu_mesh_free(&mesh);
}

/* Closed and consistently wound: each edge is walked once in each direction. */
static bool is_closed(const rtu_mesh *mesh)
{
    size_t n = mesh->vertex_count;
    uint8_t *walks = calloc(n * n, 1);
    for (uint32_t k = 0; k < mesh->index_count; k++)
        walks[mesh->indices[k] * n + mesh->indices[k % 3 == 2 ? k - 2 : k + 1]]++;

    bool closed = true;
    for (size_t k = 0; k < n * n; k++)
        closed &= walks[k] <= 1 && walks[k] == walks[k % n * n + k / n];
    free(walks);
    return closed;
}

Test(shapes, sphere_is_closed_for_every_even_count)
{
    for (uint64_t triangles = 4; triangles <= 300; triangles++) {
        rtu_mesh mesh = generate(RTU_SHAPE_SPHERE, triangles, 1);
        cr_expect_eq(is_closed(&mesh), triangles % 2 == 0, "%d triangles", (int)triangles);
        rtu_mesh_free(&mesh);
    }
}

Test(shapes, sphere_faces_outwards_and_has_a_unit_ball_s_volume)
{
    rtu_mesh mesh = generate(RTU_SHAPE_SPHERE, 10000, 1);
    double volume = 0;
    for (size_t t = 0; t < 10000; t++) {
        double normal[3];
        normal_of(&mesh, t, normal);
        const float *a = corner_of(&mesh, t, 0);
        volume += (normal[0] * a[0] + normal[1] * a[1] + normal[2] * a[2]) / 6;
    }
    cr_expect_float_eq(volume, 4 * M_PI / 3, 0.01);
    rtu_mesh_free(&mesh);
}

Test(shapes, city_mixes_huge_and_tiny_triangles)
{
    rtu_mesh mesh = generate(RTU_SHAPE_CITY, 10000, 1);
    uint32_t huge = 0;
    uint32_t tiny = 0;
    for (size_t t = 0; t < 10000; t++) {
        double normal[3];
        normal_of(&mesh, t, normal);
        double area = hypot(normal[0], hypot(normal[1], normal[2])) / 2;
        huge += area > 1e-3;
        tiny += area < 1e-6;
    }
    /* The ground, and the ten triangles of each of 25 buildings. */
    cr_expect_eq(huge, 2 + 25 * 10);
    cr_expect_gt(tiny, 4000);
    rtu_mesh_free(&mesh);
}

Test(shapes, the_seed_decides_the_city)
{
    rtu_mesh meshes[] = {generate(RTU_SHAPE_CITY, 100, 7), generate(RTU_SHAPE_CITY, 100, 7),
                         generate(RTU_SHAPE_CITY, 100, 8)};
    size_t bytes = meshes[0].vertex_count * sizeof(float[3]);
    cr_expect_arr_eq(meshes[0].vertices, meshes[1].vertices, bytes);
    cr_expect_arr_neq(meshes[0].vertices, meshes[2].vertices, bytes);
    for (size_t i = 0; i < RTU_COUNT_OF(meshes); i++)
        rtu_mesh_free(&meshes[i]);
}

Test(deform, moves_by_up_to_the_amount_and_reverses_after_half_a_period)
{
    /* The sphere's longest side is 2, and 500 triangles have 252 vertices. */
    rtu_mesh mesh = generate(RTU_SHAPE_SPHERE, 500, 1);
    float now[3 * 252];
    float later[3 * 252];
    cr_assert_eq(mesh.vertex_count, 252);
    rtu_mesh_deform(&mesh, 0.1, 1, 5, now);
    rtu_mesh_deform(&mesh, 0.1, 1 + M_PI, 5, later);

    float farthest = 0;
    for (size_t k = 0; k < RTU_COUNT_OF(now); k++) {
        farthest = fmaxf(farthest, fabsf(now[k] - mesh.vertices[k]));
        cr_expect_float_eq((now[k] + later[k]) / 2, mesh.vertices[k], 1e-6);
    }
    cr_expect_float_eq(farthest, 0.2, 0.001);
    rtu_mesh_free(&mesh);
}
