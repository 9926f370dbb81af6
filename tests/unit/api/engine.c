#include "engine.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void log_operation(void *context, const rtu_operation *operation)
{
    engine *game = context;
    cr_assert(game->operation_count < MAX_LOGGED);
    logged_operation *logged = &game->operations[game->operation_count++];
    snprintf(logged->name, sizeof logged->name, "%s", operation->name);
    snprintf(logged->marker, sizeof logged->marker, "%s", operation->marker);
    snprintf(logged->queue, sizeof logged->queue, "%s", operation->queue);
    logged->result = *operation;
    if (operation->structure)
        logged->structure = *operation->structure;
}

static void log_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    engine *game = context;
    cr_assert(game->diagnostic_count < MAX_LOGGED);
    logged_diagnostic *logged = &game->diagnostics[game->diagnostic_count++];
    logged->rule = diagnostic->rule->id;
    logged->line = diagnostic->line;
    snprintf(logged->message, sizeof logged->message, "%s", diagnostic->message);
}

void engine_open(engine *game, const char *preset)
{
    rtu_config *config = rtu_config_create();
    cr_assert(rtu_config_load_preset(config, preset, NULL));
    rtu_device_desc desc = {
        .config = config,
        .callbacks = {game, .on_operation = log_operation, .on_diagnostic = log_diagnostic},
        .threads = 2,
    };
    *game = (engine){.device = rtu_device_create(&desc, NULL), .list = rtu_list_create()};
    rtu_config_destroy(config);
    cr_assert(game->device && game->list);
}

void engine_close(engine *game)
{
    cr_expect_eq(rtu_device_finish(game->device, &game->totals), RTU_OK);
    rtu_device_destroy(game->device);
    rtu_list_destroy(game->list);
}

rtu_address engine_buffer(engine *game, const char *name, uint64_t size_bytes, uint32_t state)
{
    rtu_buffer_command desc = {.size_bytes = size_bytes, .state = state};
    rtu_address address = 0;
    cr_assert_eq(rtu_buffer_create(game->device, name, &desc, &address), RTU_OK);
    cr_assert(address != 0);
    return address;
}

static rtu_address upload_triangles(engine *game, uint32_t triangles)
{
    float(*corners)[3][3] = calloc(triangles, sizeof *corners);
    cr_assert_not_null(corners);
    for (uint32_t i = 0; i < triangles; i++) {
        corners[i][0][0] = corners[i][2][0] = (float)(2 * i);
        corners[i][1][0] = (float)(2 * i + 1);
        corners[i][2][1] = 1;
    }

    uint64_t size_bytes = triangles * sizeof *corners;
    rtu_address vertices =
        engine_buffer(game, "vertices", size_bytes, RTU_STATE_NON_PIXEL_SHADER_RESOURCE);
    cr_expect_eq(rtu_buffer_write(game->device, vertices, corners, size_bytes), RTU_OK);
    free(corners);
    return vertices;
}

void engine_prepare_blas(engine *game, engine_blas *blas, uint32_t triangles, uint32_t flags)
{
    blas->geometry = (rtu_geometry_desc){
        .triangles = {.vertex_format = RTU_FORMAT_R32G32B32_FLOAT,
                      .vertex_count = 3 * triangles,
                      .vertices = {upload_triangles(game, triangles), 3 * sizeof(float)}},
    };
    blas->desc = (rtu_build_desc){
        .inputs = {RTU_BOTTOM_LEVEL, flags, .count = 1, .geometries = &blas->geometry},
    };
    rtu_prebuild_info sizes = rtu_device_prebuild_info(game->device, &blas->desc.inputs);
    blas->desc.dest =
        engine_buffer(game, "blas", sizes.result_bytes, RTU_STATE_ACCELERATION_STRUCTURE);
    blas->desc.scratch =
        engine_buffer(game, "scratch", sizes.scratch_bytes, RTU_STATE_UNORDERED_ACCESS);
}

void engine_submit(engine *game, const rtu_queue *queue)
{
    cr_expect_eq(rtu_queue_submit(game->device, queue, 1, &game->list), RTU_OK);
    rtu_list_reset(game->list);
}

const logged_operation *engine_operation(const engine *game, const char *name)
{
    size_t i = 0;
    while (i < game->operation_count && strcmp(game->operations[i].name, name) != 0)
        i++;
    cr_assert(i < game->operation_count, "no operation '%s'", name);
    return &game->operations[i];
}

void engine_expect_clean(const engine *game)
{
    cr_expect_eq(game->diagnostic_count, 0, "%s", game->diagnostics[0].message);
}

void engine_expect_only(const engine *game, const char *rule, uint64_t line)
{
    cr_assert_eq(game->diagnostic_count, 1, "%zu diagnostics for %s: %s | %s",
                 game->diagnostic_count, rule, game->diagnostics[0].message,
                 game->diagnostics[1].message);
    cr_expect_str_eq(game->diagnostics[0].rule, rule, "%s", game->diagnostics[0].message);
    cr_expect_eq(game->diagnostics[0].line, line);
}
