/* A memory hierarchy with hand-made kernels to run through it. */
#include "support/replayer.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"

enum {
    CHUNK_WAVES = 32,
    STREAM_WAVE_BYTES = 512
};

rtu_config *config_with(const char *settings)
{
    rtu_config *config = rtu_config_create();
    char key[64];
    char value[64];
    int length = 0;
    rtu_error error;

    cr_assert_not_null(config);
    for (; sscanf(settings, " %63[^=]=%63s%n", key, value, &length) == 2; settings += length)
        cr_assert(rtu_config_set(config, key, value, &error), "%s", error.text);
    return config;
}

replayer *replayer_create_on(const char *settings, uint32_t thread_count, bool use_avx2)
{
    replayer *self = calloc(1, sizeof *self);
    rtu_error error;

    cr_assert_not_null(self);
    self->config = config_with(settings);
    cr_assert(rtu_hierarchy_check(self->config, &error), "%s", error.text);
    self->threads = rtu_threads_create(thread_count);
    self->hierarchy = rtu_hierarchy_create(self->config, self->threads, use_avx2);
    cr_assert_not_null(self->hierarchy);
    return self;
}

replayer *replayer_create(const char *settings)
{
    return replayer_create_on(settings, 1, rtu_host_has_avx2());
}

void replayer_destroy(replayer *self)
{
    rtu_hierarchy_destroy(self->hierarchy);
    rtu_threads_destroy(self->threads);
    rtu_config_destroy(self->config);
    free(self);
}

rtu_kernel *replayer_add_kernel(replayer *self, replayer_order order)
{
    size_t index = self->entry_count++;

    cr_assert_lt(index, REPLAYER_MOST_ENTRIES);
    self->kernels[index] = (rtu_kernel){.group_waves = 1, .waves_per_simd = 64};
    self->entries[index] = (rtu_replay_entry){.kernel = &self->kernels[index],
                                              .joins_previous = order == BESIDE_PREVIOUS,
                                              .after_barrier = order == AFTER_BARRIER,
                                              .traffic = &self->traffic[index]};
    return &self->kernels[index];
}

void kernel_add_chunk(rtu_kernel *kernel, uint32_t wave_count, const rtu_step *steps,
                      uint32_t step_count)
{
    size_t size_bytes = sizeof(rtu_chunk_log) + step_count * sizeof *steps;
    for (uint32_t i = 0; i < step_count; i++)
        size_bytes += steps[i].request_count * sizeof(rtu_request);

    rtu_chunk_log *chunk = malloc(size_bytes);
    rtu_chunk_log **chunks = realloc(kernel->chunks, (kernel->chunk_count + 1) * sizeof(void *));
    if (!chunk || !chunks)
        abort();
    *chunk = (rtu_chunk_log){(uint32_t)kernel->waves, wave_count, step_count, false};
    kernel->chunks = chunks;
    kernel->chunks[kernel->chunk_count++] = chunk;
    kernel->waves += wave_count;

    rtu_request *requests = (rtu_request *)(chunk->steps + step_count);
    for (uint32_t i = 0; i < step_count; i++) {
        chunk->steps[i] = steps[i];
        chunk->steps[i].requests = requests;
        for (uint32_t j = 0; j < steps[i].request_count; j++)
            *requests++ = steps[i].requests[j];
    }
}

void replayer_add_stream(replayer *self, replayer_order order, uint64_t from, uint64_t to,
                         uint64_t size_bytes)
{
    rtu_kernel *kernel = replayer_add_kernel(self, order);

    for (uint64_t done = 0; done < size_bytes; done += CHUNK_WAVES * STREAM_WAVE_BYTES) {
        rtu_step load = {.access = RTU_LOAD,
                         .sweep_start = from + done,
                         .sweep_bytes = rtu_min(size_bytes - done, CHUNK_WAVES * STREAM_WAVE_BYTES),
                         .sweep_first_wave = (uint32_t)kernel->waves,
                         .sweep_bytes_per_wave = STREAM_WAVE_BYTES};
        rtu_step steps[2] = {load, load};
        steps[1].access = RTU_STORE;
        steps[1].sweep_start = to + done;

        uint32_t first = from == NO_ADDRESS ? 1 : 0;
        uint32_t end = to == NO_ADDRESS ? 1 : 2;
        kernel_add_chunk(kernel, (uint32_t)rtu_div_up(load.sweep_bytes, STREAM_WAVE_BYTES),
                         steps + first, end - first);
    }
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

void replayer_add_scatter(replayer *self, replayer_order order, rtu_access access, uint64_t start,
                          uint64_t range_bytes, uint32_t access_bytes, uint32_t count)
{
    rtu_kernel *kernel = replayer_add_kernel(self, order);
    rtu_request requests[CHUNK_WAVES * RTU_WAVE_LANES];
    uint64_t state = start + count + self->entry_count;

    while (count > 0) {
        rtu_step step = {.access = access,
                         .request_count = rtu_min32(count, CHUNK_WAVES * RTU_WAVE_LANES),
                         .requests = requests};
        for (uint32_t i = 0; i < step.request_count; i++) {
            uint64_t index = random_below(&state, (uint32_t)(range_bytes / access_bytes));
            uint64_t address = start + index * access_bytes;
            uint32_t pieces = ((1U << access_bytes / RTU_PIECE_BYTES) - 1)
                              << address % RTU_LINE_BYTES / RTU_PIECE_BYTES;
            uint32_t wave = (uint32_t)kernel->waves + i / RTU_WAVE_LANES;
            requests[i] = (rtu_request){(uint32_t)(address / RTU_LINE_BYTES), wave << 4 | pieces};
        }
        kernel_add_chunk(kernel, CHUNK_WAVES, &step, 1);
        count -= step.request_count;
    }
}

void traffic_add(rtu_traffic *sum, const rtu_traffic *more)
{
    uint64_t counts[2][sizeof *sum / sizeof(uint64_t)];

    memcpy(counts[0], sum, sizeof *sum);
    memcpy(counts[1], more, sizeof *sum);
    for (size_t i = 0; i < sizeof *sum / sizeof(uint64_t); i++)
        counts[0][i] += counts[1][i];
    memcpy(sum, counts[0], sizeof *sum);
}

rtu_traffic replayer_run(replayer *self, uint32_t sample_mask)
{
    rtu_traffic sum = {0};

    if (!rtu_hierarchy_replay(self->hierarchy, self->entries, self->entry_count, sample_mask))
        cr_assert_fail("out of memory");
    for (size_t i = 0; i < self->entry_count; i++) {
        traffic_add(&sum, &self->traffic[i]);
        for (size_t chunk = 0; chunk < self->kernels[i].chunk_count; chunk++)
            free(self->kernels[i].chunks[chunk]);
        free(self->kernels[i].chunks);
    }
    self->entry_count = 0;
    return sum;
}

rtu_traffic replayer_run_step(replayer *self, rtu_step step)
{
    kernel_add_chunk(replayer_add_kernel(self, AFTER_PREVIOUS), CHUNK_WAVES, &step, 1);
    return replayer_run(self, 0);
}

rtu_traffic replayer_touch(replayer *self, rtu_access access, uint32_t line, uint32_t pieces)
{
    rtu_request request = {line, pieces};
    return replayer_run_step(
        self, (rtu_step){.access = access, .request_count = 1, .requests = &request});
}
