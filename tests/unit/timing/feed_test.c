/* Which CU a request comes from, and the order in which the caches see it. */
#include <criterion/criterion.h>

#include "support/replayer.h"

/* Each of so many waves reads line 5. */
static void add_readers(rtu_kernel *kernel, uint32_t wave_count)
{
    rtu_request requests[32];

    for (uint32_t wave = 0; wave < wave_count; wave++)
        requests[wave] = (rtu_request){5, wave << 4 | 0x1};
    rtu_step step = {.access = RTU_LOAD, .request_count = wave_count, .requests = requests};
    kernel_add_chunk(kernel, wave_count, &step, 1);
}

static uint64_t misses(rtu_level_traffic traffic)
{
    return traffic.reads - traffic.read_hits;
}

Test(feed, groups_go_to_the_cus_and_arrays_in_turn)
{
    /* Waves of a group, the CUs that 30 waves then reach out of 12, and those CUs' arrays of 5. */
    static const uint32_t cases[][3] = {{1, 12, 5}, {3, 10, 5}, {8, 4, 4}, {32, 1, 1}};

    for (size_t i = 0; i < 4; i++) {
        replayer *gpu = replayer_create("gpu.compute_units=12 gpu.shader_arrays=5");
        rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_BARRIER);
        kernel->group_waves = cases[i][0];
        add_readers(kernel, 30);

        rtu_traffic traffic = replayer_run(gpu, 0);
        cr_expect_eq(misses(traffic.levels[0]), cases[i][1]);
        cr_expect_eq(misses(traffic.levels[1]), cases[i][2]);
        replayer_destroy(gpu);
    }
}

Test(feed, a_joined_kernel_starts_on_the_next_cu)
{
    replayer *gpu = replayer_create("gpu.compute_units=4");

    add_readers(replayer_add_kernel(gpu, AFTER_BARRIER), 3);
    add_readers(replayer_add_kernel(gpu, BESIDE_PREVIOUS), 3);
    replayer_run(gpu, 0);
    cr_expect_eq(misses(gpu->traffic[0].levels[0]), 3);
    cr_expect_eq(misses(gpu->traffic[1].levels[0]), 1);
    replayer_destroy(gpu);
}

/* Two chunks that each read their own 8 KiB twice, through a cache of 8 KiB. */
static uint64_t rereads_that_hit(uint32_t waves_per_simd)
{
    replayer *gpu = replayer_create("gpu.compute_units=2 gpu.simds_per_cu=2 l0.size_kib=0 "
                                    "l1.size_kib=0 l2.size_kib=8 l2.ways=1");
    rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_BARRIER);

    kernel->waves_per_simd = waves_per_simd;
    for (uint32_t chunk = 0; chunk < 2; chunk++) {
        rtu_step read = {.access = RTU_LOAD,
                         .sweep_start = chunk * 8 * KIB,
                         .sweep_bytes = 8 * KIB,
                         .sweep_first_wave = chunk * 32,
                         .sweep_bytes_per_wave = 256};
        kernel_add_chunk(kernel, 32, (rtu_step[]){read, read}, 2);
    }
    uint64_t hits = replayer_run(gpu, 0).levels[2].read_hits;
    replayer_destroy(gpu);
    return hits;
}

Test(feed, only_chunks_that_are_resident_together_interleave)
{
    cr_expect_eq(rereads_that_hit(16), 0);
    cr_expect_eq(rereads_that_hit(15), 128);
    cr_expect_eq(rereads_that_hit(1), 128);
}

Test(feed, a_kernel_without_addresses_has_no_traffic_and_still_brings_its_barrier)
{
    replayer *gpu = replayer_create("");
    rtu_traffic none = {0};

    add_readers(replayer_add_kernel(gpu, AFTER_BARRIER), 1);
    kernel_add_chunk(replayer_add_kernel(gpu, AFTER_BARRIER), 32, NULL, 0);
    add_readers(replayer_add_kernel(gpu, AFTER_PREVIOUS), 1);
    gpu->traffic[1].dram.read_bytes = 1;
    replayer_run(gpu, 0);
    cr_expect_arr_eq(&gpu->traffic[1], &none, sizeof none);
    cr_expect_eq(misses(gpu->traffic[2].levels[0]), 1);
    replayer_destroy(gpu);
}

/* The list that a sweep stands for, byte by byte. */
static rtu_step as_list(rtu_step sweep, rtu_request *requests)
{
    rtu_step list = {.access = sweep.access, .requests = requests};

    for (uint64_t offset = 0; offset < sweep.sweep_bytes; offset++) {
        uint64_t address = sweep.sweep_start + offset;
        uint32_t wave = sweep.sweep_first_wave + (uint32_t)(offset / sweep.sweep_bytes_per_wave);
        if (offset % sweep.sweep_bytes_per_wave == 0 || address % RTU_LINE_BYTES == 0)
            requests[list.request_count++] = (rtu_request){(uint32_t)(address / 128), wave << 4};
        requests[list.request_count - 1].wave_and_pieces |= 1U << address % 128 / 32;
    }
    return list;
}

Test(feed, a_sweep_makes_the_requests_of_its_waves_bytes)
{
    static const uint32_t cases[][3] = {
        /* Start, size, and bytes for each wave. */
        {0, 4096, 128},     {384, 1000, 384},      {896, 1, 128},         {64, 4096, 128},
        {1020, 6144, 192},  {100, 900, 4},         {4100, 5000, 1000},    {128, 2048, 64},
        {3, 32, 1},         {1280, 300000, 16384}, {1284, 300000, 12000}, {1000, 400000, 150000},
        {0, 300000, 131072}};
    static rtu_request requests[4096];
    static const uint32_t masks[] = {0, 1, 3};

    for (size_t i = 0; i < 3 * sizeof cases / sizeof *cases; i++) {
        replayer *gpu = replayer_create("l0.size_kib=256 l0.ways=16 l0.sector_bytes=32");
        rtu_step sweep = {.access = RTU_LOAD,
                          .sweep_start = ((uint64_t)5 << 32) + cases[i / 3][0],
                          .sweep_bytes = cases[i / 3][1],
                          .sweep_first_wave = 7,
                          .sweep_bytes_per_wave = cases[i / 3][2]};
        rtu_step list = as_list(sweep, requests);

        /* The list hits in L0 only if the sweep brought the same pieces to the same CUs. */
        kernel_add_chunk(replayer_add_kernel(gpu, AFTER_BARRIER), 256, &sweep, 1);
        kernel_add_chunk(replayer_add_kernel(gpu, AFTER_PREVIOUS), 256, &list, 1);
        replayer_run(gpu, masks[i % 3]);
        rtu_level_traffic swept = gpu->traffic[0].levels[0];
        rtu_level_traffic listed = gpu->traffic[1].levels[0];
        cr_expect_eq(swept.reads, listed.reads, "case %zu", i);
        cr_expect_eq(swept.bytes, listed.bytes, "case %zu", i);
        cr_expect_eq(misses(listed), 0, "case %zu", i);
        cr_expect(masks[i % 3] != 0 || listed.reads == list.request_count, "case %zu", i);
        replayer_destroy(gpu);
    }
}

Test(feed, a_warm_up_fills_the_caches_but_counts_for_nothing)
{
    replayer *gpu = replayer_create("");
    rtu_step sweep = {.access = RTU_COHERENT_LOAD, .sweep_bytes = KIB, .sweep_bytes_per_wave = KIB};
    rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_BARRIER);
    kernel_add_chunk(kernel, 1, &sweep, 1);
    kernel->chunks[0]->is_warm_up = true;
    kernel_add_chunk(kernel, 1, &sweep, 1);

    rtu_traffic traffic = replayer_run(gpu, 0);
    cr_expect_eq(traffic.levels[2].reads, 8);
    cr_expect_eq(traffic.levels[2].read_hits, 8);
    cr_expect_eq(traffic.dram.read_bytes, 0);
    replayer_destroy(gpu);
}

Test(feed, a_warm_up_takes_its_own_dram_time_with_it)
{
    replayer *gpu = replayer_create("");
    rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_BARRIER);
    for (uint64_t half = 0; half < 2; half++) {
        rtu_step sweep = {
            .sweep_start = half * MIB, .sweep_bytes = MIB, .sweep_bytes_per_wave = MIB};
        kernel_add_chunk(kernel, 1, &sweep, 1);
    }
    kernel->chunks[0]->is_warm_up = true;

    /* A stream of loads reaches more than 80% of the peak. */
    rtu_dram_traffic dram = replayer_run(gpu, 0).dram;
    cr_expect_eq(dram.read_bytes, MIB);
    cr_expect_lt(dram.occupancy_bytes, MIB * 5 / 4);
    replayer_destroy(gpu);
}
