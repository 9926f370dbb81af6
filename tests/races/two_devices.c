/*
 * Two devices at work in two threads, for ThreadSanitizer to watch. It is a plain program because
 * Criterion cannot start under that sanitizer.
 */
#include <pthread.h>
#include <stdlib.h>

#include "bench/groups.h"
#include "bench/measure.h"
#include "bench/simulator.h"

enum {
    DEVICES = 2,
    MESHES = 3,
    TRIANGLES = 20000
};

typedef struct {
    const rtu_mesh *meshes;
    uint64_t cycles;
} replay;

static void *build_and_update(void *context)
{
    replay *work = context;
    simulator sim;
    simulator_open(&sim, (simulator_options){.threads = 2});
    simulator_blas *blases = simulator_prepare(
        &sim, work->meshes, MESHES, RTU_BUILD_ALLOW_UPDATE | RTU_BUILD_PREFER_FAST_TRACE);
    simulator_record_builds(&sim, blases, MESHES);
    simulator_record_updates(&sim, blases, MESHES);
    simulator_run(&sim);
    work->cycles = sim.totals.usage.cycles;
    simulator_close(&sim);
    free(blases);
    return NULL;
}

int main(void)
{
    rtu_mesh *meshes = bench_make_props(MESHES, TRIANGLES);
    replay replays[DEVICES];
    pthread_t threads[DEVICES];
    for (size_t i = 0; i < DEVICES; i++) {
        replays[i] = (replay){.meshes = meshes};
        if (pthread_create(&threads[i], NULL, build_and_update, &replays[i]) != 0)
            bench_fail("cannot start a thread");
    }
    for (size_t i = 0; i < DEVICES; i++)
        pthread_join(threads[i], NULL);
    bench_free_props(meshes, MESHES);

    if (replays[0].cycles != replays[1].cycles)
        bench_fail("the two devices disagree");
    return 0;
}
