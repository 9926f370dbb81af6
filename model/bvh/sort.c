/* Sorts the keys on the host. Every stable sort gives the same order, so it need not be the GPU's.
 */
#include "bvh/sort.h"

#include "bvh/build.h"
#include "bvh/morton.h"

enum {
    KEY_SHIFT = 32,
    KEY_BITS = RTU_MORTON_BITS + 1,
    MOST_KEYS_TO_INSERT = 40,
    /* Wide digits save a pass, once there are enough keys to pay for their counters. */
    FEWEST_KEYS_FOR_WIDE_DIGITS = 4096,
    NARROW_DIGIT_BITS = 8,
    WIDE_DIGIT_BITS = 11,
    FEWEST_KEYS_IN_A_PART = 8192
};

/* One pass on one digit. Each host thread counts and scatters its own part of the keys. */
typedef struct {
    const uint64_t *from;
    uint64_t *to;
    uint32_t *counters; /* For each part, for each digit. */
    uint32_t shift;
    uint32_t digits;
} radix_pass;

static void sort_by_insertion(uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

static void count_digits(void *context, const rtu_chunk *part)
{
    radix_pass pass = *(const radix_pass *)context;
    uint32_t *counters = pass.counters + part->index * pass.digits;
    const uint64_t *end = pass.from + part->first + part->count;

    memset(counters, 0, pass.digits * sizeof *counters);
    for (const uint64_t *key = pass.from + part->first; key < end; key++)
        counters[*key >> pass.shift & (pass.digits - 1)]++;
}

static void counts_to_places(radix_pass pass, uint32_t parts)
{
    uint32_t place = 0;
    for (uint32_t digit = 0; digit < pass.digits; digit++) {
        for (uint32_t part = 0; part < parts; part++) {
            uint32_t *counter = &pass.counters[part * pass.digits + digit];
            uint32_t count = *counter;
            *counter = place;
            place += count;
        }
    }
}

static void scatter_keys(void *context, const rtu_chunk *part)
{
    radix_pass pass = *(const radix_pass *)context;
    uint32_t *places = pass.counters + part->index * pass.digits;
    const uint64_t *end = pass.from + part->first + part->count;

    for (const uint64_t *key = pass.from + part->first; key < end; key++)
        pass.to[places[*key >> pass.shift & (pass.digits - 1)]++] = *key;
}

static void sort_by_radix(rtu_build *build)
{
    rtu_runner *runner = build->runner;
    uint32_t count = build->input.primitives;
    uint32_t digit_bits = count < FEWEST_KEYS_FOR_WIDE_DIGITS ? NARROW_DIGIT_BITS : WIDE_DIGIT_BITS;
    uint32_t part_keys = (uint32_t)rtu_max(rtu_div_up(count, rtu_threads_count(runner->threads)),
                                           FEWEST_KEYS_IN_A_PART);
    uint32_t parts = (uint32_t)rtu_div_up(count, part_keys);

    uint64_t *spare = rtu_working_array(runner, count, sizeof *spare);
    uint32_t *counters = rtu_working_array(runner, parts << digit_bits, sizeof *counters);
    if (runner->out_of_memory)
        return;

    for (uint32_t shift = KEY_SHIFT; shift < KEY_SHIFT + KEY_BITS; shift += digit_bits) {
        radix_pass pass = {build->sorted, spare, counters, shift, 1U << digit_bits};
        rtu_run_untimed(runner, count, part_keys, count_digits, &pass);
        counts_to_places(pass, parts);
        rtu_run_untimed(runner, count, part_keys, scatter_keys, &pass);
        spare = build->sorted;
        build->sorted = pass.to;
    }
}

void rtu_build_sort(rtu_build *build)
{
    uint32_t count = build->input.primitives;
    if (count <= MOST_KEYS_TO_INSERT)
        sort_by_insertion(build->sorted, count);
    else
        sort_by_radix(build);

    uint64_t area = build->scratch.work_area;
    uint64_t array_bytes = count * sizeof(uint32_t);
    rtu_sort_buffers buffers = {
        .count = count,
        .keys = {area, area + array_bytes},
        .indices = {build->scratch.sorted_indices, area + 2 * array_bytes},
        .histograms = area + 3 * array_bytes,
    };
    if (build->runner->timing_on)
        rtu_meter_sort(build->runner, buffers);
}
