/* The metered sorts against literal ones, which gather and scatter every key where it really goes.
 */
#include <math.h>
#include <stdlib.h>

#include "builds.h"
#include "bvh/sort.h"
#include "support/replayer.h"

enum {
    KEYS = 1 << 16,
    DIGITS = 16,
    PASSES = 8,
    BLOCKS = KEYS / RTU_RADIX_BLOCK_KEYS,
    ARRAY_BYTES = 4 * KEYS
};

static const rtu_sort_buffers buffers = {
    KEYS, {0, ARRAY_BYTES}, {2 * ARRAY_BYTES, 3 * ARRAY_BYTES}, 4 * ARRAY_BYTES};

typedef struct {
    uint32_t keys[2][KEYS];
    uint32_t places[KEYS]; /* Where the pass puts each key. */
    uint32_t pass;
    bool is_radix;
} literal_sort;

static void read_keys(void *context, const rtu_chunk *chunk)
{
    const literal_sort *sort = context;
    rtu_meter_stream(chunk->meter, RTU_LOAD, buffers.keys[sort->pass % 2], 4);
}

/* A counter for each digit of each block, with those of one digit side by side. */
static void touch_histograms(const rtu_chunk *chunk, rtu_access access)
{
    uint32_t counters[RTU_CHUNK_THREADS / RTU_RADIX_BLOCK_KEYS * DIGITS];
    uint32_t first_block = (uint32_t)chunk->first / RTU_RADIX_BLOCK_KEYS;
    for (uint32_t i = 0; i < RTU_COUNT_OF(counters); i++)
        counters[i] = i % DIGITS * BLOCKS + first_block + i / DIGITS;
    rtu_meter_gather(chunk->meter, access, rtu_words(buffers.histograms),
                     (rtu_lanes){.count = RTU_COUNT_OF(counters), .items = counters});
}

static void count_digits(void *context, const rtu_chunk *chunk)
{
    read_keys(context, chunk);
    touch_histograms(chunk, RTU_STORE);
}

static void scan(void *context, const rtu_chunk *chunk)
{
    (void)context;
    rtu_meter_stream(chunk->meter, RTU_LOAD, buffers.histograms, 4);
    rtu_meter_stream(chunk->meter, RTU_STORE, buffers.histograms, 4);
}

static void scatter(void *context, const rtu_chunk *chunk)
{
    const literal_sort *sort = context;
    rtu_lanes lanes = {.count = chunk->count, .items = sort->places + chunk->first};
    uint32_t from = sort->pass % 2;

    if (sort->is_radix)
        touch_histograms(chunk, RTU_LOAD);
    read_keys(context, chunk);
    if (sort->pass > 0)
        rtu_meter_stream(chunk->meter, RTU_LOAD, buffers.indices[from], 4);
    rtu_meter_gather(chunk->meter, RTU_STORE, rtu_words(buffers.keys[!from]), lanes);
    rtu_meter_gather(chunk->meter, RTU_STORE, rtu_words(buffers.indices[!from]), lanes);
}

static void run_pass(rtu_runner *runner, literal_sort *sort, uint32_t threads, rtu_chunk_task *task)
{
    rtu_run_kernel(runner, (rtu_kernel_shape){.phase = RTU_PHASE_SORT, .threads = threads}, task,
                   sort);
}

static void move_keys(rtu_runner *runner, literal_sort *sort)
{
    for (uint32_t i = 0; i < KEYS; i++)
        sort->keys[!(sort->pass % 2)][sort->places[i]] = sort->keys[sort->pass % 2][i];
    run_pass(runner, sort, KEYS, scatter);
    sort->pass++;
}

static void radix_sort(rtu_runner *runner, literal_sort *sort)
{
    while (sort->pass < PASSES) {
        const uint32_t *keys = sort->keys[sort->pass % 2];
        uint32_t place = 0;
        for (uint32_t digit = 0; digit < DIGITS; digit++) {
            for (uint32_t i = 0; i < KEYS; i++) {
                if ((keys[i] >> 4 * sort->pass) % DIGITS == digit)
                    sort->places[i] = place++;
            }
        }
        run_pass(runner, sort, KEYS, count_digits);
        run_pass(runner, sort, BLOCKS * DIGITS, scan);
        move_keys(runner, sort);
    }
}

static void merge_sort(rtu_runner *runner, literal_sort *sort)
{
    for (uint32_t i = 0; i < KEYS; i++) {
        uint32_t first = i - i % RTU_LOCAL_SORT_KEYS;
        sort->places[i] = first;
        for (uint32_t other = first; other < first + RTU_LOCAL_SORT_KEYS; other++)
            sort->places[i] += sort->keys[0][other] < sort->keys[0][i];
    }
    move_keys(runner, sort);

    for (uint32_t run = RTU_LOCAL_SORT_KEYS; run < KEYS; run *= 2) {
        const uint32_t *keys = sort->keys[sort->pass % 2];
        for (uint32_t first = 0; first < KEYS; first += 2 * run) {
            uint32_t left = first;
            uint32_t right = first + run;
            for (uint32_t place = first; place < first + 2 * run; place++) {
                bool takes_left =
                    right == first + 2 * run || (left < first + run && keys[left] < keys[right]);
                sort->places[takes_left ? left++ : right++] = place;
            }
        }
        move_keys(runner, sort);
    }
}

/* Distinct 30-bit keys, in runs of neighbours that come in no order. */
static void sort_literally(rtu_runner *runner, uint32_t run_keys)
{
    literal_sort *sort = calloc(1, sizeof *sort);
    cr_assert_not_null(sort);
    uint64_t seed = 5;
    uint32_t region = 0;
    for (uint32_t i = 0; i < KEYS; i++) {
        region = i % run_keys == 0 ? random_below(&seed, 1 << 14) : region;
        sort->keys[0][i] = region << 16 | (i * 40503U) % KEYS;
    }

    sort->is_radix = runner->config->builder_sort == RTU_SORT_RADIX;
    (sort->is_radix ? radix_sort : merge_sort)(runner, sort);
    uint32_t disorders = 0;
    for (uint32_t i = 1; i < KEYS; i++)
        disorders += sort->keys[sort->pass % 2][i - 1] >= sort->keys[sort->pass % 2][i];
    cr_expect_eq(disorders, 0);
    free(sort);
}

/* With run_keys 0 the sort is the metered one. */
static double dram_bytes_of_sort(const char *settings, uint32_t run_keys)
{
    replayer *gpu = replayer_create(settings);
    rtu_job job = {0};
    rtu_worker worker = {0};
    rtu_runner runner = {.config = gpu->config, .job = &job, .timing_on = true, .workers = &worker};
    if (run_keys > 0)
        sort_literally(&runner, run_keys);
    else
        rtu_meter_sort(&runner, buffers);

    uint64_t bytes = 0;
    for (size_t k = 0; k < job.recording.kernel_count; k++) {
        rtu_traffic traffic;
        rtu_replay_entry entry = {&job.recording.kernels[k], false, true, &traffic};
        cr_assert(rtu_hierarchy_replay(gpu->hierarchy, &entry, 1, 0));
        bytes += traffic.dram.read_bytes + traffic.dram.write_bytes;
    }
    rtu_recording_clear(&job.recording);
    rtu_worker_free(&worker);
    replayer_destroy(gpu);
    return (double)bytes;
}

/* The GPU is shrunk with the keys, so that the arrays overflow L2 as a million keys would. */
Test(sort, sweeps_move_the_dram_bytes_of_a_literal_sort)
{
    static const char *const gpus[] = {
        "gpu.compute_units=4 l2.size_kib=320 builder.sort=radix",
        "gpu.compute_units=4 l2.size_kib=320 builder.sort=merge",
    };
    /* Meshes list neighbours together. Shuffled keys make a merge evict half-written lines. */
    static const struct {
        uint32_t run_keys;
        double tolerance;
    } inputs[] = {{256, 0.05}, {1, 0.15}};

    for (size_t i = 0; i < RTU_COUNT_OF(gpus); i++) {
        double metered = dram_bytes_of_sort(gpus[i], 0);
        for (size_t j = 0; j < RTU_COUNT_OF(inputs); j++) {
            double literal = dram_bytes_of_sort(gpus[i], inputs[j].run_keys);
            cr_expect_gt(literal, 16.0 * ARRAY_BYTES);
            cr_expect_lt(fabs(metered / literal - 1), inputs[j].tolerance, "%s: %g against %g",
                         gpus[i], metered, literal);
        }
    }
}
