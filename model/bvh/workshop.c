/* Spreads jobs over the host's threads: a large job across all of them, small ones one to each. */
#include <stdlib.h>

#include "base/pages.h"
#include "bvh/operations.h"

enum {
    /* Below this many primitives, handing out a job's chunks costs more than it saves. */
    SMALLEST_SHARED_JOB = 4096,
    /* Above this many, a job's working memory should exist once, not once for each thread. */
    LARGEST_PRIVATE_JOB = 131072,
    COPIED_BYTES_PER_PRIMITIVE = 256
};

struct rtu_workshop {
    const rtu_config *config;
    rtu_threads *threads;
    bool use_avx2;
    bool timing_on;
    rtu_worker *workers;
};

typedef struct {
    rtu_workshop *workshop;
    rtu_job *const *jobs;
    uint64_t smallest_shared_weight;
    uint32_t sample_mask;
    atomic_bool out_of_memory;
} job_loop;

static void (*const run_kind[RTU_OP_KIND_COUNT])(rtu_runner *runner) = {
    [RTU_OP_BUILD_BLAS] = rtu_run_build,
    [RTU_OP_BUILD_TLAS] = rtu_run_build,
    [RTU_OP_UPDATE_BLAS] = rtu_run_update,
    [RTU_OP_UPDATE_TLAS] = rtu_run_update,
    [RTU_OP_CLONE] = rtu_run_clone,
    [RTU_OP_COMPACT] = rtu_run_compact,
    [RTU_OP_SERIALIZE] = rtu_run_serialize,
    [RTU_OP_DESERIALIZE] = rtu_run_deserialize,
    [RTU_OP_DECODE] = rtu_run_decode,
    [RTU_OP_COPY_BUFFER] = rtu_run_copy_buffer,
    [RTU_OP_DISPATCH_RAYS] = rtu_run_dispatch_rays,
};

static uint64_t workers_bytes(const rtu_threads *threads)
{
    return rtu_threads_count(threads) * sizeof(rtu_worker);
}

rtu_workshop *rtu_workshop_create(const rtu_config *config, rtu_threads *threads, bool use_avx2,
                                  bool timing_off)
{
    rtu_workshop *workshop = malloc(sizeof *workshop);
    if (!workshop)
        return NULL;

    *workshop = (rtu_workshop){config, threads, use_avx2, !timing_off,
                               rtu_pages_allocate(workers_bytes(threads))};
    if (workshop->workers)
        return workshop;
    free(workshop);
    return NULL;
}

void rtu_workshop_destroy(rtu_workshop *workshop)
{
    if (!workshop)
        return;

    for (uint32_t i = 0; i < rtu_threads_count(workshop->threads); i++)
        rtu_worker_free(&workshop->workers[i]);
    rtu_pages_free(workshop->workers, workers_bytes(workshop->threads));
    free(workshop);
}

/* Roughly the job's work, in primitives. */
static uint64_t weigh(const rtu_job *job)
{
    if (job->kind == RTU_OP_DISPATCH_RAYS)
        return rtu_dispatch_threads(&job->dispatch);
    return job->dest.size_bytes / COPIED_BYTES_PER_PRIMITIVE;
}

static void run_job(job_loop *loop, rtu_job *job, rtu_threads *threads, rtu_worker *workers)
{
    const rtu_workshop *workshop = loop->workshop;
    rtu_runner runner = {
        .config = workshop->config,
        .job = job,
        .use_avx2 = workshop->use_avx2,
        .timing_on = workshop->timing_on,
        .threads = threads,
        .workers = workers,
    };

    for (uint32_t i = 0; i < rtu_threads_count(threads); i++) {
        workers[i].meter.sample_mask = loop->sample_mask;
        workers[i].meter.isa = (uint32_t)workshop->config->gpu_isa;
    }

    if (run_kind[job->kind])
        run_kind[job->kind](&runner);
    if (job->postbuild_count > 0 && !runner.out_of_memory)
        rtu_run_postbuild(&runner);

    for (uint32_t i = 0; i < rtu_threads_count(threads); i++) {
        for (uint32_t type = 0; type < RTU_FOUND_COUNT; type++) {
            rtu_note_finding(&job->findings[type], workers[i].findings[type]);
            workers[i].findings[type] = (rtu_finding){0};
        }
    }
    if (runner.out_of_memory)
        loop->out_of_memory = true;
}

static void run_if_small(void *context, size_t index, uint32_t worker)
{
    job_loop *loop = context;
    if (weigh(loop->jobs[index]) < loop->smallest_shared_weight)
        run_job(loop, loop->jobs[index], NULL, &loop->workshop->workers[worker]);
}

bool rtu_workshop_run(rtu_workshop *workshop, rtu_job *const *jobs, size_t count,
                      uint32_t sample_mask)
{
    uint64_t total_weight = 0;
    for (size_t i = 0; i < count; i++)
        total_weight += weigh(jobs[i]);

    /* A job is shared if, left to one thread, it could keep the others waiting at the end. */
    uint64_t fair_weight = total_weight / (8 * (uint64_t)rtu_threads_count(workshop->threads));
    job_loop loop = {
        .workshop = workshop,
        .jobs = jobs,
        .smallest_shared_weight =
            rtu_min(rtu_max(fair_weight, SMALLEST_SHARED_JOB), LARGEST_PRIVATE_JOB),
        .sample_mask = sample_mask,
    };

    for (size_t i = 0; i < count; i++) {
        if (weigh(jobs[i]) >= loop.smallest_shared_weight)
            run_job(&loop, jobs[i], workshop->threads, workshop->workers);
    }
    rtu_threads_run(workshop->threads, count, run_if_small, &loop);
    return !loop.out_of_memory;
}
