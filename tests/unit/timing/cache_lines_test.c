/* What one cache level does with lines, sectors and dirty data. */
#include <criterion/criterion.h>

#include "support/replayer.h"

#define L2_ONLY "l0.size_kib=0 l1.size_kib=0 "

/* A way of this L2 holds 64 lines, so each aligned run of 64 has one line in every set. */
#define TWO_SMALL_WAYS L2_ONLY "l2.size_kib=16 l2.ways=2"
enum {
    WAY_BYTES = 8 * KIB
};

static rtu_traffic sweep_way(replayer *gpu, rtu_access access, uint64_t index)
{
    return replayer_run_step(gpu, (rtu_step){.access = access,
                                             .sweep_start = index * WAY_BYTES,
                                             .sweep_bytes = WAY_BYTES,
                                             .sweep_bytes_per_wave = 256});
}

Test(cache_lines, the_least_recently_used_line_is_replaced)
{
    replayer *gpu = replayer_create(TWO_SMALL_WAYS);
    static const struct {
        uint64_t index;
        uint64_t hits;
    } reads[] = {{0, 0}, {1, 0}, {0, 64}, {2, 0}, {0, 64}, {1, 0}, {2, 0}, {1, 64}};

    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        rtu_traffic traffic = sweep_way(gpu, RTU_LOAD, reads[i].index);
        cr_expect_eq(traffic.levels[2].reads, 64);
        cr_expect_eq(traffic.levels[2].read_hits, reads[i].hits, "read %zu", i);
    }
    replayer_destroy(gpu);
}

Test(cache_lines, a_buffer_of_exactly_its_size_fits_in_a_5_mib_cache)
{
    replayer *gpu = replayer_create(L2_ONLY);

    replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, 5 * MIB);
    replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, 5 * MIB);
    replayer_run(gpu, 0);
    cr_expect_eq(gpu->traffic[0].dram.read_bytes, 5 * MIB);
    cr_expect_eq(gpu->traffic[1].dram.read_bytes, 0);
    replayer_destroy(gpu);
}

Test(cache_lines, power_of_two_strides_do_not_pile_into_a_few_sets)
{
    /* 2,048 lines are a twentieth of the cache, and would overflow any 127 of its sets. */
    for (uint32_t stride_lines = 2; stride_lines <= 1 << 18; stride_lines *= 2) {
        replayer *gpu = replayer_create(L2_ONLY);
        rtu_request requests[2048];
        rtu_step step = {.access = RTU_LOAD, .request_count = 2048, .requests = requests};

        for (uint32_t i = 0; i < 2048; i++)
            requests[i] = (rtu_request){i * stride_lines, 0xf};
        replayer_run_step(gpu, step);
        cr_expect_eq(replayer_run_step(gpu, step).levels[2].read_hits, 2048);
        replayer_destroy(gpu);
    }
}

Test(cache_lines, a_miss_fetches_only_the_sectors_that_it_touches)
{
    replayer *gpu = replayer_create(L2_ONLY "l2.sector_bytes=64");

    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 7, 0x1).dram.read_bytes, 64);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 7, 0x2).dram.read_bytes, 0);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 7, 0x6).dram.read_bytes, 64);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 8, 0x6).dram.read_bytes, 128);
    replayer_destroy(gpu);
}

Test(cache_lines, a_store_fetches_nothing_and_a_read_completes_its_sector)
{
    replayer *gpu = replayer_create(L2_ONLY "l2.sector_bytes=64");
    rtu_traffic stored = replayer_touch(gpu, RTU_STORE, 7, 0x7);

    cr_expect_eq(stored.levels[2].writes, 1);
    cr_expect_eq(stored.levels[2].bytes, 96);
    cr_expect_eq(stored.dram.requests, 0);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 7, 0x3).levels[2].read_hits, 1);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 7, 0x4).dram.read_bytes, 64);
    replayer_destroy(gpu);
}

Test(cache_lines, dirty_pieces_are_written_back_once_by_whoever_evicts_them)
{
    replayer *gpu = replayer_create(TWO_SMALL_WAYS);

    replayer_touch(gpu, RTU_STORE, 3, 0x1);
    replayer_touch(gpu, RTU_STORE, 3, 0x5);
    rtu_traffic atomic = replayer_touch(gpu, RTU_ATOMIC, 4, 0x8);
    cr_expect_eq(atomic.levels[2].reads, 1);
    cr_expect_eq(atomic.dram.read_bytes, 64);

    cr_expect_eq(sweep_way(gpu, RTU_LOAD, 1).dram.write_bytes, 0);
    cr_expect_eq(sweep_way(gpu, RTU_LOAD, 2).dram.write_bytes, 2 * 32 + 32);
    cr_expect_eq(sweep_way(gpu, RTU_LOAD, 3).dram.write_bytes, 0);
    replayer_destroy(gpu);
}

Test(cache_lines, only_plain_loads_use_the_write_through_levels)
{
    replayer *gpu = replayer_create("");
    static const rtu_access passing[] = {RTU_STORE, RTU_COHERENT_LOAD, RTU_ATOMIC};

    for (size_t i = 0; i < 3; i++) {
        rtu_traffic traffic = replayer_touch(gpu, passing[i], 9, 0x3);
        for (size_t level = 0; level < 2; level++) {
            cr_expect_eq(traffic.levels[level].reads + traffic.levels[level].writes, 0);
            cr_expect_eq(traffic.levels[level].bytes, 64);
        }
    }

    /* The load takes one piece, but L0 fetches its whole line, half of which L2 has. */
    rtu_traffic load = replayer_touch(gpu, RTU_LOAD, 9, 0x1);
    cr_expect_eq(load.levels[0].read_hits + load.levels[1].read_hits, 0);
    cr_expect_eq(load.levels[0].bytes, 32);
    cr_expect_eq(load.levels[1].bytes, 128);
    cr_expect_eq(load.dram.read_bytes, 64);
    cr_expect_eq(replayer_touch(gpu, RTU_LOAD, 9, 0x8).levels[0].read_hits, 1);
    replayer_destroy(gpu);
}

Test(cache_lines, a_barrier_empties_the_write_through_levels_and_keeps_l2)
{
    /* A few sets are emptied one by one, and many all at once. */
    for (uint64_t lines = 4; lines <= 1024; lines *= 256) {
        replayer *gpu = replayer_create("");

        replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, lines * 128);
        replayer_add_stream(gpu, AFTER_PREVIOUS, 0, NO_ADDRESS, lines * 128);
        replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, lines * 128);
        replayer_run(gpu, 0);
        cr_expect_gt(gpu->traffic[1].levels[0].read_hits, lines * 9 / 10);
        cr_expect_eq(gpu->traffic[2].levels[0].read_hits, 0);
        cr_expect_eq(gpu->traffic[2].levels[1].read_hits, 0);
        cr_expect_eq(gpu->traffic[2].levels[2].read_hits, lines);
        replayer_destroy(gpu);
    }
}

Test(cache_lines, an_l3_with_short_lines_catches_write_backs_at_their_own_addresses)
{
    replayer *gpu = replayer_create(TWO_SMALL_WAYS " l3.size_kib=1024 l3.line_bytes=64");

    sweep_way(gpu, RTU_STORE, 1000);
    sweep_way(gpu, RTU_STORE, 1001);
    cr_expect_eq(sweep_way(gpu, RTU_STORE, 1002).levels[3].writes, 128);

    rtu_traffic reread = sweep_way(gpu, RTU_LOAD, 1000);
    cr_expect_eq(reread.levels[3].reads, 128);
    cr_expect_eq(reread.levels[3].read_hits, 128);
    cr_expect_eq(reread.dram.requests, 0);
    replayer_destroy(gpu);
}
