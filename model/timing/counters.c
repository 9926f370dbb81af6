/* Describes the counters of counters.def, and adds kernels to them. */
#include "timing/counters.h"

#include "rtusim/result.h"
#include "timing/solver.h"

static const rtu_counter_info infos[] = {
#define RTU_COUNTER(id, key, unit, value, meaning) {key, unit, meaning},
#include "timing/counters.def"
#undef RTU_COUNTER
};

size_t rtu_counter_count(void)
{
    return RTU_COUNTER_COUNT;
}

const rtu_counter_info *rtu_counter_at(size_t index)
{
    return index < RTU_COUNTER_COUNT ? &infos[index] : NULL;
}

void rtu_counters_add(uint64_t counters[RTU_COUNTER_COUNT], const rtu_kernel *kernel,
                      const rtu_traffic *traffic)
{
#define RTU_COUNTER(id, key, unit, value, meaning) counters[RTU_COUNTER_##id] += (value);
#include "timing/counters.def"
#undef RTU_COUNTER
}
