/* The cost of a prefix sum that is chained from group to group by decoupled look-back. */
#ifndef RTU_BVH_LOOK_BACK_H
#define RTU_BVH_LOOK_BACK_H

#include "bvh/runner.h"

/*
 * A wave looks at 32 earlier groups in a step, until it meets one that is complete. Groups that
 * start together advance towards each other, so s steps complete 32 s (s + 1) / 2 of them. Later
 * groups find the ones before the resident set long complete.
 */
static inline void rtu_meter_look_back(const rtu_config *config, rtu_meter *meter,
                                       uint64_t first_group, uint64_t groups)
{
    const uint32_t group_waves = RTU_WIDE_GROUP_THREADS / RTU_WAVE_LANES;
    uint64_t simds = config->gpu_compute_units * config->gpu_simds_per_cu;
    uint64_t resident_groups = rtu_div_up(simds * config->gpu_waves_per_simd, group_waves);
    uint64_t last_group = first_group + groups - 1;

    uint64_t steps = 0;
    while (RTU_WAVE_LANES * steps * (steps + 1) / 2 < last_group % resident_groups)
        steps++;
    rtu_meter_run_leaders(meter, &rtu_path_look_back, groups, group_waves, steps);
}

#endif
