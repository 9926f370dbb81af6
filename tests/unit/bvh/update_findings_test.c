/* Updates that break DXR's rules: they are found, and the tree stays sound. */
#include <criterion/criterion.h>
#include <math.h>

#include "bvh/exchange.h"
#include "support/samples.h"

enum {
    FLAGS = RTU_BUILD_ALLOW_UPDATE | RTU_BUILD_ALLOW_COMPACTION
};

static void expect_finding(const rtu_job *job, rtu_finding_type type, rtu_finding expected)
{
    cr_expect_arr_eq(&job->findings[type], &expected, sizeof expected);
}

static const rtu_job *run_blas(test_rig *rig, const rtu_geometry_source *geometries, uint32_t count,
                               const rtu_job *source)
{
    rtu_job *job = test_blas_job(rig, geometries, count, FLAGS);
    return test_run(rig, source ? test_as_update(rig, job, source, false) : job);
}

static const rtu_job *run_tlas(test_rig *rig, const rtu_instance_desc *instances,
                               const rtu_job *source)
{
    rtu_job *job = test_tlas_job(rig, instances, 12, FLAGS);
    return test_run(rig, source ? test_as_update(rig, job, source, false) : job);
}

Test(update_findings, changed_indices_name_their_geometry)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source grids[] = {test_sample_grid(rig, 3, 0), test_sample_grid(rig, 4, 1)};
    const rtu_job *built = run_blas(rig, grids, 2, NULL);

    ((uint32_t *)grids[1].indices.bytes)[95] ^= 1;
    const rtu_job *changed = run_blas(rig, grids, 2, built);
    expect_finding(changed, RTU_FOUND_INDICES_CHANGED, (rtu_finding){.count = 1, .geometry = 1});
    expect_finding(run_blas(rig, grids, 2, changed), RTU_FOUND_INDICES_CHANGED, (rtu_finding){0});

    ((uint32_t *)grids[0].indices.bytes)[4] = 0x7fffffff;
    const rtu_job *out_of_range = run_blas(rig, grids, 2, changed);
    expect_finding(out_of_range, RTU_FOUND_INDEX_RANGE, (rtu_finding){1, 0, 1, 0x7fffffff});
    cr_expect(rtu_blob_check(test_copy(rig, RTU_COPY_SERIALIZE, out_of_range)->dest, NULL));
    test_rig_destroy(rig);
}

Test(update_findings, a_triangle_that_goes_inactive_keeps_its_vertex_and_spares_its_partner)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    const float flat[4][3] = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}};
    rtu_geometry_source quad = test_triangles(rig, flat[0], 4, indices, 6);
    const rtu_job *built = run_blas(rig, &quad, 1, NULL);
    cr_assert_eq(built->descriptor.info.leaf_nodes, 1);

    for (uint32_t triangle = 0; triangle < 2; triangle++) {
        float lifted[4][3] = {{0, 0, 5}, {0, 1, 5}, {1, 0, 5}, {1, 1, 5}};
        float *own_vertex = lifted[3 * triangle];
        own_vertex[2] = 0;
        quad = test_triangles(rig, lifted[0], 4, indices, 6);
        test_contents expected = test_contents_of(rig, test_blas_job(rig, &quad, 1, FLAGS));

        own_vertex[0] = NAN;
        own_vertex[2] = 5;
        quad = test_triangles(rig, lifted[0], 4, indices, 6);
        const rtu_job *update = run_blas(rig, &quad, 1, built);
        expect_finding(update, RTU_FOUND_ACTIVITY_CHANGED, (rtu_finding){1, 0, triangle, 0});
        test_expect_structure(update, &expected);
    }
    test_rig_destroy(rig);
}

Test(update_findings, aabbs_keep_their_old_activity)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const rtu_aabb before[] = {{{NAN}, {1, 1, 1}}, {{2, 2, 2}, {3, 3, 3}}};
    const rtu_aabb after[] = {{{0}, {1, 1, 1}}, {{NAN, 2, 2}, {9, 9, 9}}};
    rtu_geometry_source boxes = test_aabbs(rig, before, 2);
    const rtu_job *built = run_blas(rig, &boxes, 1, NULL);

    boxes = test_aabbs(rig, after, 2);
    const rtu_job *update = run_blas(rig, &boxes, 1, built);
    expect_finding(update, RTU_FOUND_ACTIVITY_CHANGED, (rtu_finding){2, 0, 0, 1});
    test_contents contents = test_contents_of(rig, built);
    test_expect_structure(update, &contents);
    test_rig_destroy(rig);
}

Test(update_findings, an_instance_that_becomes_null_stops_being_hit_and_can_return)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source grid = test_sample_grid(rig, 2, 0);
    rtu_address blas = run_blas(rig, &grid, 1, NULL)->dest_address;
    const rtu_job *built = run_tlas(rig, test_sample_instances(rig, blas, 12, 0, true), NULL);

    /* Instances 3 and 10 were built null. */
    rtu_instance_desc *instances = test_sample_instances(rig, blas, 12, 1, true);
    instances[1].blas = 0;
    instances[10].blas = blas;
    const rtu_job *update = run_tlas(rig, instances, built);
    expect_finding(update, RTU_FOUND_ACTIVITY_CHANGED, (rtu_finding){2, 0, 1, 0});

    test_contents contents = test_contents_of(rig, update);
    contents.primitives[1].is_active = true;
    contents.primitives[10].is_active = false;
    test_expect_structure(update, &contents);
    cr_expect_eq(rtu_tlas_blas_address(update->dest.bytes, 1), 0);
    cr_expect_eq(rtu_tlas_blas_address(update->dest.bytes, 10), 0);

    rtu_span blob = test_copy(rig, RTU_COPY_SERIALIZE, update)->dest;
    cr_expect_eq(blob.size_bytes, rtu_copy_dest_bytes(RTU_COPY_SERIALIZE, &built->descriptor));
    ((rtu_address *)(blob.bytes + 56))[1] = blas;
    const rtu_job *loaded = test_deserialize(rig, blob);
    cr_expect_arr_eq(test_copy(rig, RTU_COPY_DECODE, loaded)->dest.bytes + 8,
                     (const uint8_t *)instances, 12 * sizeof *instances);

    const rtu_job *back = run_tlas(rig, test_sample_instances(rig, blas, 12, 0, true), loaded);
    expect_finding(back, RTU_FOUND_ACTIVITY_CHANGED, (rtu_finding){1, 0, 1, 1});
    cr_expect_eq(back->descriptor.info.xxh3, built->descriptor.info.xxh3);
    test_rig_destroy(rig);
}
