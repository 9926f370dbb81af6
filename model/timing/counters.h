/* The counters of counters.def. */
#ifndef RTU_TIMING_COUNTERS_H
#define RTU_TIMING_COUNTERS_H

#include "timing/hierarchy.h"

typedef enum {
#define RTU_COUNTER(id, ...) RTU_COUNTER_##id,
#include "timing/counters.def"
#undef RTU_COUNTER
    RTU_COUNTER_COUNT
} rtu_counter;

void rtu_counters_add(uint64_t counters[RTU_COUNTER_COUNT], const rtu_kernel *kernel,
                      const rtu_traffic *traffic);

#endif
