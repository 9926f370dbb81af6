/* Microbenchmarks, as hand-made kernels that go through the caches, DRAM and the solver. */
#ifndef RTU_TESTS_PROBES_H
#define RTU_TESTS_PROBES_H

#include <stdint.h>

/* Nanoseconds for each load when one wave chases pointers round a range that it has just read. */
double probe_chase_ns(const char *preset, uint64_t range_bytes);

/* Milliseconds for perftest's 30 frames of 2^28 typed loads, all of which hit in L0. */
double probe_l0_loads_ms(uint32_t bytes_per_lane);

#endif
