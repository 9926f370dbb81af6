/* A prefix sum chained from group to group by decoupled look-back (Merrill and Garland, 2016). */
#pragma once

#include "job.cuh"

/* Two sums of 26 bits share a word with the state and a tag that tells one scan from the next. */
struct Sums {
    uint32_t first;
    uint32_t second;
};

constexpr uint32_t SUM_BITS = 26;
constexpr uint32_t SUM_MASK = (1U << SUM_BITS) - 1;

DEVICE uint64_t pack_sums(Sums sums, uint32_t tag, bool includes_earlier)
{
    return sums.first | (uint64_t)sums.second << SUM_BITS |
           (uint64_t)(tag << 1 | includes_earlier) << 2 * SUM_BITS;
}

/* One whole wave of the tile calls this. It gives the sums over all earlier tiles. tag is not 0. */
DEVICE Sums sums_before(uint64_t *states, uint32_t tile, Sums own, uint32_t tag)
{
    if (lane_index() == 0)
        publish(&states[tile], pack_sums(own, tag, tile == 0));

    Sums before = {0, 0};
#pragma unroll 1
    for (int32_t nearest = (int32_t)tile - 1; nearest >= 0; nearest -= WAVE) {
        int32_t other = nearest - (int32_t)lane_index();
        uint64_t state = pack_sums({0, 0}, tag, true);
        do {
            if (other >= 0)
                state = poll(&states[other]);
        } while (votes_for(state >> (2 * SUM_BITS + 1) != tag));

        uint32_t complete = votes_for(state >> 2 * SUM_BITS & 1);
        bool counts = complete == 0 || lane_index() <= lowest_bit(complete);
        before.first += wave_sum(counts ? (uint32_t)state & SUM_MASK : 0);
        before.second += wave_sum(counts ? (uint32_t)(state >> SUM_BITS) & SUM_MASK : 0);
        if (complete)
            break;
    }

    if (lane_index() == 0 && tile > 0)
        publish(&states[tile],
                pack_sums({before.first + own.first, before.second + own.second}, tag, true));
    return before;
}

/* The sum over the group's earlier waves, and over all of them. Every thread calls this. */
DEVICE Sums sum_over_waves(uint32_t wave_total, uint32_t *totals)
{
    if (lane_index() == 0)
        totals[wave_in_group()] = wave_total;
    group_barrier();

    Sums sums = {0, 0};
#pragma unroll
    for (uint32_t wave = 0; wave < WIDE_GROUP / WAVE; wave++) {
        sums.first += wave < wave_in_group() ? totals[wave] : 0;
        sums.second += totals[wave];
    }
    return sums;
}
