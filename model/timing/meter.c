#include "timing/meter.h"

#include <stdlib.h>
#include <string.h>

#include "rtusim/support.h"

static void add_effort(rtu_effort *sum, const rtu_effort *path, uint64_t times)
{
    sum->valu += path->valu * times;
    sum->scalar += path->scalar * times;
    sum->lds += path->lds * times;
    sum->memory += path->memory * times;
    sum->load_waits += path->load_waits * times;
    sum->coherent_waits += path->coherent_waits * times;
}

/* Field by field, so that the order in which threads end their chunks cannot matter. */
static void keep_longest(rtu_effort *longest, const rtu_effort *chain)
{
    longest->valu = rtu_max(longest->valu, chain->valu);
    longest->scalar = rtu_max(longest->scalar, chain->scalar);
    longest->lds = rtu_max(longest->lds, chain->lds);
    longest->memory = rtu_max(longest->memory, chain->memory);
    longest->load_waits = rtu_max(longest->load_waits, chain->load_waits);
    longest->coherent_waits = rtu_max(longest->coherent_waits, chain->coherent_waits);
}

void rtu_meter_free(rtu_meter *meter)
{
    free(meter->steps);
    free(meter->requests);
}

void rtu_meter_open_chunk(rtu_meter *meter, uint64_t first_thread, uint32_t thread_count)
{
    meter->first_wave = (uint32_t)(first_thread / RTU_WAVE_LANES);
    meter->thread_count = thread_count;
    meter->chain = (rtu_effort){0};
    meter->step_count = 0;
    meter->request_count = 0;
}

rtu_chunk_log *rtu_meter_close_chunk(rtu_meter *meter)
{
    keep_longest(&meter->longest_chain, &meter->chain);
    if (meter->step_count == 0)
        return NULL;

    size_t step_bytes = meter->step_count * sizeof *meter->steps;
    size_t request_bytes = meter->request_count * sizeof *meter->requests;
    rtu_chunk_log *log = malloc(sizeof *log + step_bytes + request_bytes);
    if (!log) {
        meter->out_of_memory = true;
        return NULL;
    }

    log->first_wave = meter->first_wave;
    log->wave_count = rtu_meter_waves(meter);
    log->step_count = (uint32_t)meter->step_count;
    rtu_request *requests = (rtu_request *)(log->steps + meter->step_count);
    if (request_bytes > 0)
        memcpy(requests, meter->requests, request_bytes);
    for (size_t i = 0; i < meter->step_count; i++) {
        log->steps[i] = meter->steps[i];
        log->steps[i].requests = requests;
        requests += meter->steps[i].request_count;
    }
    return log;
}

void rtu_meter_collect(rtu_meter *meter, rtu_kernel *kernel)
{
    add_effort(&kernel->demand.effort, &meter->demand.effort, 1);
    kernel->demand.active_valu += meter->demand.active_valu;
    kernel->demand.atomics += meter->demand.atomics;
    kernel->demand.hot_atomics += meter->demand.hot_atomics;
    kernel->demand.probes += meter->demand.probes;
    keep_longest(&kernel->critical_path, &meter->longest_chain);

    meter->demand = (rtu_demand){0};
    meter->longest_chain = (rtu_effort){0};
}

void rtu_meter_run_some(rtu_meter *meter, const rtu_effort *path, uint64_t wave_runs,
                        uint64_t lane_runs, uint64_t in_series)
{
    add_effort(&meter->demand.effort, path, wave_runs);
    meter->demand.active_valu += path->valu * lane_runs;
    add_effort(&meter->chain, path, in_series);
}

void rtu_meter_run(rtu_meter *meter, const rtu_effort *path)
{
    rtu_meter_run_some(meter, path, rtu_meter_waves(meter), meter->thread_count, 1);
}

void rtu_meter_run_threads(rtu_meter *meter, const rtu_effort *path, const uint32_t *threads,
                           uint32_t count)
{
    if (count == 0)
        return;

    uint32_t waves = 1;
    for (uint32_t i = 1; i < count; i++)
        waves += (threads[i] ^ threads[i - 1]) >= RTU_WAVE_LANES;
    rtu_meter_run_some(meter, path, waves, count, 1);
}

rtu_step *rtu_meter_add_step(rtu_meter *meter, rtu_access access)
{
    if (!RTU_RESERVE(meter->steps, meter->step_capacity, meter->step_count + 1)) {
        meter->out_of_memory = true;
        return NULL;
    }

    rtu_step *step = &meter->steps[meter->step_count++];
    *step = (rtu_step){.access = access};
    return step;
}

void rtu_meter_sweep(rtu_meter *meter, rtu_access access, uint64_t physical, uint64_t size_bytes)
{
    rtu_step *step = size_bytes > 0 ? rtu_meter_add_step(meter, access) : NULL;
    if (!step)
        return;

    step->sweep_start = physical;
    step->sweep_bytes = size_bytes;
    step->sweep_first_wave = meter->first_wave;
    step->sweep_bytes_per_wave = (uint32_t)rtu_div_up(size_bytes, rtu_meter_waves(meter));
}

void rtu_meter_stream(rtu_meter *meter, rtu_access access, uint64_t physical, uint32_t item_bytes)
{
    uint64_t first_thread = (uint64_t)meter->first_wave * RTU_WAVE_LANES;
    rtu_meter_sweep(meter, access, physical + first_thread * item_bytes,
                    (uint64_t)meter->thread_count * item_bytes);
}

void rtu_meter_hot_atomics(rtu_meter *meter, uint32_t per_wave)
{
    meter->demand.hot_atomics += (uint64_t)per_wave * rtu_meter_waves(meter);
}
