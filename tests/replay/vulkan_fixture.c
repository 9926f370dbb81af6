/*
 * The capture of our Vulkan program, and the hits that lavapipe found while it was recorded.
 * RTUSIM_VULKAN_FIXTURE names a folder with a fresh recording to use instead of the committed one.
 */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixtures/vulkan/rays.h"
#include "support/program.h"
#include "trace/source.h"

typedef struct {
    char text[4096];
} file_path;

static file_path fixture_file(const char *name)
{
    const char *folder = getenv("RTUSIM_VULKAN_FIXTURE");
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s",
             folder ? folder : RTU_SOURCE_DIR "/tests/fixtures/vulkan", name);
    return path;
}

Test(vulkan_fixture, replays_the_program_s_work_with_no_diagnostic)
{
    const struct {
        const char *kind;
        uint64_t primitives;
    } expected[] = {
        {"copy_buffer", 0}, {"build_blas", 288 + 144}, {"build_blas", 150}, {"emit", 0},
        {"compact", 0},     {"update_blas", 150},      {"build_tlas", 4},   {"dispatch_rays", 0}};

    rtu_program program = rtu_program_open();
    rtu_program_run(&program, "run '%s' --json report.json", fixture_file("scene.gfxr").text);
    cr_assert_eq(program.status, 0, "%s", program.err);
    cr_expect_eq(json_array_size(rtu_json_find(program.json, "diagnostics")), 0, "%s", program.err);

    size_t count = 0;
    json_t *operations = rtu_json_find(program.json, "operations");
    for (size_t i = 0; i < json_array_size(operations); i++) {
        json_t *operation = json_array_get(operations, i);
        const char *kind = rtu_json_text(operation, "kind");
        if (strcmp(kind, "barrier") == 0)
            continue;
        cr_assert_lt(count, RTU_COUNT_OF(expected));
        cr_assert_str_eq(kind, expected[count].kind);
        if (expected[count].primitives > 0)
            cr_expect_eq(rtu_json_integer(operation, "structure/primitives"),
                         expected[count].primitives);
        count++;
    }
    cr_expect_eq(count, RTU_COUNT_OF(expected));
    rtu_program_close(&program);
}

static bool find_tlas(void *context, const rtu_command *command, uint64_t answer, rtu_error *error)
{
    (void)answer;
    (void)error;
    if (command->type == RTU_CMD_DISPATCH_RAYS)
        *(rtu_address *)context = command->dispatch_rays.tlas;
    return true;
}

static uint64_t execute(rtu_device *device, rtu_command command)
{
    uint64_t answer = 0;
    cr_assert_eq(rtu_device_execute(device, &command, &answer), RTU_OK);
    return answer;
}

static rtu_address add_buffer(rtu_device *device, uint64_t size_bytes, uint32_t state)
{
    return execute(device, (rtu_command){.type = RTU_CMD_BUFFER,
                                         .buffer = {.size_bytes = size_bytes, .state = state}});
}

/* A capture does not say which buffer holds rays, so they are traced again after its replay. */
static void trace_the_program_s_rays(rtu_device *device, rtu_address tlas, rtu_hit *hits)
{
    float rays[FIXTURE_RAY_COUNT][FIXTURE_RAY_FLOATS];
    fixture_rays(rays);
    const uint64_t hit_bytes = FIXTURE_RAY_COUNT * sizeof *hits;

    rtu_dispatch_rays_command dispatch = {
        .tlas = tlas, .mask = FIXTURE_RAY_MASK, .count = FIXTURE_RAY_COUNT};
    dispatch.rays = add_buffer(device, sizeof rays, RTU_STATE_NON_PIXEL_SHADER_RESOURCE);
    dispatch.hits = add_buffer(device, hit_bytes, RTU_STATE_UNORDERED_ACCESS);
    execute(device,
            (rtu_command){.type = RTU_CMD_WRITE, .write = {dispatch.rays, rays, sizeof rays}});
    execute(device, (rtu_command){.type = RTU_CMD_DISPATCH_RAYS, .dispatch_rays = dispatch});
    cr_assert(rtu_device_peek(device, dispatch.hits, hits, hit_bytes));
}

Test(vulkan_fixture, rays_hit_the_triangles_that_lavapipe_s_did)
{
    rtu_address tlas = 0;
    rtu_source_options options = {.context = &tlas, .on_command = find_tlas};
    rtu_source_error error;
    rtu_source *source = rtu_source_open(fixture_file("scene.gfxr").text, &options, &error);
    rtu_device *device = rtu_device_create(&(rtu_device_desc){.timing_off = true}, NULL);
    cr_assert(source && rtu_source_replay(source, device, &error), "%s", error.cause.text);

    rtu_hit hits[FIXTURE_RAY_COUNT];
    trace_the_program_s_rays(device, tlas, hits);
    rtu_source_close(source);
    rtu_device_destroy(device);

    FILE *file = fopen(fixture_file("hits.txt").text, "r");
    cr_assert_not_null(file);
    for (int ray = 0; ray < FIXTURE_RAY_COUNT; ray++) {
        char line[128];
        char triangle[64];
        const rtu_hit *hit = &hits[ray];
        int length = snprintf(triangle, sizeof triangle, "%d %d %d ", (int)hit->instance,
                              (int)hit->geometry, (int)hit->primitive);
        cr_assert_not_null(fgets(line, sizeof line, file));
        cr_assert(strncmp(line, triangle, (size_t)length) == 0, "ray %d: ours %s, lavapipe's %s",
                  ray, triangle, line);
        cr_expect_float_eq(hit->t, strtod(line + length, NULL), 1e-4, "ray %d", ray);
    }
    fclose(file);
}
