/* Tallies of operations: counts, traffic, and the time that their intervals cover. */
#include "timing/usage.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "rtusim/support.h"
#include "timing/kinds.h"

static int compare_starts(const void *left, const void *right)
{
    uint64_t a = ((const rtu_interval *)left)->start_cycle;
    uint64_t b = ((const rtu_interval *)right)->start_cycle;
    return (a > b) - (a < b);
}

static void widen(rtu_interval *interval, rtu_interval other)
{
    interval->start_cycle = rtu_min(interval->start_cycle, other.start_cycle);
    interval->end_cycle = rtu_max(interval->end_cycle, other.end_cycle);
}

static bool touches(rtu_interval a, rtu_interval b)
{
    return a.start_cycle <= b.end_cycle && b.start_cycle <= a.end_cycle;
}

/* Leaves the intervals apart from each other, and settles those that end by floor_cycle. */
static void merge(rtu_coverage *coverage, uint64_t floor_cycle)
{
    rtu_interval *intervals = coverage->intervals;
    if (coverage->count > 1)
        qsort(intervals, coverage->count, sizeof *intervals, compare_starts);

    size_t kept = 0;
    for (size_t next = 0; next < coverage->count;) {
        rtu_interval run = intervals[next++];
        while (next < coverage->count && touches(run, intervals[next]))
            widen(&run, intervals[next++]);
        if (run.end_cycle <= floor_cycle)
            coverage->settled_cycles += run.end_cycle - run.start_cycle;
        else
            intervals[kept++] = run;
    }
    coverage->count = kept;
}

static bool cover(rtu_coverage *coverage, rtu_interval interval, uint64_t floor_cycle)
{
    if (interval.start_cycle == interval.end_cycle)
        return true;
    if (coverage->count > 0 && touches(coverage->intervals[coverage->count - 1], interval)) {
        widen(&coverage->intervals[coverage->count - 1], interval);
        return true;
    }
    if (coverage->count == coverage->capacity) {
        merge(coverage, floor_cycle);
        /* With half of the room free, merges are too rare to cost more than a sort of all. */
        if (!RTU_RESERVE(coverage->intervals, coverage->capacity, 2 * coverage->count + 1))
            return false;
    }
    coverage->intervals[coverage->count++] = interval;
    return true;
}

static uint64_t covered_cycles(rtu_coverage *coverage)
{
    merge(coverage, 0);
    uint64_t cycles = coverage->settled_cycles;
    for (size_t index = 0; index < coverage->count; index++)
        cycles += coverage->intervals[index].end_cycle - coverage->intervals[index].start_cycle;
    return cycles;
}

bool rtu_tally_add(rtu_tally *tally, const rtu_operation *operation, uint64_t floor_cycle)
{
    rtu_interval interval = {operation->start_cycle, operation->end_cycle};
    if (tally->operations++ == 0)
        tally->span = interval;
    widen(&tally->span, interval);
    tally->dram_read_bytes += operation->dram_read_bytes;
    tally->dram_write_bytes += operation->dram_write_bytes;
    return cover(&tally->any_work, interval, floor_cycle) &&
           (!rtu_kind_is_structure_work(operation->kind) ||
            cover(&tally->structure_work, interval, floor_cycle));
}

rtu_usage rtu_tally_usage(rtu_tally *tally, const rtu_config *config, rtu_elapsed elapsed)
{
    uint64_t cycles = elapsed == RTU_ELAPSED_BUSY ? covered_cycles(&tally->any_work)
                                                  : tally->span.end_cycle - tally->span.start_cycle;
    return (rtu_usage){
        .operations = tally->operations,
        .cycles = cycles,
        .time_us = rtu_cycles_to_us(config, cycles),
        .structure_time_us = rtu_cycles_to_us(config, covered_cycles(&tally->structure_work)),
        .dram_read_bytes = tally->dram_read_bytes,
        .dram_write_bytes = tally->dram_write_bytes,
    };
}

void rtu_tally_clear(rtu_tally *tally)
{
    free(tally->any_work.intervals);
    free(tally->structure_work.intervals);
    *tally = (rtu_tally){0};
}
