/* Queues, fences, frames and the host's calls. */
#include <criterion/criterion.h>

#include "engine.h"

static const rtu_queue ASYNC = {RTU_LIST_COMPUTE, "async"};

Test(queue, waits_for_a_fence_that_is_signalled_later)
{
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 100, 0);
    rtu_address copy = engine_buffer(&game, "copy", 65536, RTU_STATE_ACCELERATION_STRUCTURE);

    rtu_queue_wait(game.device, NULL, "built", 1);
    rtu_list_copy(game.list, copy, blas.desc.dest, RTU_COPY_CLONE);
    engine_submit(&game, NULL);
    rtu_list_build(game.list, &blas.desc, 0, NULL);
    engine_submit(&game, &ASYNC);
    rtu_queue_signal(game.device, &ASYNC, "built", 1);
    engine_close(&game);

    engine_expect_clean(&game);
    const logged_operation *build = engine_operation(&game, "build_blas:blas");
    const logged_operation *clone = engine_operation(&game, "clone:copy");
    cr_expect_str_eq(build->queue, "async");
    cr_expect_str_eq(clone->queue, "direct");
    cr_expect(build->result.end_cycle > 0);
    cr_expect(clone->result.start_cycle >= build->result.end_cycle);
    cr_expect_eq(clone->structure.xxh3, build->structure.xxh3);
}

Test(queue, gives_its_type_to_the_lists_on_it)
{
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 1, 0);
    rtu_list_build(game.list, &blas.desc, 0, NULL);
    engine_submit(&game, &(rtu_queue){.type = RTU_LIST_COPY});
    engine_close(&game);
    engine_expect_only(&game, "list-type", 1);
}

Test(queue, a_size_is_read_back_after_its_fence_and_used_in_the_next_frame)
{
    engine game;
    engine_blas blas;
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &blas, 100, RTU_BUILD_ALLOW_COMPACTION);
    rtu_address info = engine_buffer(&game, "info", 8, RTU_STATE_UNORDERED_ACCESS);
    rtu_list_build(game.list, &blas.desc, 1,
                   &(rtu_postbuild_desc){info, RTU_POSTBUILD_COMPACTED_SIZE});
    engine_submit(&game, &ASYNC);
    rtu_queue_signal(game.device, &ASYNC, "sized", 5);
    rtu_device_end_frame(game.device);

    uint64_t size_bytes = 0;
    rtu_buffer_read_after(game.device, "sized", 5, info, &size_bytes, sizeof size_bytes);
    rtu_address small = engine_buffer(&game, "small", size_bytes, RTU_STATE_ACCELERATION_STRUCTURE);
    rtu_list_copy(game.list, small, blas.desc.dest, RTU_COPY_COMPACT);
    engine_submit(&game, NULL);
    engine_close(&game);

    engine_expect_clean(&game);
    const logged_operation *build = engine_operation(&game, "build_blas:blas");
    cr_expect_eq(size_bytes, build->structure.compacted_bytes);
    cr_expect_eq(build->result.frame, 0);
    cr_expect_eq(engine_operation(&game, "compact:small")->result.frame, 1);
}

Test(host, a_freed_buffer_cannot_be_read)
{
    engine game;
    engine_open(&game, "xbox-series-x");
    rtu_address buffer = engine_buffer(&game, "gone", 4, RTU_STATE_COMMON);
    uint32_t value = 7;
    rtu_buffer_write(game.device, buffer, &value, sizeof value);
    rtu_buffer_free(game.device, buffer);
    cr_expect_eq(rtu_buffer_read(game.device, buffer, &value, sizeof value), RTU_OK);
    engine_close(&game);

    cr_expect_eq(value, 0);
    engine_expect_only(&game, "range-mapped", 0);
}

Test(host, the_profile_decides_whether_a_common_buffer_is_promoted)
{
    for (uint32_t profile = RTU_PROFILE_XBOX; profile <= RTU_PROFILE_WINDOWS; profile++) {
        engine game;
        engine_blas blas;
        engine_open(&game, "xbox-series-x");
        rtu_device_set_profile(game.device, profile, RTU_SIZES_NATIVE);
        engine_prepare_blas(&game, &blas, 1, 0);
        blas.desc.scratch = engine_buffer(&game, "common", 65536, RTU_STATE_COMMON);
        rtu_list_build(game.list, &blas.desc, 0, NULL);
        engine_submit(&game, NULL);
        engine_close(&game);

        if (profile == RTU_PROFILE_XBOX)
            engine_expect_only(&game, "scratch-state", 1);
        else
            engine_expect_clean(&game);
    }
}
