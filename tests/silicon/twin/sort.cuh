/* The radix sort, the sort of one run in LDS, and the merge of two runs. */
#pragma once

#include "scan.cuh"

constexpr uint32_t DIGIT_BITS = 4;
constexpr uint32_t DIGITS = 1 << DIGIT_BITS;
constexpr uint32_t RUN_KEYS = 1024;
constexpr uint32_t SCAN_GROUP_COUNTERS = 4 * WIDE_GROUP;

struct SortPass {
    uint32_t count;
    uint32_t shift;    /* Of the digit. */
    uint32_t run_keys; /* That a local sort makes, or a merge takes. */
    const uint32_t *keys;
    const uint32_t *indices; /* NULL in the first pass, which makes them up. */
    uint32_t *sorted_keys;
    uint32_t *sorted_indices;
    uint32_t blocks;
    uint32_t *histograms; /* For each digit, for each block. */
    uint64_t *scan_states;
    uint64_t *stamp;
};

__global__ void __launch_bounds__(RUN_KEYS / 2) local_sort_kernel(SortPass pass)
{
    __shared__ uint64_t run[RUN_KEYS];
    stamp_time(pass.stamp);

    // path: local_sort_ends
    uint32_t thread = thread_in_group();
    uint32_t first = group_index() * RUN_KEYS;
#pragma unroll
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t place = thread + half * group_threads();
        uint32_t index = first + place;
        run[place] = index < pass.count ? (uint64_t)pass.keys[index] << 32 | index : ~(uint64_t)0;
    }
    group_barrier();

#pragma unroll 1
    for (uint32_t size = 2; size <= pass.run_keys; size *= 2) {
        // path: local_sort_stage
#pragma unroll 1
        for (uint32_t gap = size / 2; gap > 0; gap /= 2) {
            uint32_t low = 2 * thread - (thread & (gap - 1));
            uint64_t a = run[low];
            uint64_t b = run[low + gap];
            bool swaps = (a > b) == ((low & size) == 0);
            run[low] = swaps ? b : a;
            run[low + gap] = swaps ? a : b;
            group_barrier();
        }
    }

    // path: local_sort_ends
#pragma unroll
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t place = thread + half * group_threads();
        if (first + place < pass.count) {
            pass.sorted_keys[first + place] = (uint32_t)(run[place] >> 32);
            pass.sorted_indices[first + place] = (uint32_t)run[place];
        }
    }
    // path ends
}

__global__ void __launch_bounds__(GROUP) merge_kernel(SortPass pass)
{
    stamp_time(pass.stamp);
    // path: merge_move
    uint32_t own = thread_index();
    if (own >= pass.count)
        return;

    uint32_t key = pass.keys[own];
    uint32_t index = pass.indices[own];
    bool is_later = own & pass.run_keys;
    uint32_t sibling = rtu_min32((own & ~(pass.run_keys - 1)) ^ pass.run_keys, pass.count);
    uint32_t low = sibling;
    uint32_t high = rtu_min32(sibling + pass.run_keys, pass.count);
    // path: merge_probe
#pragma unroll 1
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        bool comes_first = pass.keys[middle] < key + is_later;
        low = comes_first ? middle + 1 : low;
        high = comes_first ? high : middle;
    }

    // path: merge_move
    uint32_t place = (own & ~pass.run_keys) + (low - sibling);
    pass.sorted_keys[place] = key;
    pass.sorted_indices[place] = index;
    // path ends
}

__global__ void __launch_bounds__(WIDE_GROUP) histogram_kernel(SortPass pass)
{
    __shared__ uint32_t counts[DIGITS];
    stamp_time(pass.stamp);

    // path: radix_histogram
    uint32_t own = thread_index();
    uint32_t key = own < pass.count ? pass.keys[own] : 0;
    if (thread_in_group() < DIGITS)
        counts[thread_in_group()] = 0;
    if (own * SCAN_GROUP_COUNTERS < pass.blocks * DIGITS && own < pass.blocks)
        pass.scan_states[own] = 0;
    group_barrier();

    if (own < pass.count)
        atomic_add(&counts[key >> pass.shift & (DIGITS - 1)], 1);
    group_barrier();
    if (thread_in_group() < DIGITS)
        pass.histograms[thread_in_group() * pass.blocks + group_index()] =
            counts[thread_in_group()];
    // path ends
}

__global__ void __launch_bounds__(WIDE_GROUP) scan_kernel(SortPass pass)
{
    __shared__ uint32_t totals[WIDE_GROUP / WAVE];
    __shared__ uint32_t earlier_groups;
    stamp_time(pass.stamp);

    // path: radix_scan
    uint4 *counters = (uint4 *)pass.histograms + thread_index();
    bool is_inside = 4 * thread_index() < pass.blocks * DIGITS;
    uint4 counts = is_inside ? *counters : uint4{0, 0, 0, 0};
    uint32_t sum = counts.x + counts.y + counts.z + counts.w;
    uint32_t place = wave_prefix(sum);
    Sums waves = sum_over_waves(from_lane(place + sum, WAVE - 1), totals);

    if (wave_in_group() == 0) {
        // path: look_back
        earlier_groups = sums_before(pass.scan_states, group_index(), {waves.second, 0}, 1).first;
    }
    // path: radix_scan
    group_barrier();
    place += waves.first + earlier_groups;
    if (is_inside)
        *counters =
            uint4{place, place + counts.x, place + counts.x + counts.y, place + sum - counts.w};
    // path ends
}

/* A block is put in order in LDS first, so that each digit's keys leave as one run. */
__global__ void __launch_bounds__(WIDE_GROUP) scatter_kernel(SortPass pass)
{
    constexpr uint32_t WAVES = WIDE_GROUP / WAVE;
    __shared__ __attribute__((aligned(16))) uint32_t starts[DIGITS][WAVES];
    __shared__ uint32_t shifts[DIGITS];
    __shared__ uint32_t keys[WIDE_GROUP];
    __shared__ uint32_t indices[WIDE_GROUP];
    stamp_time(pass.stamp);

    // path: radix_scatter
    uint32_t own = thread_index();
    uint32_t thread = thread_in_group();
    bool is_inside = own < pass.count;
    uint32_t key = is_inside ? pass.keys[own] : NOBODY;
    uint32_t index = is_inside && pass.indices ? pass.indices[own] : own;
    uint32_t first = thread < DIGITS ? pass.histograms[thread * pass.blocks + group_index()] : 0;

    /* The lanes with this lane's digit, and those whose digit is this lane's number. */
    uint32_t digit = key >> pass.shift & (DIGITS - 1);
    uint32_t alike = NOBODY;
    uint32_t named = NOBODY;
#pragma unroll
    for (uint32_t bit = 1; bit < DIGITS; bit *= 2) {
        uint32_t votes = votes_for(digit & bit);
        alike &= digit & bit ? votes : ~votes;
        named &= lane_index() & bit ? votes : ~votes;
    }
    if (lane_index() < DIGITS)
        starts[lane_index()][wave_in_group()] = count_bits(named);
    group_barrier();

    if (wave_in_group() == 0) {
        // path: radix_scatter_scan
        uint4 *counters = (uint4 *)starts + thread;
        uint4 counts = *counters;
        uint32_t sum = counts.x + counts.y + counts.z + counts.w;
        uint32_t place = wave_prefix(sum);
        *counters =
            uint4{place, place + counts.x, place + counts.x + counts.y, place + sum - counts.w};
        uint32_t digit_start = from_lane(place, 2 * thread);
        if (thread < DIGITS)
            shifts[thread] = first - digit_start;
    }
    // path: radix_scatter
    group_barrier();

    uint32_t place = starts[digit][wave_in_group()] + lanes_below(alike);
    keys[place] = key;
    indices[place] = index;
    group_barrier();

    if (is_inside) {
        uint32_t target = shifts[keys[thread] >> pass.shift & (DIGITS - 1)] + thread;
        pass.sorted_keys[target] = keys[thread];
        pass.sorted_indices[target] = indices[thread];
    }
    // path ends
}
