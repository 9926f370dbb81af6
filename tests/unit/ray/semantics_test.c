/* DXR's rules for one ray: interval, facing, masks, opacity, any-hit and procedural boxes. */
#include <criterion/criterion.h>
#include <math.h>

#include "rtusim/support.h"
#include "unit/ray/scene.h"

static test_rig *rig;

static void create_rig(void)
{
    rig = test_rig_create((test_rig_options){0});
}

static void destroy_rig(void)
{
    test_rig_destroy(rig);
}

TestSuite(semantics, .init = create_rig, .fini = destroy_rig);

/* They meet the wall at z = 0 when t is 5. */
static const rtu_ray downwards = {{1, 2, 10}, 0, {0, 0, -2}, 100};
static const rtu_ray upwards = {{1, 2, -10}, 0, {0, 0, 2}, 100};

static rtu_hit trace_with(const rtu_job *tlas, rtu_ray ray, rtu_dispatch_rays_command command)
{
    return *hits_of(dispatch_given(rig, tlas, command, &ray, 1));
}

static rtu_hit trace(const rtu_job *tlas, rtu_ray ray, uint32_t flags)
{
    return trace_with(tlas, ray, (rtu_dispatch_rays_command){.flags = flags});
}

static rtu_job *scene_of(rtu_geometry_source geometry, uint32_t instance_flags)
{
    rtu_instance_desc instance = instance_of(build_blas(rig, geometry, 0));
    instance.hit_group_and_flags = instance_flags << 24;
    return build_tlas(rig, instance);
}

static rtu_ray between(rtu_ray ray, float t_min, float t_max)
{
    ray.t_min = t_min;
    ray.t_max = t_max;
    return ray;
}

Test(semantics, a_hit_has_its_distance_in_units_of_the_direction_and_its_barycentrics)
{
    rtu_hit hit = trace(scene_of(wall_at(rig, 0), 0), downwards, 0);
    cr_expect(hit.t == 5 && hit.u == 0.25F && hit.v == 0.5F && hit.any_hit_calls == 0);
}

Test(semantics, a_triangle_is_hit_strictly_inside_the_interval)
{
    const rtu_job *tlas = scene_of(wall_at(rig, 0), 0);
    cr_expect_eq(trace(tlas, between(downwards, 5, 6), 0).kind, RTU_HIT_MISS);
    cr_expect_eq(trace(tlas, between(downwards, 4, 5), 0).kind, RTU_HIT_MISS);
    cr_expect_eq(trace(tlas, between(downwards, nextafterf(5, 0), nextafterf(5, 6)), 0).t, 5);
    cr_expect_eq(trace(tlas, between(downwards, -0.0F, INFINITY), 0).t, 5);
}

Test(semantics, facing_follows_the_winding_and_the_flags)
{
    enum {
        BACKS = RTU_RAY_CULL_BACK_FACING_TRIANGLES,
        FRONTS = RTU_RAY_CULL_FRONT_FACING_TRIANGLES,
        REVERSED = RTU_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE,
        UNCULLED = RTU_INSTANCE_TRIANGLE_CULL_DISABLE
    };
    const struct {
        uint32_t instance_flags, ray_flags, down, up;
    } cases[] = {
        {0, 0, 254, 255},
        {0, BACKS, 254, 0},
        {0, FRONTS, 0, 255},
        {REVERSED, 0, 255, 254},
        {REVERSED, BACKS, 0, 254},
        {UNCULLED, BACKS, 254, 255},
        {UNCULLED, FRONTS, 254, 255},
        {UNCULLED, RTU_RAY_SKIP_TRIANGLES, 0, 0},
        {0, RTU_RAY_SKIP_PROCEDURAL_PRIMITIVES, 254, 255},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        const rtu_job *tlas = scene_of(wall_at(rig, 0), cases[i].instance_flags);
        cr_expect_eq(trace(tlas, downwards, cases[i].ray_flags).kind, cases[i].down, "%zu", i);
        cr_expect_eq(trace(tlas, upwards, cases[i].ray_flags).kind, cases[i].up, "%zu", i);
    }
}

Test(semantics, a_mirroring_instance_keeps_the_facing)
{
    rtu_instance_desc mirrored = instance_of(build_blas(rig, wall_at(rig, 0), 0));
    mirrored.transform[0][0] = -1;
    mirrored.transform[0][3] = 2;
    cr_expect_eq(trace(build_tlas(rig, mirrored), downwards, 0).kind, RTU_HIT_FRONT);
}

Test(semantics, ray_flags_beat_instance_flags_which_beat_the_geometry)
{
    const struct {
        uint32_t geometry_flags, instance_flags, ray_flags;
        bool is_opaque;
    } cases[] = {
        {RTU_GEOMETRY_OPAQUE, 0, 0, true},
        {0, 0, 0, false},
        {0, RTU_INSTANCE_FORCE_OPAQUE, 0, true},
        {RTU_GEOMETRY_OPAQUE, RTU_INSTANCE_FORCE_NON_OPAQUE, 0, false},
        {0, RTU_INSTANCE_FORCE_NON_OPAQUE, RTU_RAY_FORCE_OPAQUE, true},
        {RTU_GEOMETRY_OPAQUE, RTU_INSTANCE_FORCE_OPAQUE, RTU_RAY_FORCE_NON_OPAQUE, false},
    };
    for (size_t i = 0; i < 2 * RTU_COUNT_OF(cases); i++) {
        rtu_geometry_source geometry =
            i % 2 ? wall_at(rig, 0) : test_aabbs(rig, &(rtu_aabb){{0, 0, 0}, {4, 4, 1}}, 1);
        geometry.desc.flags = cases[i / 2].geometry_flags;
        const rtu_job *tlas = scene_of(geometry, cases[i / 2].instance_flags);
        bool is_opaque = cases[i / 2].is_opaque;
        uint32_t flags = cases[i / 2].ray_flags;

        rtu_hit accepted = trace(tlas, downwards, flags);
        cr_expect(accepted.kind != RTU_HIT_MISS && accepted.any_hit_calls == !is_opaque, "%zu", i);
        rtu_dispatch_rays_command ignoring = {.flags = flags, .any_hit = RTU_ANY_HIT_IGNORE};
        cr_expect_eq(trace_with(tlas, downwards, ignoring).kind != 0, is_opaque, "%zu", i);
        if (flags)
            continue;
        cr_expect_eq(trace(tlas, downwards, RTU_RAY_CULL_OPAQUE).kind == 0, is_opaque, "%zu", i);
        rtu_hit culled = trace(tlas, downwards, RTU_RAY_CULL_NON_OPAQUE);
        cr_expect((culled.kind != 0) == is_opaque && culled.any_hit_calls == 0, "%zu", i);
    }
}

Test(semantics, an_instance_needs_a_mask_bit_in_common_with_the_ray)
{
    rtu_instance_desc instance = instance_of(build_blas(rig, wall_at(rig, 0), 0));
    instance.id_and_mask = 0x12U << 24;
    const rtu_job *tlas = build_tlas(rig, instance);
    cr_expect_neq(trace_with(tlas, downwards, (rtu_dispatch_rays_command){.mask = 0x03}).kind, 0);
    cr_expect_eq(trace_with(tlas, downwards, (rtu_dispatch_rays_command){.mask = 0xed}).kind, 0);
}

/* The slope's box starts above the wall, so it is visited first, but it is hit below the wall. */
Test(semantics, accepting_the_first_hit_ends_the_search)
{
    const float slope[] = {0, 0, 8, 4, 0, 8, 0, 4, -16};
    rtu_geometry_source both[] = {wall_at(rig, 0), test_triangles(rig, slope, 3, NULL, 0)};
    const rtu_job *tlas =
        build_tlas(rig, instance_of(test_run(rig, test_blas_job(rig, both, 2, 0))));
    cr_expect_eq(trace(tlas, downwards, 0).t, 5);
    cr_expect_eq(trace(tlas, downwards, RTU_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH).t, 7);
}

Test(semantics, a_procedural_box_is_hit_where_the_closed_interval_first_meets_it)
{
    const rtu_job *tlas = scene_of(test_aabbs(rig, &(rtu_aabb){{1, 0, -4}, {4, 4, 2}}, 1), 0);
    rtu_hit hit = trace(tlas, downwards, RTU_RAY_CULL_FRONT_FACING_TRIANGLES);
    cr_expect(hit.kind == RTU_HIT_PROCEDURAL && hit.t == 4);
    cr_expect_eq(trace(tlas, between(downwards, 5.5F, 9), RTU_RAY_SKIP_TRIANGLES).t, 5.5F);
    cr_expect_eq(trace(tlas, between(downwards, 0, 4), 0).kind, RTU_HIT_PROCEDURAL);
    cr_expect_eq(trace(tlas, between(downwards, 7, 7), 0).kind, RTU_HIT_PROCEDURAL);
    cr_expect_eq(trace(tlas, between(downwards, 7.5F, 9), 0).kind, RTU_HIT_MISS);
    cr_expect_eq(trace(tlas, downwards, RTU_RAY_SKIP_PROCEDURAL_PRIMITIVES).kind, RTU_HIT_MISS);
}

Test(semantics, degenerate_and_empty_things_are_never_hit)
{
    const float line[] = {0, 2, 0, 4, 2, 0, 2, 2, 0};
    rtu_job *flat = build_blas(rig, test_triangles(rig, line, 3, NULL, 0), RTU_BUILD_ALLOW_UPDATE);
    rtu_instance_desc singular = instance_of(build_blas(rig, wall_at(rig, 0), 0));
    singular.transform[2][2] = 0;
    rtu_instance_desc empty = instance_of(test_run(rig, test_blas_job(rig, NULL, 0, 0)));
    empty.transform[0][3] = 1;
    empty.transform[1][3] = 2;

    const rtu_job *scenes[] = {NULL, test_run(rig, test_tlas_job(rig, NULL, 0, 0)),
                               build_tlas(rig, instance_of(flat)), build_tlas(rig, singular),
                               build_tlas(rig, empty)};
    for (size_t i = 0; i < RTU_COUNT_OF(scenes); i++) {
        rtu_hit hit = trace(scenes[i], downwards, 0);
        cr_expect(hit.kind == RTU_HIT_MISS && hit.t == 100 && hit.instance == RTU_NO_INDEX &&
                  hit.geometry == RTU_NO_INDEX && hit.primitive == RTU_NO_INDEX);
    }
}

Test(semantics, invalid_rays_are_found_and_miss)
{
    rtu_ray rays[] = {downwards,
                      between(downwards, -1, 9),
                      between(downwards, 0, NAN),
                      between(downwards, 6, 4),
                      {{1, NAN, 10}, 0, {0, 0, -1}, 100},
                      {{1, 2, INFINITY}, 0, {0, 0, -1}, INFINITY},
                      {{1, 2, 0}, 0, {0, 0, 0}, 100}};
    const rtu_job *job = dispatch_given(rig, scene_of(wall_at(rig, 0), 0),
                                        (rtu_dispatch_rays_command){0}, rays, RTU_COUNT_OF(rays));
    const rtu_finding *nan = &job->findings[RTU_FOUND_RAY_NAN];
    const rtu_finding *extent = &job->findings[RTU_FOUND_RAY_EXTENT];
    cr_expect(nan->count == 2 && nan->primitive == 2);
    cr_expect(extent->count == 2 && extent->primitive == 1);
    cr_expect(job->ray_info.hits == 1 && hits_of(job)[0].t == 5);
}
