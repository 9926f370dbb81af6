#include "probes.h"

#include <criterion/criterion.h>
#include <stdio.h>

#include "support/replayer.h"
#include "timing/solver.h"

enum {
    CHASE_LOADS = 4096,
    LOOP_LOADS = 256,
    GROUP_WAVES = 8
};

/* A replayer takes settings, so this spells a preset out. */
static replayer *replayer_of_preset(const char *preset)
{
    rtu_config *config = rtu_config_create();
    char settings[16384];
    size_t length = 0;

    cr_assert(rtu_config_load_preset(config, preset, NULL));
    for (size_t i = 0; i < rtu_param_count(); i++) {
        length += (size_t)snprintf(settings + length, sizeof settings - length, "%s=%s ",
                                   rtu_param_at(i)->key, rtu_config_get(config, i).text);
        cr_assert_lt(length, sizeof settings);
    }
    rtu_config_destroy(config);
    return replayer_create(settings);
}

/* Replays the batch, and gives the time of its last kernel without that of its launch. */
static double last_kernel_ns(replayer *gpu)
{
    size_t last = gpu->entry_count - 1;
    gpu->kernels[last].launch = RTU_LAUNCH_DATAFLOW;
    replayer_run(gpu, 0);

    rtu_solver solver;
    rtu_solver_init(&solver, gpu->config);
    rtu_latency latency = rtu_solver_latency(&solver, &gpu->traffic[last], 1,
                                             rtu_kernel_waits(&gpu->kernels[last]), NULL);
    rtu_cost cost = rtu_solver_cost(&solver, &gpu->kernels[last], &gpu->traffic[last], latency);
    return (double)rtu_solver_cycles(&solver, &cost, true) * 1000 /
           (double)gpu->config->gpu_clock_mhz;
}

/* A step of an odd number of lines visits all of a range whose size is a power of two. */
static void add_chase(replayer *gpu, uint32_t range_lines)
{
    static const uint32_t step_lines = 40503;
    rtu_request requests[CHASE_LOADS];
    rtu_step steps[CHASE_LOADS];
    for (uint32_t i = 0; i < CHASE_LOADS; i++) {
        requests[i] = (rtu_request){i * step_lines % range_lines, 0x1};
        steps[i] = (rtu_step){.access = RTU_LOAD, .request_count = 1, .requests = &requests[i]};
    }

    rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_PREVIOUS);
    kernel_add_chunk(kernel, 1, steps, CHASE_LOADS);
    kernel->demand.effort = (rtu_effort){.memory = CHASE_LOADS, .load_waits = CHASE_LOADS};
    kernel->critical_path = kernel->demand.effort;
}

double probe_chase_ns(const char *preset, uint64_t range_bytes)
{
    replayer *gpu = replayer_of_preset(preset);

    /* A second lap starts with what was read longest ago, so it stays in the first half. */
    replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, range_bytes);
    add_chase(gpu, (uint32_t)(range_bytes / 2 / RTU_LINE_BYTES));
    double time_ns = last_kernel_ns(gpu);
    replayer_destroy(gpu);
    return time_ns / CHASE_LOADS;
}

/* A group's waves load a row of elements, again and again. Each sums what it loads. */
static void add_load_loop(rtu_kernel *kernel, uint32_t bytes_per_lane)
{
    rtu_step steps[LOOP_LOADS];
    uint32_t wave_bytes = RTU_WAVE_LANES * bytes_per_lane;
    for (uint32_t i = 0; i < LOOP_LOADS; i++)
        steps[i] = (rtu_step){.access = RTU_LOAD,
                              .sweep_bytes = GROUP_WAVES * wave_bytes,
                              .sweep_first_wave = (uint32_t)kernel->waves,
                              .sweep_bytes_per_wave = wave_bytes};
    kernel_add_chunk(kernel, GROUP_WAVES, steps, LOOP_LOADS);

    /* An addition for the index, and one for each component. The loads are independent. */
    kernel->demand.effort.valu += GROUP_WAVES * LOOP_LOADS * (1 + bytes_per_lane / 4);
    kernel->demand.effort.memory += GROUP_WAVES * LOOP_LOADS;
}

double probe_l0_loads_ms(uint32_t bytes_per_lane)
{
    /* The RX 5700 XT's compute units and clock. A few groups on each stand for all. */
    replayer *gpu = replayer_create("gpu.compute_units=40 gpu.clock_mhz=1850");
    const uint32_t groups = 40 * 16;
    rtu_kernel *kernel = replayer_add_kernel(gpu, AFTER_BARRIER);
    kernel->group_waves = GROUP_WAVES;
    for (uint32_t i = 0; i < groups; i++)
        add_load_loop(kernel, bytes_per_lane);

    double loads = (double)groups * GROUP_WAVES * RTU_WAVE_LANES * LOOP_LOADS;
    double time_ns = last_kernel_ns(gpu);
    replayer_destroy(gpu);
    return time_ns / 1e6 * (30.0 * (1 << 28) / loads);
}
