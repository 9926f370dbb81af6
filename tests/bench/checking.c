/*
 * How checking time grows with the commands and the live structures.
 *
 * Each round touches every structure between two barriers, so the accesses that a command must be
 * checked against grow with the structures too. Quadratic checking would double the time for each
 * command from row to row.
 */
#include <stdio.h>
#include <stdlib.h>

#include "groups.h"
#include "measure.h"
#include "simulator.h"

enum {
    ROUNDS = 5,
    SIZES = 3,
    FEWEST_STRUCTURES = 5000,
    TRIANGLES = 2
};

typedef struct {
    const rtu_mesh *meshes;
    size_t structures;
} stream;

/* ROUNDS commands for each structure, not counting the barrier that ends each round. */
static void record_rounds(simulator *sim, const simulator_blas *blases, size_t count)
{
    rtu_address sizes = simulator_buffer(sim, count * sizeof(uint64_t), RTU_STATE_UNORDERED_ACCESS);
    simulator_record_builds(sim, blases, count);

    for (size_t i = 0; i < count; i++) {
        rtu_postbuild_desc info = {sizes + i * sizeof(uint64_t), RTU_POSTBUILD_CURRENT_SIZE};
        rtu_list_emit(sim->list, &info, 1, &blases[i].desc.dest);
    }
    rtu_list_barrier_uav(sim->list, 0);
    simulator_record_updates(sim, blases, count);

    for (size_t i = 0; i + 1 < count; i += 2) {
        rtu_list_copy(sim->list, blases[i].desc.dest, blases[i + 1].desc.dest, RTU_COPY_CLONE);
        rtu_list_barrier_uav(sim->list, blases[i].desc.dest);
    }
    rtu_list_barrier_uav(sim->list, 0);
    simulator_record_builds(sim, blases, count);
}

/* Everything from the creation of the device to its end. */
static void check_stream(void *context)
{
    const stream *work = context;
    simulator sim;
    simulator_open(&sim, (simulator_options){.timing_off = true});
    simulator_blas *blases =
        simulator_prepare(&sim, work->meshes, work->structures, RTU_BUILD_ALLOW_UPDATE);
    record_rounds(&sim, blases, work->structures);
    simulator_run(&sim);
    simulator_close(&sim);
    free(blases);
}

void bench_checking(const bench_input *input)
{
    size_t fewest = FEWEST_STRUCTURES / input->shrink;
    size_t most = fewest << (SIZES - 1);
    rtu_mesh *meshes = bench_make_props(most, TRIANGLES);
    stream streams[SIZES];
    bench_contestant contestants[SIZES];
    for (size_t i = 0; i < SIZES; i++) {
        streams[i] = (stream){meshes, fewest << i};
        contestants[i] = (bench_contestant){check_stream, &streams[i], 0};
    }
    bench_race(contestants, SIZES, input->runs);

    double first_us = contestants[0].best_seconds * 1e6 / (double)(ROUNDS * fewest);
    for (size_t i = 0; i < SIZES; i++) {
        size_t commands = ROUNDS * streams[i].structures;
        double each_us = contestants[i].best_seconds * 1e6 / (double)commands;
        printf("  %6zu commands, %5zu structures  %7.1f ms  %5.2f us a command  %4.2f x the first",
               commands, streams[i].structures, contestants[i].best_seconds * 1e3, each_us,
               each_us / first_us);

        double peak_bytes = bench_peak_bytes(check_stream, &streams[i]);
        if (peak_bytes >= 0)
            printf("  peak %.0f MiB", peak_bytes / (1 << 20));
        printf("\n");
    }
    bench_free_props(meshes, most);
}
