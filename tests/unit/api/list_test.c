/* Recording command lists and submitting them. */
#include <criterion/criterion.h>
#include <string.h>

#include "engine.h"
#include "rtusim/support.h"

Test(list, keeps_its_own_copy_of_every_argument)
{
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 12, 0);
    rtu_address info = engine_buffer(&game, "info", 16, RTU_STATE_UNORDERED_ACCESS);

    struct {
        char text[8];
        engine_blas blas;
        rtu_postbuild_desc postbuild;
        rtu_postbuild_desc emit;
    } arguments = {
        "props", blas, {info, RTU_POSTBUILD_CURRENT_SIZE}, {info + 8, RTU_POSTBUILD_CURRENT_SIZE}};
    arguments.blas.desc.inputs.geometries = &arguments.blas.geometry;
    rtu_list_begin_marker(game.list, arguments.text);
    rtu_list_label(game.list, arguments.text, 77);
    rtu_list_build(game.list, &arguments.blas.desc, 1, &arguments.postbuild);
    rtu_list_end_marker(game.list);
    rtu_list_barrier_uav(game.list, 0);
    rtu_list_emit(game.list, &arguments.emit, 1, &arguments.blas.desc.dest);
    rtu_list_barrier_uav(game.list, 0);
    rtu_list_shader(game.list, &(rtu_shader_command){1, &arguments.blas.desc.dest, 1,
                                                     &arguments.postbuild.dest, .time_us = 1});
    memset(&arguments, 0x7f, sizeof arguments);
    engine_submit(&game, NULL);

    uint64_t sizes[2];
    cr_assert_eq(rtu_buffer_read(game.device, info, sizes, sizeof sizes), RTU_OK);
    engine_close(&game);

    engine_expect_clean(&game);
    const logged_operation *build = engine_operation(&game, "props");
    cr_expect_eq(build->structure.primitives, 12);
    cr_expect_eq(build->result.line, 77);
    cr_expect_str_eq(build->marker, "props");
    cr_expect_eq(sizes[0], build->structure.result_bytes);
    cr_expect_eq(sizes[1], build->structure.result_bytes);
    cr_expect_str_eq(engine_operation(&game, "emit:info+8")->marker, "");
}

Test(list, copies_the_geometries_behind_an_array_of_pointers)
{
    enum {
        GEOMETRIES = 300 /* Their copies fill several of the list's blocks. */
    };
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 2 * GEOMETRIES, 0);

    rtu_geometry_desc geometries[GEOMETRIES];
    const rtu_geometry_desc *pointers[GEOMETRIES];
    for (uint32_t i = 0; i < GEOMETRIES; i++) {
        geometries[i] = blas.geometry;
        geometries[i].triangles.vertex_count = 3;
        geometries[i].triangles.vertices.address += i * 9 * sizeof(float);
        pointers[i] = &geometries[i];
    }
    blas.desc.inputs =
        (rtu_build_inputs){RTU_BOTTOM_LEVEL, 0, GEOMETRIES, RTU_LAYOUT_ARRAY_OF_POINTERS,
                           .geometry_pointers = pointers};
    rtu_list_build(game.list, &blas.desc, 0, NULL);
    memset(geometries, 0x7f, sizeof geometries);
    memset(pointers, 0x7f, sizeof pointers);
    engine_submit(&game, NULL);
    engine_close(&game);

    engine_expect_clean(&game);
    cr_expect_eq(engine_operation(&game, "build_blas:blas")->structure.active_primitives,
                 GEOMETRIES);
}

Test(list, bad_inputs_reach_the_rules_without_being_followed)
{
    const rtu_geometry_desc one = {0};
    const rtu_geometry_desc *null_entry = NULL;
    const struct {
        rtu_build_inputs inputs;
        const char *rule;
    } cases[] = {
        {{RTU_BOTTOM_LEVEL, 0, 1, RTU_LAYOUT_ARRAY, .geometries = NULL}, "descs-null"},
        {{RTU_BOTTOM_LEVEL, 0, 1, RTU_LAYOUT_ARRAY_OF_POINTERS, .geometry_pointers = &null_entry},
         "descs-null"},
        {{RTU_BOTTOM_LEVEL, 0, UINT32_MAX, RTU_LAYOUT_ARRAY, .geometries = &one},
         "limit-geometries"},
        {{RTU_BOTTOM_LEVEL, 0, 1, 7, .instances = 256}, "enum-valid"},
        {{7, 0, 1, RTU_LAYOUT_ARRAY, .instances = 256}, "enum-valid"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        engine game;
        engine_blas blas;
        engine_open(&game, "xbox-series-x");
        engine_prepare_blas(&game, &blas, 1, 0);
        blas.desc.inputs = cases[i].inputs;
        rtu_list_build(game.list, &blas.desc, 0, NULL);
        engine_submit(&game, NULL);
        engine_close(&game);
        engine_expect_only(&game, cases[i].rule, 1);
    }
}

Test(list, runs_once_for_each_submit_on_the_bytes_of_that_moment)
{
    engine game;
    engine_open(&game, "xbox-series-x");
    rtu_address source = engine_buffer(&game, "source", 4, RTU_STATE_COPY_SOURCE);
    rtu_address dest = engine_buffer(&game, "dest", 4, RTU_STATE_COPY_DEST);
    rtu_list_copy_buffer(game.list, dest, source, 4);

    for (uint32_t written = 1; written <= 2; written++) {
        uint32_t too_late = 99;
        uint32_t copied = 0;
        rtu_buffer_write(game.device, source, &written, sizeof written);
        rtu_queue_submit(game.device, NULL, 1, &game.list);
        rtu_buffer_write(game.device, source, &too_late, sizeof too_late);
        rtu_buffer_read(game.device, dest, &copied, sizeof copied);
        cr_expect_eq(copied, written);
    }
    rtu_list_reset(game.list);
    engine_submit(&game, NULL);
    engine_close(&game);

    engine_expect_clean(&game);
    cr_expect_eq(game.operation_count, 2);
}

Test(list, two_lists_of_one_submit_need_a_barrier_and_two_submits_do_not)
{
    for (uint32_t submits = 1; submits <= 2; submits++) {
        engine game;
        engine_blas blas;
        engine_open(&game, "xbox-series-x");
        engine_prepare_blas(&game, &blas, 4, 0);
        rtu_list *lists[] = {game.list, rtu_list_create()};
        rtu_list_build(lists[0], &blas.desc, 0, NULL);
        blas.desc.dest = engine_buffer(&game, "other", 4096, RTU_STATE_ACCELERATION_STRUCTURE);
        rtu_list_build(lists[1], &blas.desc, 0, NULL);

        for (uint32_t i = 0; i < submits; i++)
            rtu_queue_submit(game.device, NULL, 2 / submits, &lists[i]);
        rtu_list_destroy(lists[1]);
        engine_close(&game);

        if (submits == 1)
            engine_expect_only(&game, "hazard-scratch", 2);
        else
            engine_expect_clean(&game);
    }
}

Test(list, a_serialized_structure_is_identified_and_a_released_one_is_gone)
{
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 4, 0);
    rtu_address blob = engine_buffer(&game, "blob", 65536, RTU_STATE_UNORDERED_ACCESS);
    uint32_t identity;
    rtu_device_identify(game.device, blob, &identity);
    cr_expect_eq(identity, RTU_IDENTIFIER_UNRECOGNIZED);

    rtu_list_build(game.list, &blas.desc, 0, NULL);
    rtu_list_barrier_uav(game.list, blas.desc.dest);
    rtu_list_copy(game.list, blob, blas.desc.dest, RTU_COPY_SERIALIZE);
    engine_submit(&game, NULL);
    rtu_device_identify(game.device, blob, &identity);
    cr_expect_eq(identity, RTU_IDENTIFIER_COMPATIBLE);
    engine_expect_clean(&game);

    rtu_structure_release(game.device, blas.desc.dest);
    rtu_list_copy(game.list, blob, blas.desc.dest, RTU_COPY_SERIALIZE);
    engine_submit(&game, NULL);
    engine_close(&game);
    cr_expect_eq(game.totals.skipped_operations, 1);
}
