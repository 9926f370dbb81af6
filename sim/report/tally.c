#include "report/tally.h"

#include <string.h>

enum {
    NAME_COLUMNS = 60 /* More than any table has room for. */
};

void rtu_coverage_add(rtu_coverage *coverage, rtu_interval interval)
{
    rtu_interval *open = coverage->open;
    if (coverage->count == RTU_OPEN_INTERVALS) {
        coverage->count /= 2;
        memcpy(open, open + coverage->count, coverage->count * sizeof *open);
    }

    /* Those from first up to last touch the new interval, and merge with it. */
    size_t last = coverage->count;
    while (last > 0 && open[last - 1].start_cycle > interval.end_cycle)
        last--;
    size_t first = last;
    while (first > 0 && open[first - 1].end_cycle >= interval.start_cycle) {
        rtu_interval old = open[--first];
        coverage->cycles -= old.end_cycle - old.start_cycle;
        if (old.start_cycle < interval.start_cycle)
            interval.start_cycle = old.start_cycle;
        if (old.end_cycle > interval.end_cycle)
            interval.end_cycle = old.end_cycle;
    }

    memmove(open + first + 1, open + last, (coverage->count - last) * sizeof *open);
    open[first] = interval;
    coverage->count = coverage->count - (last - first) + 1;
    coverage->cycles += interval.end_cycle - interval.start_cycle;
}

double rtu_sah_decay(const rtu_structure_info *structure)
{
    return structure->built_sah > 0 ? structure->sah / structure->built_sah - 1 : 0;
}

static bool outranks(double score, const rtu_operation *operation, const rtu_ranked *entry)
{
    if (score != entry->score)
        return score > entry->score;
    return operation->cycles > entry->operation.cycles;
}

static size_t find_repeat(const rtu_ranking *ranking, const char *name, uint64_t line)
{
    size_t place = 0;
    while (place < ranking->count && (ranking->entries[place].operation.line != line ||
                                      strcmp(ranking->entries[place].name.text, name) != 0))
        place++;
    return place;
}

static void rank(rtu_ranking *ranking, const rtu_operation *operation, double score,
                 bool folds_repeats)
{
    rtu_ranked *entries = ranking->entries;
    size_t last = RTU_RANKING_CAPACITY - 1;
    if (ranking->count > last && !outranks(score, operation, &entries[last]))
        return;

    rtu_label name = rtu_text_fit(operation->name, NAME_COLUMNS);
    size_t place =
        folds_repeats ? find_repeat(ranking, name.text, operation->line) : ranking->count;
    if (place < ranking->count && !outranks(score, operation, &entries[place]))
        return;
    if (place > last)
        place = last;
    else if (place == ranking->count)
        ranking->count++;

    for (; place > 0 && outranks(score, operation, &entries[place - 1]); place--)
        entries[place] = entries[place - 1];
    entries[place] = (rtu_ranked){
        .score = score,
        .name = name,
        .limiter = rtu_text_fit(operation->limiter ? operation->limiter : "", NAME_COLUMNS),
        .operation = *operation,
        .structure = operation->structure ? *operation->structure : (rtu_structure_info){0}};
    rtu_ray_figures_of(operation, &entries[place].rays);
}

void rtu_tally_operation(rtu_tally *tally, const rtu_operation *operation)
{
    rtu_kind_tally *kind = &tally->kinds[operation->kind];
    kind->count++;
    kind->caveat_count += operation->caveat != NULL;
    tally->guessed_tlas_count +=
        operation->caveat && strcmp(operation->caveat, RTU_CAVEAT_GUESSED_TLAS) == 0;
    kind->dram_bytes += operation->dram_read_bytes + operation->dram_write_bytes;
    rtu_coverage_add(&kind->busy, (rtu_interval){operation->start_cycle, operation->end_cycle});

    /* Elapsed cycles would put the smallest build of a batch level with the largest. */
    bool is_barrier = operation->kind == RTU_OP_BARRIER;
    rank(&tally->operations, operation, is_barrier ? -1 : (double)operation->solo_cycles, false);
    if (!is_barrier)
        rank(&tally->distinct, operation, (double)operation->solo_cycles, true);
    if (operation->rays)
        rank(&tally->dispatches, operation, (double)operation->solo_cycles, true);

    /* A clone or a compaction only repeats the facts of its source. */
    if (!operation->structure || operation->kind == RTU_OP_CLONE ||
        operation->kind == RTU_OP_COMPACT)
        return;
    if (operation->kind == RTU_OP_UPDATE_BLAS || operation->kind == RTU_OP_UPDATE_TLAS)
        rank(&tally->updates, operation, rtu_sah_decay(operation->structure), true);
    else
        rank(&tally->structures, operation, (double)operation->structure->primitives, true);
}

void rtu_tally_frame(rtu_tally *tally, const rtu_frame *frame)
{
    const rtu_usage *usage = &frame->usage;
    rtu_frame_tally entry = {frame->index, *usage};
    uint64_t seen = tally->frame_count++;
    if (seen < RTU_LISTED_FRAMES)
        tally->first_frames[seen] = entry;
    if (seen == 0 || usage->cycles < tally->shortest_frame.usage.cycles)
        tally->shortest_frame = entry;
    if (seen == 0 || usage->cycles > tally->longest_frame.usage.cycles) {
        tally->next_longest_frame = tally->longest_frame;
        tally->longest_frame = entry;
    } else if (seen == 1 || usage->cycles > tally->next_longest_frame.usage.cycles) {
        tally->next_longest_frame = entry;
    }

    rtu_usage *sum = &tally->frame_sum;
    sum->operations += usage->operations;
    sum->cycles += usage->cycles;
    sum->time_us += usage->time_us;
    sum->structure_time_us += usage->structure_time_us;
    sum->dram_read_bytes += usage->dram_read_bytes;
    sum->dram_write_bytes += usage->dram_write_bytes;
}
