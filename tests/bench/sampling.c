/* What sampling the caches costs in accuracy, and saves in time, on large and small builds mixed.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "groups.h"
#include "measure.h"
#include "simulator.h"

enum {
    PROPS = 256,
    PROP_TRIANGLES = 200,
    FEW_PROPS = 8
};

static const double MAX_ERROR_PERCENT = 2;
static const double MAX_ROW_HIT_ERROR_POINTS = 3;

typedef struct {
    double dram_bytes;
    double cycles;
    double row_hit_percent;
} outcome;

/* Large builds alone and among small ones, with batches of small ones in between. */
static void record_mix(simulator *sim, const rtu_mesh *mesh, const rtu_mesh *props)
{
    const uint32_t static_flags = RTU_BUILD_PREFER_FAST_TRACE | RTU_BUILD_ALLOW_COMPACTION;
    simulator_blas *moving = simulator_prepare(sim, mesh, 1, RTU_BUILD_ALLOW_UPDATE);
    simulator_blas *fixed = simulator_prepare(sim, mesh, 1, static_flags);
    simulator_blas *small = simulator_prepare(sim, props, PROPS, 0);

    simulator_record_builds(sim, small, FEW_PROPS);
    simulator_record_builds(sim, moving, 1);
    simulator_record_builds(sim, small, FEW_PROPS);
    rtu_list_build(sim->list, &fixed->desc, 0, NULL);
    simulator_record_builds(sim, small, PROPS);
    simulator_record_updates(sim, moving, 1);
    simulator_record_builds(sim, small, 1);
    rtu_list_copy(sim->list, moving->desc.dest, fixed->desc.dest, RTU_COPY_COMPACT);
    rtu_list_barrier_uav(sim->list, 0);

    free(moving);
    free(fixed);
    free(small);
}

static outcome first_run(simulator *sim)
{
    simulator_run(sim);
    const rtu_usage *usage = &sim->totals.usage;
    return (outcome){
        .dram_bytes = (double)(usage->dram_read_bytes + usage->dram_write_bytes),
        .cycles = (double)usage->cycles,
        .row_hit_percent = 100 * (double)sim->dram_row_hits / (double)sim->dram_requests,
    };
}

void bench_sampling(const bench_input *input)
{
    simulator sampled_sim;
    simulator exact_sim;
    rtu_mesh *props = bench_make_props(PROPS, PROP_TRIANGLES);
    simulator_open(&sampled_sim, (simulator_options){.exact_caches = false});
    simulator_open(&exact_sim, (simulator_options){.exact_caches = true});
    record_mix(&sampled_sim, input->mesh, props);
    record_mix(&exact_sim, input->mesh, props);
    bench_free_props(props, PROPS);

    outcome sampled = first_run(&sampled_sim);
    outcome exact = first_run(&exact_sim);
    bench_contestant pair[] = {{simulator_run, &sampled_sim, 0}, {simulator_run, &exact_sim, 0}};
    bench_race(pair, 2, 1);
    simulator_close(&sampled_sim);
    simulator_close(&exact_sim);

    double bytes_percent = 100 * (sampled.dram_bytes / exact.dram_bytes - 1);
    double cycles_percent = 100 * (sampled.cycles / exact.cycles - 1);
    double row_hit_points = sampled.row_hit_percent - exact.row_hit_percent;
    printf("  %-10s DRAM bytes %+.2f%%  cycles %+.2f%%  row hits %.1f%% for %.1f%%  speed %.1f x",
           input->mesh_name, bytes_percent, cycles_percent, sampled.row_hit_percent,
           exact.row_hit_percent, pair[1].best_seconds / pair[0].best_seconds);

    char target[32];
    snprintf(target, sizeof target, "%.0f%%, %.0f points", MAX_ERROR_PERCENT,
             MAX_ROW_HIT_ERROR_POINTS);
    bench_print_verdict(target, fabs(bytes_percent) <= MAX_ERROR_PERCENT &&
                                    fabs(cycles_percent) <= MAX_ERROR_PERCENT &&
                                    fabs(row_hit_points) <= MAX_ROW_HIT_ERROR_POINTS);
}
