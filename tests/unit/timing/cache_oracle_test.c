/*
 * Random streams through the hierarchy and through a naive one, which keeps whole addresses and
 * time stamps. The two share only the choice of set.
 */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "support/replayer.h"
#include "timing/cache.h"

typedef struct {
    uint64_t address;
    uint64_t last_use; /* 0 if the way is empty. */
    uint32_t valid;
    uint32_t dirty;
} naive_way;

typedef struct {
    rtu_level levels[RTU_CACHE_LEVELS];
    rtu_cache indexers[RTU_CACHE_LEVELS];
    naive_way *ways[RTU_CACHE_LEVELS];
    uint64_t clock;
    rtu_traffic traffic;
} naive_gpu;

typedef struct {
    rtu_access access;
    uint32_t cu;
    uint32_t line;
    uint32_t pieces;
} naive_request;

static void serve(naive_gpu *gpu, uint32_t index, naive_request request);

static uint64_t bytes_of(uint32_t pieces)
{
    return (uint64_t)__builtin_popcount(pieces) * RTU_PIECE_BYTES;
}

/* The way that holds an address, or else its set's oldest. */
static naive_way *find_way(naive_gpu *gpu, uint32_t index, naive_request request, uint64_t address)
{
    rtu_cache_location at =
        rtu_cache_locate(&gpu->indexers[index].shape, rtu_regroup(rtu_splat(request.line)),
                         rtu_splat(request.cu << RTU_CU_SHIFT | request.pieces));
    naive_way *set = gpu->ways[index] + at.first_word[0];
    naive_way *oldest = set;

    for (naive_way *way = set; way < set + gpu->levels[index].ways; way++) {
        if (way->last_use && way->address == address)
            return way;
        if (way->last_use < oldest->last_use)
            oldest = way;
    }
    return oldest;
}

static void serve_line(naive_gpu *gpu, uint32_t index, naive_request request, uint64_t address)
{
    rtu_level_traffic *traffic = &gpu->traffic.levels[index];
    uint32_t sector_pieces = (uint32_t)gpu->levels[index].sector_bytes / RTU_PIECE_BYTES;
    naive_way *way = find_way(gpu, index, request, address);
    naive_way victim = {0};
    uint32_t fetched = 0;

    if (!way->last_use || way->address != address) {
        victim = *way;
        *way = (naive_way){.address = address};
    }
    way->last_use = ++gpu->clock;
    for (uint32_t first = 0; first < 4 && request.access != RTU_STORE; first += sector_pieces) {
        uint32_t sector = ((1U << sector_pieces) - 1) << first;
        if ((request.pieces & sector) && (way->valid & sector) != sector)
            fetched |= sector;
    }
    way->valid |= fetched | request.pieces;
    if (request.access == RTU_STORE || request.access == RTU_ATOMIC)
        way->dirty |= request.pieces;

    traffic->writes += request.access == RTU_STORE;
    traffic->reads += request.access != RTU_STORE;
    traffic->read_hits += request.access != RTU_STORE && !fetched;
    serve(gpu, index + 1, (naive_request){RTU_LOAD, request.cu, request.line, fetched});
    serve(gpu, index + 1,
          (naive_request){RTU_STORE, request.cu, (uint32_t)(victim.address / 128), victim.dirty});
}

static void serve(naive_gpu *gpu, uint32_t index, naive_request request)
{
    while (index < RTU_CACHE_LEVELS && gpu->levels[index].size_bytes == 0)
        index++;
    if (index == RTU_CACHE_LEVELS) {
        rtu_dram_traffic *dram = &gpu->traffic.dram;
        *(request.access == RTU_STORE ? &dram->write_bytes : &dram->read_bytes) +=
            bytes_of(request.pieces);
        return;
    }

    uint32_t line_pieces = (uint32_t)gpu->levels[index].line_bytes / RTU_PIECE_BYTES;
    for (uint32_t first = 0; first < 4; first += line_pieces) {
        naive_request part = request;
        part.pieces &= ((1U << line_pieces) - 1) << first;
        if (!part.pieces)
            continue;
        gpu->traffic.levels[index].bytes += bytes_of(part.pieces);
        if (gpu->levels[index].write_back || part.access == RTU_LOAD)
            serve_line(gpu, index, part, (uint64_t)part.line * 128 + (uint64_t)first * 32);
        else
            serve(gpu, index + 1, part);
    }
}

static void empty_write_through_levels(naive_gpu *gpu)
{
    for (uint32_t i = 0; i < RTU_CACHE_LEVELS; i++) {
        for (size_t way = 0; !gpu->levels[i].write_back && way < gpu->indexers[i].word_count; way++)
            gpu->ways[i][way] = (naive_way){0};
    }
}

/* Near and far reuse, at both ends of physical memory. */
static uint32_t random_line(uint64_t *state)
{
    static const uint32_t ranges[] = {64, 1024, 16384};
    uint32_t offset = random_below(state, ranges[random_below(state, 3)]);
    return random_below(state, 4) ? offset : (1U << 30) - 1 - offset;
}

static void add_random_kernel(replayer *real, naive_gpu *naive, uint64_t *state)
{
    enum {
        STEPS = 6,
        MOST_REQUESTS = 600
    };
    static const rtu_access accesses[] = {RTU_LOAD,  RTU_LOAD,   RTU_LOAD,         RTU_STORE,
                                          RTU_STORE, RTU_ATOMIC, RTU_COHERENT_LOAD};
    rtu_request requests[STEPS][MOST_REQUESTS];
    rtu_step steps[STEPS];
    uint32_t most_requests = random_below(state, 2) ? MOST_REQUESTS : 20;
    bool after_barrier = random_below(state, 3) == 0;

    if (after_barrier)
        empty_write_through_levels(naive);
    for (uint32_t i = 0; i < STEPS; i++) {
        steps[i] = (rtu_step){.access = accesses[random_below(state, 7)], .requests = requests[i]};
        steps[i].request_count = random_below(state, most_requests);
        for (uint32_t j = 0; j < steps[i].request_count; j++) {
            uint32_t wave = random_below(state, 32);
            uint32_t line = random_line(state);
            uint32_t pieces = 1 + random_below(state, 15);
            uint32_t cu = wave % (uint32_t)real->config->gpu_compute_units;
            requests[i][j] = (rtu_request){line, wave << 4 | pieces};
            serve(naive, 0, (naive_request){steps[i].access, cu, line, pieces});
        }
    }
    kernel_add_chunk(replayer_add_kernel(real, after_barrier ? AFTER_BARRIER : AFTER_PREVIOUS), 32,
                     steps, STEPS);
}

static void expect_same_counts(const char *settings, bool use_avx2)
{
    replayer *real = replayer_create_on(settings, 1, use_avx2);
    naive_gpu naive = {0};
    uint64_t state = 1;

    for (uint32_t i = 0; i < RTU_CACHE_LEVELS; i++) {
        naive.levels[i] = rtu_level_of(real->config, i);
        if (naive.levels[i].size_bytes > 0)
            cr_assert(rtu_cache_init(&naive.indexers[i], real->config, i));
        naive.ways[i] = calloc(naive.indexers[i].word_count + 1, sizeof(naive_way));
    }
    for (uint32_t i = 0; i < 40; i++)
        add_random_kernel(real, &naive, &state);

    rtu_traffic traffic = replayer_run(real, 0);
    cr_expect_gt(naive.traffic.dram.write_bytes, 0, "%s", settings);
    cr_expect_eq(traffic.dram.read_bytes, naive.traffic.dram.read_bytes, "%s", settings);
    cr_expect_eq(traffic.dram.write_bytes, naive.traffic.dram.write_bytes, "%s", settings);
    for (uint32_t i = 0; i < RTU_CACHE_LEVELS; i++) {
        cr_expect_arr_eq(&traffic.levels[i], &naive.traffic.levels[i], sizeof(rtu_level_traffic),
                         "l%u of %s", i, settings);
        rtu_cache_free(&naive.indexers[i]);
        free(naive.ways[i]);
    }
    replayer_destroy(real);
}

Test(cache_oracle, every_shape_counts_as_a_naive_lru_cache_does)
{
    static const char *const shapes[] = {
        "l2.size_kib=640",
        "gpu.compute_units=5 gpu.shader_arrays=3 l0.size_kib=3 l0.ways=3 l0.sector_bytes=32 "
        "l1.size_kib=21 l1.ways=7 l1.sector_bytes=64 l2.size_kib=143 l2.ways=13",
        "l0.ways=1 l1.ways=32 l2.size_kib=8 l2.ways=1 l2.sector_bytes=128",
        "l0.ways=32 l0.sector_bytes=32 l1.size_kib=0 l2.size_kib=256 l2.ways=32 l2.sector_bytes=32",
        "l2.size_kib=128 l3.size_kib=384 l3.line_bytes=64",
        "l0.line_bytes=32 l0.sector_bytes=32 l1.line_bytes=64 l1.sector_bytes=32 l2.size_kib=64 "
        "l2.ways=8 l3.size_kib=200 l3.ways=20 l3.line_bytes=32 l3.sector_bytes=32",
        "dram.channels=6 dram.standard_channels=2 l2.size_kib=160",
    };

    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        expect_same_counts(shapes[i], false);
        expect_same_counts(shapes[i], rtu_host_has_avx2());
    }
}
