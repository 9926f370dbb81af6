/* Allocates plans, and reads operations' results off them. */
#include "timing/plan.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "timing/usage.h"

static const char *const phase_names[] = {
#define RTU_PHASE(id, name) name,
#include "timing/phases.def"
#undef RTU_PHASE
};

static const char *const limiter_names[] = {
#define RTU_LIMITER(id, name) name,
#include "timing/limiters.def"
#undef RTU_LIMITER
};

static size_t text_bytes(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static size_t padded(size_t size_bytes)
{
    return rtu_align_up(size_bytes, _Alignof(max_align_t));
}

static void *take(char **cursor, size_t size_bytes)
{
    void *start = *cursor;
    *cursor += padded(size_bytes);
    return start;
}

static const char *copy_text(char **cursor, const char *text)
{
    if (!text)
        return NULL;
    size_t size_bytes = text_bytes(text);
    const char *copy = memcpy(*cursor, text, size_bytes);
    *cursor += size_bytes;
    return copy;
}

static size_t picture_bytes(const rtu_ray_info *rays)
{
    return (size_t)rays->picture.width * rays->picture.height * sizeof(rtu_pixel);
}

static size_t rays_bytes(const rtu_ray_info *rays)
{
    return rays ? padded(sizeof *rays) + padded(picture_bytes(rays)) : 0;
}

static const rtu_ray_info *copy_rays(char **cursor, const rtu_ray_info *rays)
{
    if (!rays)
        return NULL;
    rtu_ray_info *copy = take(cursor, sizeof *copy);
    *copy = *rays;
    if (rays->picture.pixels)
        copy->picture.pixels =
            memcpy(take(cursor, picture_bytes(rays)), rays->picture.pixels, picture_bytes(rays));
    return copy;
}

static void copy_description(rtu_planned *planned, const rtu_operation *operation, char **cursor)
{
    planned->operation = *operation;
    planned->operation.name = copy_text(cursor, operation->name);
    planned->operation.marker = copy_text(cursor, operation->marker);
    planned->operation.queue = copy_text(cursor, operation->queue);
    planned->operation.solo_cycles = 0;
    if (operation->structure) {
        planned->structure = *operation->structure;
        planned->operation.structure = &planned->structure;
    }
}

rtu_plan *rtu_plan_create(const rtu_layout *layout, const rtu_work *works, size_t count)
{
    size_t task_bytes = layout->stage_count * sizeof(rtu_gpu_task);
    size_t stream_bytes = layout->stream_count * sizeof(size_t);
    size_t operation_bytes = count * sizeof(rtu_planned);
    size_t stint_bytes = layout->member_count * sizeof(rtu_stint);
    size_t size_bytes = padded(sizeof(rtu_plan)) + padded(task_bytes) + padded(stream_bytes) +
                        padded(operation_bytes) + padded(stint_bytes);
    size_t ray_bytes = 0;
    for (size_t work = 0; work < count; work++) {
        const rtu_operation *operation = &works[work].operation;
        size_bytes += text_bytes(operation->name) + text_bytes(operation->marker) +
                      text_bytes(operation->queue);
        ray_bytes += rays_bytes(operation->rays);
    }
    char *cursor = malloc(size_bytes + ray_bytes);
    if (!cursor)
        return NULL;

    rtu_plan *plan = take(&cursor, sizeof *plan);
    *plan = (rtu_plan){.operation_count = count};
    plan->parcel.is_work = count > 0;
    plan->parcel.tasks = take(&cursor, task_bytes);
    size_t *stream_ends = take(&cursor, stream_bytes);
    for (size_t stream = 0; stream < layout->stream_count; stream++)
        stream_ends[stream] = layout->stream_ends[stream];
    plan->parcel.stream_ends = stream_ends;
    plan->parcel.stream_count = layout->stream_count;

    plan->operations = take(&cursor, operation_bytes);
    rtu_stint *stints = take(&cursor, stint_bytes);
    char *ray_cursor = take(&cursor, ray_bytes);
    for (size_t work = 0; work < count; work++) {
        plan->operations[work] = (rtu_planned){.stints = stints};
        copy_description(&plan->operations[work], &works[work].operation, &cursor);
        plan->operations[work].operation.rays = copy_rays(&ray_cursor, works[work].operation.rays);
        stints += rtu_max(rtu_work_kernel_count(&works[work]), 1);
    }
    return plan;
}

/* The cycles that each limiter accounts for. */
typedef struct {
    double cycles[RTU_LIMITER_COUNT];
} blame;

/* Accounts for the time from ready_cycle to the task's end. */
static void blame_task(blame *tally, const rtu_gpu_task *task, uint64_t ready_cycle)
{
    uint64_t cycles = task->end_cycle - task->start_cycle;
    tally->cycles[RTU_LIMITER_BATCH] += (double)(task->start_cycle - ready_cycle);
    tally->cycles[RTU_LIMITER_BARRIER] += task->parts.barrier_cycles;
    tally->cycles[RTU_LIMITER_LAUNCH] += task->parts.launch_cycles;
    tally->cycles[RTU_LIMITER_CRITICAL_PATH] += task->parts.critical_cycles;
    tally->cycles[task->parts.bulk_limiter] += task->parts.bulk_cycles;
    if (cycles > task->solo_cycles)
        tally->cycles[task->contended] += (double)(cycles - task->solo_cycles);
}

static const char *most_blamed(const blame *tally)
{
    size_t worst = RTU_LIMITER_NONE;
    double worst_cycles = 0;
    for (size_t limiter = 0; limiter < RTU_LIMITER_COUNT; limiter++) {
        if (tally->cycles[limiter] > worst_cycles) {
            worst = limiter;
            worst_cycles = tally->cycles[limiter];
        }
    }
    return limiter_names[worst];
}

/* Extends the operation by the phase that starts at stint, and returns the stint after it. */
static const rtu_stint *add_phase(rtu_operation *operation, rtu_phase_result *phase, blame *total,
                                  const rtu_stint *stint, const rtu_stint *end)
{
    rtu_phase id = stint->phase;
    *phase = (rtu_phase_result){
        .name = id < RTU_PHASE_COUNT ? phase_names[id] : rtu_operation_kind_name(operation->kind),
    };
    blame tally = {{0}};
    for (; stint < end && stint->phase == id; stint++) {
        blame_task(&tally, stint->task, operation->end_cycle);
        phase->cycles += stint->task->end_cycle - operation->end_cycle;
        phase->dram_read_bytes += stint->dram_read_bytes;
        phase->dram_write_bytes += stint->dram_write_bytes;
        operation->end_cycle = stint->task->end_cycle;
    }
    phase->limiter = most_blamed(&tally);
    for (size_t limiter = 0; limiter < RTU_LIMITER_COUNT; limiter++)
        total->cycles[limiter] += tally.cycles[limiter];
    return stint;
}

rtu_operation rtu_plan_result(const rtu_planned *planned, const rtu_config *config,
                              rtu_phase_result phases[RTU_PHASE_COUNT])
{
    rtu_operation operation = planned->operation;
    operation.start_cycle = planned->stints[0].task->start_cycle;
    operation.end_cycle = operation.start_cycle;
    operation.phases = phases;
    operation.phase_count = 0;

    blame total = {{0}};
    const rtu_stint *end = planned->stints + planned->stint_count;
    for (const rtu_stint *stint = planned->stints; stint < end; operation.phase_count++) {
        assert(operation.phase_count < RTU_PHASE_COUNT);
        stint = add_phase(&operation, &phases[operation.phase_count], &total, stint, end);
    }

    operation.cycles = operation.end_cycle - operation.start_cycle;
    operation.time_us = rtu_cycles_to_us(config, operation.cycles);
    operation.limiter = most_blamed(&total);
    operation.counters = planned->counters;
    operation.dram_read_bytes = planned->counters[RTU_COUNTER_DRAM_READ_BYTES];
    operation.dram_write_bytes = planned->counters[RTU_COUNTER_DRAM_WRITE_BYTES];
    double dram_bytes = (double)operation.dram_read_bytes + (double)operation.dram_write_bytes;
    operation.dram_gb_per_s = operation.cycles ? dram_bytes / operation.time_us / 1000 : 0;
    return operation;
}
