/* Devices and lists on several threads at once. */
#include <criterion/criterion.h>
#include <pthread.h>

#include "engine.h"

typedef struct {
    const char *preset;
    uint32_t triangles;
    engine game;
} replay;

static void *build_twice(void *context)
{
    replay *work = context;
    engine_blas blas;
    engine_open(&work->game, work->preset);
    engine_prepare_blas(&work->game, &blas, work->triangles, RTU_BUILD_PREFER_FAST_TRACE);
    for (int i = 0; i < 2; i++) {
        rtu_list_build(work->game.list, &blas.desc, 0, NULL);
        engine_submit(&work->game, NULL);
    }
    engine_close(&work->game);
    return NULL;
}

Test(threads, two_devices_side_by_side_give_what_each_gives_alone)
{
    static replay alone[2] = {{.preset = "xbox-series-s", .triangles = 20000},
                              {.preset = "ps5", .triangles = 30000}};
    static replay together[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        together[i] = alone[i];
        build_twice(&alone[i]);
    }
    for (int i = 0; i < 2; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, build_twice, &together[i]), 0);

    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        const engine *expected = &alone[i].game;
        const engine *game = &together[i].game;
        engine_expect_clean(game);
        cr_expect_eq(game->operations[1].structure.primitives, together[i].triangles);
        cr_expect_eq(game->operations[1].structure.xxh3, expected->operations[1].structure.xxh3);
        cr_expect_eq(game->totals.usage.cycles, expected->totals.usage.cycles);
        cr_expect_eq(game->totals.usage.dram_read_bytes, expected->totals.usage.dram_read_bytes);
    }
}

typedef struct {
    const rtu_device *device;
    rtu_list *list;
    engine_blas blas;
    rtu_prebuild_info sizes;
} recorder;

static void *record_build(void *context)
{
    recorder *work = context;
    work->sizes = rtu_device_prebuild_info(work->device, &work->blas.desc.inputs);
    rtu_list_build(work->list, &work->blas.desc, 0, NULL);
    return NULL;
}

Test(threads, lists_are_recorded_while_the_device_works)
{
    engine game;
    engine_blas own;
    recorder recorders[2];
    pthread_t threads[2];
    engine_open(&game, "xbox-series-x");
    engine_prepare_blas(&game, &own, 5000, 0);
    for (uint32_t i = 0; i < 2; i++) {
        recorders[i] = (recorder){.device = game.device, .list = rtu_list_create()};
        engine_prepare_blas(&game, &recorders[i].blas, 10 + i, 0);
        cr_assert_eq(pthread_create(&threads[i], NULL, record_build, &recorders[i]), 0);
    }
    rtu_list_build(game.list, &own.desc, 0, NULL);
    engine_submit(&game, NULL);

    for (uint32_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        rtu_queue_submit(game.device, NULL, 1, &recorders[i].list);
        rtu_list_destroy(recorders[i].list);
    }
    engine_close(&game);

    engine_expect_clean(&game);
    cr_assert_eq(game.operation_count, 3);
    for (uint32_t i = 0; i < 2; i++) {
        cr_expect_eq(game.operations[1 + i].structure.primitives, 10 + i);
        cr_expect_eq(game.operations[1 + i].structure.result_bytes,
                     recorders[i].sizes.result_bytes);
    }
}
