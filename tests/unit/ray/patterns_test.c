/* Generated rays, on scenes whose answers follow from geometry; and the sampling of large frames.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#include "ray/sample.h"
#include "rtusim/support.h"
#include "unit/ray/scene.h"

enum {
    SIDE = 64,
    PIXELS = SIDE * SIDE
};

static rtu_geometry_source level_square(test_rig *rig, float y, float half)
{
    const float corners[] = {-half, y, -half, half, y, -half, -half, y, half, half, y, half};
    return test_triangles(rig, corners, 4, (const uint32_t[]){0, 1, 2, 1, 3, 2}, 6);
}

/* A floor from -10 to 10, and at a height of 1 a square roof. */
static const rtu_job *roofed_floor(test_rig *rig, float roof_half)
{
    rtu_geometry_source parts[] = {level_square(rig, 0, 10), level_square(rig, 1, roof_half)};
    return build_tlas(rig, instance_of(test_run(rig, test_blas_job(rig, parts, 2, 0))));
}

/* Looks straight down from under the roof, at a small patch in the middle of the floor. */
static rtu_dispatch_rays_command looking_down(uint32_t pattern)
{
    return (rtu_dispatch_rays_command){
        .pattern = pattern,
        .width = SIDE,
        .height = SIDE,
        .camera = {.has_eye = true, .has_target = true, .eye = {0, 0.5F, 0}, .fov_degrees = 1}};
}

Test(patterns, the_field_of_view_decides_what_primary_rays_see)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_dispatch_rays_command command = looking_down(RTU_PATTERN_PRIMARY);
    command.width = 2 * SIDE + 2;
    command.depth = 3;
    command.camera.eye[1] = 20;
    command.camera.fov_degrees = 90;

    /* The picture spans 40 from top to bottom, of which the floor is half. */
    rtu_ray_info info = dispatch_pattern(rig, roofed_floor(rig, 1), command)->ray_info;
    cr_expect_eq(info.count, 3 * (2 * SIDE + 2) * SIDE);
    cr_expect_eq(info.hits, 3 * PIXELS / 4);
    test_rig_destroy(rig);
}

/* From a point to a parallel square as wide as twice its distance, the form factor is 0.5541. */
Test(patterns, diffuse_rays_follow_the_cosine_and_leave_their_surface)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_dispatch_rays_command command = looking_down(RTU_PATTERN_DIFFUSE);
    command.samples = 16;
    const rtu_job *tlas = roofed_floor(rig, 1);

    rtu_ray_info info = dispatch_pattern(rig, tlas, command)->ray_info;
    cr_expect_eq(info.count, 16 * PIXELS);
    cr_expect_float_eq((double)info.hits / (double)info.count, 0.5541, 0.008);
    command.seed = 1;
    cr_expect_neq(dispatch_pattern(rig, tlas, command)->ray_info.hits, info.hits);
    test_rig_destroy(rig);
}

/* The reach is a tenth of the diagonal, sqrt(801). A ray gets there if its cosine is above 1/reach.
 */
Test(patterns, ambient_occlusion_has_a_reach)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_dispatch_rays_command command = looking_down(RTU_PATTERN_AO);
    command.samples = 16;
    rtu_ray_info info = dispatch_pattern(rig, roofed_floor(rig, 10), command)->ray_info;
    cr_expect_float_eq((double)info.hits / (double)info.count, 1 - 1 / 8.01, 0.008);
    test_rig_destroy(rig);
}

/* The sun is at a slope of one half, so a ray from the middle passes the roof's height at 0.5. */
Test(patterns, shadow_rays_go_to_the_sun_from_surfaces_that_face_it)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_dispatch_rays_command command = looking_down(RTU_PATTERN_SHADOW);
    rtu_ray_info lit = dispatch_pattern(rig, roofed_floor(rig, 0.45F), command)->ray_info;
    rtu_ray_info shaded = dispatch_pattern(rig, roofed_floor(rig, 0.55F), command)->ray_info;
    cr_expect(lit.count == PIXELS && lit.hits == 0 && shaded.hits == PIXELS);

    command.camera.eye[1] = -0.5F;
    cr_expect_eq(dispatch_pattern(rig, roofed_floor(rig, 1), command)->ray_info.count, 0);
    test_rig_destroy(rig);
}

Test(patterns, a_path_counts_its_primary_ray_and_ends_at_a_miss)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_dispatch_rays_command command = looking_down(RTU_PATTERN_PATH);
    command.bounces = 5;
    rtu_ray_info open = dispatch_pattern(rig, roofed_floor(rig, 0), command)->ray_info;
    cr_expect(open.count == 2 * PIXELS && open.hits == PIXELS);

    command.bounces = 2;
    rtu_ray_info roofed = dispatch_pattern(rig, roofed_floor(rig, 1), command)->ray_info;
    cr_expect_float_eq((double)roofed.count / PIXELS, 2 + 0.5541, 0.03);
    test_rig_destroy(rig);
}

Test(patterns, the_default_camera_frames_the_scene_and_a_picture_holds_every_step)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const rtu_aabb box = {{100, 200, -300}, {103, 202, -299}};
    const rtu_job *tlas =
        build_tlas(rig, instance_of(build_blas(rig, test_aabbs(rig, &box, 1), 0)));
    rtu_job *job = dispatch_job(
        rig, tlas,
        (rtu_dispatch_rays_command){.pattern = RTU_PATTERN_PRIMARY, .width = SIDE, .height = SIDE});
    job->wants_picture = true;
    rtu_ray_info info = test_run(rig, job)->ray_info;

    uint64_t steps = 0;
    uint64_t covered = 0;
    uint32_t covered_on_border = 0;
    for (uint32_t i = 0; i < PIXELS; i++) {
        bool is_covered = info.picture.pixels[i].shade > 0;
        steps += info.picture.pixels[i].steps;
        covered += is_covered;
        covered_on_border += is_covered && ((i + 1) % SIDE < 2 || (i / SIDE + 1) % SIDE < 2);
    }
    cr_expect(steps == info.steps && covered == info.hits);
    cr_expect(covered > PIXELS / 4 && covered_on_border < 8);
    free(info.picture.pixels);
    test_rig_destroy(rig);
}

Test(sampling, a_sample_estimates_the_counts_of_a_large_frame)
{
    rtu_ray_info infos[2];
    for (int exact = 0; exact < 2; exact++) {
        test_rig *rig = test_rig_create(
            (test_rig_options){.settings = {"sim.rays", exact ? "exact" : "sampled"}});
        uint64_t state = 5;
        const rtu_job *blas = build_blas(rig, random_triangles(rig, &state, 100, 0.3F), 0);
        rtu_dispatch_rays_command command = {
            .pattern = RTU_PATTERN_DIFFUSE, .width = 1024, .height = 640};
        const rtu_job *job = dispatch_pattern(rig, build_tlas(rig, instance_of(blas)), command);
        cr_expect_eq(job->recording.kernels->waves, 1024 * 640 / 32);
        infos[exact] = job->ray_info;
        test_rig_destroy(rig);
    }
    cr_expect(infos[0].sampled_share == 0.125 && infos[0].replayed_share < 0.5);
    cr_expect(infos[1].sampled_share == 1 && infos[1].replayed_share == 1);
    cr_expect_float_eq((double)infos[0].count / (double)infos[1].count, 1, 0.03);
    cr_expect_float_eq((double)infos[0].steps / (double)infos[1].steps, 1, 0.03);
}

Test(sampling, each_chosen_band_is_traced_after_the_band_before_it)
{
    for (uint64_t total = 1; total < 40; total++) {
        for (uint64_t chosen = 1; 2 * chosen <= total; chosen++) {
            rtu_bands bands = {.band_waves = 4, .total = total, .chosen = chosen};
            uint64_t logged = 0;
            for (uint64_t wave = 0; wave < 4 * total; wave++) {
                bool is_traced = rtu_band_is_chosen(&bands, wave) ||
                                 (wave + 4 < 4 * total && rtu_band_is_chosen(&bands, wave + 4));
                if (is_traced && rtu_band_wave(&bands, logged++) != wave)
                    cr_assert_fail("wave %d is not traced in its turn", (int)wave);
            }
            cr_assert_eq(logged, 2 * 4 * chosen);
        }
    }
}

/* A 4K frame is 156 bands of 1664 waves. A sample may take 2^27 steps. */
Test(sampling, costly_rays_get_fewer_bands_and_then_shorter_ones)
{
    const rtu_grid grid = {.waves = 259200};
    const uint64_t cases[][3] = {
        {1000, 16, 1664}, {8191, 4, 1664}, {131071, 4, 128}, {1000000000, 4, 4}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        uint64_t affordable = rtu_affordable_waves(RTU_PILOT_WAVES * cases[i][0]);
        rtu_bands bands = rtu_sample_bands(&grid, rtu_all_bands(&grid, 1664), affordable);
        cr_expect(bands.chosen == cases[i][1] && bands.band_waves == cases[i][2], "case %zu", i);
    }
}
