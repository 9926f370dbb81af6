/* Whole replays with rays: costs that move as on a GPU, reports, and the heat map. */
#include <criterion/criterion.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "support/data.h"
#include "support/program.h"

/* A BLAS of the geometry `m`, placed in a TLAS. */
#define BUILDS                                                                                     \
    "inputs bottom type=bottom_level geometries=m flags=allow_update\n"                            \
    "inputs top type=top_level instances=instance count=1\n"                                       \
    "build bottom dest=blas scratch=scratch\n" PLACE
#define PLACE "barrier uav\nbuild top dest=tlas scratch=scratch\nbarrier uav\n"
#define BUFFERS                                                                                    \
    "buffer blas size=64MiB state=raytracing_acceleration_structure\n"                             \
    "buffer tlas size=4KiB state=raytracing_acceleration_structure\n"                              \
    "buffer scratch size=64MiB state=unordered_access\n"                                           \
    "buffer instance size=64 state=non_pixel_shader_resource\n"                                    \
    "instance instance blas=blas\n"
#define SPHERE "mesh m shape=sphere triangles=5000\n" BUFFERS BUILDS
#define TRACE "barrier uav\ndispatch_rays tlas=tlas width=256 height=256 "

static rtu_program replay_cleanly(const char *arguments, const char *trace)
{
    rtu_program program = rtu_program_replay(arguments, trace);
    cr_assert_eq(program.status, 0, "%s", program.err);
    return program;
}

static double figure(const rtu_program *program, const char *name, const char *path)
{
    return rtu_json_number(rtu_program_operation(program, name), path);
}

/* With all else made cheap, the ray units are the limit, and the rates come near their peaks. */
Test(rays, tests_never_pass_the_series_x_s_peaks)
{
    rtu_program program = replay_cleanly(
        "run --set gpu.valu_per_cycle=16 --set gpu.scalar_per_cycle=16 --set gpu.waves_per_simd=64 "
        "--set gpu.independent_instructions=64 --set l0.latency_cycles=1",
        SPHERE "repeat i 2\n"
               "dispatch_rays tlas=tlas pattern=primary width=3840 height=2160 name=r{i}\nend\n");
    cr_expect_str_eq(rtu_json_text(rtu_program_operation(&program, "r0"), "limiter"), "ray_unit");

    /* The two overlap, and so share the units. */
    double load = 0;
    for (int i = 0; i < 2; i++)
        load += figure(&program, i ? "r1" : "r0", "rays/box_tests_per_s") / 380e9 +
                figure(&program, i ? "r1" : "r0", "rays/triangle_tests_per_s") / 95e9;
    cr_expect(load <= 1 && load > 0.9, "%f", load);
    rtu_program_close(&program);
}

Test(rays, divergence_shading_and_registers_cost_time)
{
    rtu_program program = replay_cleanly(
        "run", "mesh m shape=soup triangles=5000\n" BUFFERS BUILDS TRACE
               "pattern=primary name=primary\n" TRACE "pattern=diffuse name=diffuse\n" TRACE
               "pattern=ao name=ao\n" TRACE "pattern=primary shade=5000 name=shaded\n" TRACE
               "pattern=primary registers=256 name=large\n");
    double primary_rate = figure(&program, "primary", "rays/rays_per_s");
    cr_expect_lt(figure(&program, "diffuse", "rays/rays_per_s"), primary_rate / 1.5);
    cr_expect_lt(figure(&program, "diffuse", "rays/lane_use"),
                 figure(&program, "primary", "rays/lane_use"));
    cr_expect_lt(figure(&program, "ao", "cycles"), figure(&program, "diffuse", "cycles"));
    cr_expect_lt(figure(&program, "shaded", "rays/rays_per_s"), primary_rate / 1.2);
    cr_expect_lt(figure(&program, "large", "rays/rays_per_s"), primary_rate / 1.1);
    rtu_program_close(&program);
}

/* Two soups have the same indices and unrelated vertices. */
Test(rays, a_refit_of_scrambled_geometry_traces_far_slower_than_a_rebuild)
{
    rtu_program program = replay_cleanly(
        "run",
        "mesh m shape=soup triangles=2000 seed=1\n"
        "mesh other shape=soup triangles=2000 seed=2\n" BUFFERS BUILDS
        "inputs moved type=bottom_level geometries=other flags=allow_update\n"
        "build moved dest=blas source=blas scratch=scratch flags=perform_update\n" PLACE TRACE
        "pattern=primary name=refit\nbarrier uav\n"
        "build moved dest=blas scratch=scratch\n" PLACE TRACE "pattern=primary name=rebuilt\n");
    cr_expect_eq(figure(&program, "refit", "rays/hits"), figure(&program, "rebuilt", "rays/hits"));
    cr_expect_gt(figure(&program, "refit", "cycles"), 5 * figure(&program, "rebuilt", "cycles"));
    rtu_program_close(&program);
}

Test(rays, a_mesh_file_ends_with_a_dispatch_and_the_apartment_prefers_ploc)
{
    const char *path;
    TEST_MESH_OR_SKIP(path, "apartment");
    double cycles[2];
    rtu_program program = rtu_program_open();
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(rtu_program_run(&program,
                                     "run '%s' --set builder.algorithm=%s --json report.json", path,
                                     i ? "ploc" : "lbvh"),
                     0, "%s", program.err);
        cycles[i] = figure(&program, "primary rays", "cycles");
    }
    cr_expect_gt(cycles[0], 1.1 * cycles[1]);
    rtu_program_close(&program);
}

Test(rays, reports_state_the_sampled_share_and_check_counts_the_same_rays)
{
    static const char trace[] =
        SPHERE "dispatch_rays tlas=tlas pattern=shadow width=1280 height=720 name=r\n";
    rtu_program sampled = replay_cleanly("run", trace);
    rtu_program checked = replay_cleanly("check", trace);
    rtu_program exact = replay_cleanly("run --set sim.rays=exact", trace);

    cr_expect_eq(figure(&sampled, "r", "rays/sampled_share"), 0.125);
    cr_expect_not_null(strstr(sampled.out, " 12%\n"), "%s", sampled.out);
    cr_expect_eq(figure(&exact, "r", "rays/sampled_share"), 1);
    cr_expect_eq(figure(&checked, "r", "rays/steps"), figure(&sampled, "r", "rays/steps"));
    cr_expect_null(rtu_json_find(rtu_program_operation(&checked, "r"), "rays/rays_per_s"));
    cr_expect_float_eq(figure(&sampled, "r", "cycles") / figure(&exact, "r", "cycles"), 1, 0.05);
    cr_expect_float_eq(figure(&sampled, "r", "counters/l0.reads") /
                           figure(&exact, "r", "counters/l0.reads"),
                       1, 0.15);
    rtu_program_close(&sampled);
    rtu_program_close(&checked);
    rtu_program_close(&exact);
}

Test(rays, given_rays_with_hits_are_never_sampled)
{
    rtu_program program =
        replay_cleanly("check", SPHERE "buffer r size=32MiB state=non_pixel_shader_resource\n"
                                       "dispatch_rays tlas=tlas rays=r count=600000 name=bare\n"
                                       "dispatch_rays tlas=tlas rays=r count=600000 name=kept "
                                       "hits=scratch\n");
    cr_expect_lt(figure(&program, "bare", "rays/sampled_share"), 0.2);
    cr_expect_eq(figure(&program, "kept", "rays/sampled_share"), 1);
    cr_expect_eq(figure(&program, "kept", "rays/count"), 600000);
    rtu_program_close(&program);
}

Test(heatmap, shows_the_scene_beside_its_cost_and_changes_no_report)
{
    static const char trace[] = SPHERE TRACE "pattern=primary\n";
    rtu_program plain = replay_cleanly("run", trace);
    rtu_program drawn = replay_cleanly("run --heatmap map.png", trace);
    cr_expect(json_equal(plain.json, drawn.json));

    size_t size_bytes;
    char *file = rtu_program_read(&drawn, "map.png", &size_bytes);
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(file && png_image_begin_read_from_memory(&image, file, size_bytes));
    image.format = PNG_FORMAT_GRAY;
    uint8_t *greys = malloc((size_t)image.width * image.height);
    cr_assert(greys && png_image_finish_read(&image, NULL, greys, 0, NULL));

    /* In each panel the sphere in the middle is brighter than the corner. */
    cr_assert(image.width > 2 * 512 && image.height > 512);
    for (size_t panel = 0; panel < 2; panel++) {
        const uint8_t *left = greys + panel * image.width / 2;
        cr_expect_gt(left[(size_t)256 * image.width + 256],
                     left[(size_t)20 * image.width + 20] + 40);
    }
    free(greys);
    free(file);
    rtu_program_close(&plain);
    rtu_program_close(&drawn);
}

Test(heatmap, without_generated_rays_is_an_error_that_keeps_the_other_reports)
{
    rtu_program program = rtu_program_replay("run --heatmap map.png", SPHERE);
    cr_expect_eq(program.status, 2);
    cr_expect_not_null(strstr(program.err, "nothing to draw"), "%s", program.err);
    cr_expect_not_null(program.json);
    cr_expect_null(rtu_program_read(&program, "map.png", NULL));
    rtu_program_close(&program);
}
