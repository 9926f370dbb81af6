/* Pairs and fp16 boxes: when a build uses them, and what they save. */
#include "builds.h"

static const float quad[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};

static uint32_t pairs_in(const uint32_t indices[6], uint32_t flags)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    uint32_t pairs =
        check_build(rig, build_blas(rig, test_triangles(rig, quad, 4, indices, 6), flags)).pairs;
    test_rig_destroy(rig);
    return pairs;
}

Test(pairs, any_shared_edge_pairs_and_keeps_both_windings)
{
    static const uint32_t first[] = {0, 1, 2};
    static const uint32_t second[] = {0, 2, 3};
    for (uint32_t turns = 0; turns < 9; turns++) {
        uint32_t indices[6];
        for (uint32_t k = 0; k < 3; k++) {
            indices[k] = first[(k + turns) % 3];
            indices[3 + k] = second[(k + turns / 3) % 3];
        }
        cr_expect_eq(pairs_in(indices, PLOC), 1);
    }
}

Test(pairs, opposite_windings_stay_apart)
{
    cr_expect_eq(pairs_in((const uint32_t[]){0, 1, 2, 0, 3, 2}, PLOC), 0);
}

Test(pairs, equal_positions_count_unless_they_may_move_or_the_build_is_in_a_hurry)
{
    static const float unindexed[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0};
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source geometry = test_triangles(rig, unindexed, 6, NULL, 0);

    cr_expect_eq(check_build(rig, build_blas(rig, geometry, PLOC)).pairs, 1);
    cr_expect_eq(check_build(rig, build_blas(rig, geometry, PLOC | RTU_BUILD_ALLOW_UPDATE)).pairs,
                 0);
    cr_expect_eq(
        check_build(rig, build_blas(rig, geometry, COMPACTABLE | RTU_BUILD_PREFER_FAST_BUILD))
            .pairs,
        0);
    test_rig_destroy(rig);
}

Test(pairs, never_span_two_geometries)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source halves[] = {test_triangles(rig, quad, 4, (const uint32_t[]){0, 1, 2}, 3),
                                    test_triangles(rig, quad, 4, (const uint32_t[]){0, 2, 3}, 3)};
    cr_expect_eq(check_build(rig, test_run(rig, test_blas_job(rig, halves, 2, PLOC))).pairs, 0);
    test_rig_destroy(rig);
}

/* Published sizes imply that AMD's driver pairs about three quarters of a scene's triangles. */
Test(pairs, most_of_a_smooth_mesh_pairs)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_job *job = build_blas(rig, geometry_of_shape(rig, RTU_SHAPE_SPHERE, 8000), PLOC);
    cr_expect_geq(2 * check_build(rig, job).pairs, 6000);
    test_rig_destroy(rig);
}

static test_verdict build_grid_at(float offset, uint32_t flags)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source grid = geometry_of_shape(rig, RTU_SHAPE_GRID, 200);
    for (uint32_t i = 0; i < 3 * grid.desc.triangles.vertex_count; i++)
        ((float *)grid.data.bytes)[i] += offset;

    test_verdict verdict = check_build(rig, build_blas(rig, grid, flags));
    test_rig_destroy(rig);
    return verdict;
}

/* Cells are 0.1 wide. Halves step by at most 0.001 below 2, and by 4 above 4096. */
Test(fp16, boxes_shrink_only_where_rounding_is_harmless)
{
    test_verdict near = build_grid_at(0.0F, COMPACTABLE);
    cr_expect_eq(near.fp16_boxes, near.boxes - 1);
    cr_expect_eq(build_grid_at(5000.5F, COMPACTABLE).fp16_boxes, 0);
}

Test(fp16, minimize_memory_forces_them_within_their_range)
{
    test_verdict forced = build_grid_at(5000.5F, RTU_BUILD_MINIMIZE_MEMORY);
    cr_expect_eq(forced.fp16_boxes, forced.boxes - 1);
    cr_expect_lt(forced.compacted_bytes, build_grid_at(5000.5F, LBVH).compacted_bytes);
    cr_expect_eq(build_grid_at(70000.0F, RTU_BUILD_MINIMIZE_MEMORY).fp16_boxes, 0);
}
