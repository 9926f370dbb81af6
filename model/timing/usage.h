/* Sums up a set of operations that arrive in any order of time, in bounded memory. */
#ifndef RTU_TIMING_USAGE_H
#define RTU_TIMING_USAGE_H

#include <stdbool.h>

#include "config/config.h"
#include "rtusim/result.h"

typedef struct {
    uint64_t start_cycle;
    uint64_t end_cycle;
} rtu_interval;

/* A union of intervals. */
typedef struct {
    uint64_t settled_cycles; /* Of intervals that no later one can overlap, which are dropped. */
    rtu_interval *intervals;
    size_t count;
    size_t capacity;
} rtu_coverage;

/* All zero is empty. */
typedef struct {
    uint64_t operations;
    uint64_t dram_read_bytes;
    uint64_t dram_write_bytes;
    rtu_interval span;
    rtu_coverage any_work;
    rtu_coverage structure_work;
} rtu_tally;

typedef enum {
    RTU_ELAPSED_SPAN, /* From the first start to the last end. */
    RTU_ELAPSED_BUSY  /* While any of the operations was running. */
} rtu_elapsed;

static inline double rtu_cycles_to_us(const rtu_config *config, uint64_t cycles)
{
    return (double)cycles / (double)config->gpu_clock_mhz;
}

/* No later operation starts before floor_cycle. False when the host is out of memory. */
bool rtu_tally_add(rtu_tally *tally, const rtu_operation *operation, uint64_t floor_cycle);

rtu_usage rtu_tally_usage(rtu_tally *tally, const rtu_config *config, rtu_elapsed elapsed);
void rtu_tally_clear(rtu_tally *tally);

#endif
