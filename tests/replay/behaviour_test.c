/* Whole replays on the default GPU behave as hardware does. Its DRAM peaks at 560 GB/s. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "support/program.h"

#define PEAK_GB_PER_S 560.0

/* Builds `blas` from a grid, whose size comes from an earlier `let triangles`. */
#define BUILD_GRID                                                                                 \
    "mesh grid shape=grid triangles=triangles\n"                                                   \
    "inputs in type=bottom_level geometries=grid\n"                                                \
    "buffer blas size=in.result state=raytracing_acceleration_structure\n"                         \
    "buffer scratch size=in.scratch state=unordered_access\n"                                      \
    "build in dest=blas scratch=scratch name=build\n"

#define TWO_BUFFERS(suffix)                                                                        \
    "buffer from" suffix " size=32MiB state=copy_source\n"                                         \
    "buffer to" suffix " size=32MiB state=copy_dest\n"

#define COPY(suffix)                                                                               \
    "copy_buffer dest=to" suffix " source=from" suffix " size=32MiB name=copy" suffix "\n"

static double dram_bytes(json_t *usage)
{
    return rtu_json_number(usage, "dram_read_bytes") + rtu_json_number(usage, "dram_write_bytes");
}

static void expect_consistent(json_t *operation)
{
    const char *name = rtu_json_text(operation, "name");
    uint64_t cycles = rtu_json_integer(operation, "cycles");
    uint64_t phase_cycles = 0;
    json_t *phases = rtu_json_find(operation, "phases");
    for (size_t index = 0; index < json_array_size(phases); index++)
        phase_cycles += rtu_json_integer(json_array_get(phases, index), "cycles");

    cr_expect_eq(phase_cycles, cycles, "%s", name);
    cr_expect_leq(rtu_json_integer(operation, "solo_cycles"), cycles, "%s", name);
    cr_expect_leq(rtu_json_number(operation, "dram_gb_per_s"), PEAK_GB_PER_S, "%s", name);
}

/* Replays a clean trace, and checks what must hold of any report. */
static rtu_program replay(const char *arguments, const char *trace)
{
    rtu_program program = rtu_program_replay(arguments, trace);
    cr_assert_eq(program.status, 0, "%s", program.err);

    json_t *operations = rtu_json_find(program.json, "operations");
    for (size_t index = 0; index < json_array_size(operations); index++)
        expect_consistent(json_array_get(operations, index));
    json_t *total = rtu_json_find(program.json, "total");
    cr_expect_leq(dram_bytes(total) / rtu_json_number(total, "time_us") / 1000, PEAK_GB_PER_S);
    return program;
}

static double total_us(const char *arguments, const char *trace)
{
    rtu_program program = replay(arguments, trace);
    double time_us = rtu_json_number(program.json, "total/time_us");
    rtu_program_close(&program);
    return time_us;
}

static double number(const rtu_program *program, const char *operation, const char *key)
{
    return rtu_json_number(rtu_program_operation(program, operation), key);
}

static const char *limiter(const rtu_program *program, const char *operation)
{
    return rtu_json_text(rtu_program_operation(program, operation), "limiter");
}

Test(behaviour, a_200_mb_clone_follows_the_dram_rate)
{
    /* At 163 bytes a triangle the structure takes 211 MB. */
    static const char trace[] = "let triangles 1300000\n" BUILD_GRID "barrier uav\n"
                                "buffer twin size=in.result "
                                "state=raytracing_acceleration_structure\n"
                                "copy clone dest=twin source=blas name=clone\n";
    rtu_program full = replay("run", trace);
    rtu_program half = replay("run --set dram.gbps_per_pin=7", trace);

    cr_expect_str_eq(limiter(&full, "clone"), "dram");
    cr_expect_gt(dram_bytes(rtu_program_operation(&full, "clone")), 2 * 200e6);
    cr_expect_gt(number(&full, "clone", "dram_gb_per_s"), 0.7 * PEAK_GB_PER_S);
    double ratio = number(&half, "clone", "time_us") / number(&full, "clone", "time_us");
    cr_expect_float_eq(ratio, 2, 0.25, "half the rate takes %f times as long", ratio);
    rtu_program_close(&full);
    rtu_program_close(&half);
}

Test(behaviour, a_100_triangle_build_does_not_follow_the_dram_rate)
{
    static const char trace[] = "let triangles 100\n" BUILD_GRID;
    double ratio = total_us("run --set dram.gbps_per_pin=7", trace) / total_us("run", trace);

    cr_expect_float_eq(ratio, 1, 0.02, "half the rate takes %f times as long", ratio);
}

Test(behaviour, a_narrow_copy_is_limited_by_latency)
{
    static const char trace[] = TWO_BUFFERS("") COPY("");
    rtu_program wide = replay("run", trace);
    rtu_program narrow =
        replay("run --set copy.waves_per_simd=1 --set copy.bytes_per_lane=4", trace);

    cr_expect_str_eq(limiter(&wide, "copy"), "dram");
    cr_expect_str_eq(limiter(&narrow, "copy"), "latency");
    /* Little's law: 104 waves with 128 bytes each in flight for 226 ns, read and then written. */
    cr_expect_lt(number(&narrow, "copy", "dram_gb_per_s"), 2 * 104 * 128 / 226.0);
    rtu_program_close(&wide);
    rtu_program_close(&narrow);
}

static double small_builds_us(const char *after_each)
{
    char trace[1024];
    snprintf(trace, sizeof trace,
             "mesh grid shape=grid triangles=100\n"
             "inputs in type=bottom_level geometries=grid\n"
             "repeat i 256\n"
             "buffer blas{i} size=in.result state=raytracing_acceleration_structure\n"
             "buffer scratch{i} size=in.scratch state=unordered_access\n"
             "build in dest=blas{i} scratch=scratch{i}\n"
             "%s\n"
             "end\n"
             "barrier uav\n",
             after_each);
    return total_us("run", trace);
}

Test(behaviour, a_barrier_after_each_small_build_costs_many_times_one_barrier)
{
    double ratio = small_builds_us("barrier uav") / small_builds_us("");

    cr_expect_gt(ratio, 10, "the barriers make it %f times slower", ratio);
}

Test(behaviour, two_queues_overlap_and_compete_for_dram)
{
    rtu_program program =
        replay("run", TWO_BUFFERS("1") TWO_BUFFERS("2") COPY("1") "list compute\n" COPY("2"));

    cr_expect_eq(number(&program, "copy2", "start_cycle"), 0);
    double slowdown =
        number(&program, "copy1", "cycles") / number(&program, "copy1", "solo_cycles");
    cr_expect_float_eq(slowdown, 2, 0.2, "it is %f times slower than alone", slowdown);
    rtu_program_close(&program);
}

Test(behaviour, a_small_build_hides_under_a_shader_unless_a_fence_orders_them)
{
#define SHADER "let triangles 1000\nshader time_us=1000\nsignal done 1\nlist compute\n"
    double alone_us = total_us("run", "let triangles 1000\n" BUILD_GRID);
    double hidden_us = total_us("run", SHADER BUILD_GRID);
    double fenced_us = total_us("run", SHADER "wait done 1\n" BUILD_GRID);

    cr_expect_gt(hidden_us, 1000);
    cr_expect_lt(hidden_us, 1000 + alone_us / 4);
    cr_expect_geq(fenced_us, 1000 + alone_us);
}
