/* What the summary keeps of a replay, in memory that does not grow with the trace. */
#ifndef RTU_REPORT_TALLY_H
#define RTU_REPORT_TALLY_H

#include "report/rays.h"
#include "report/text.h"
#include "rtusim/rtusim.h"

enum {
    RTU_RANKING_CAPACITY = 24,
    RTU_LISTED_FRAMES = 4,
    RTU_OPEN_INTERVALS = 256
};

/* A copy of an operation. Of the operation's pointers none is kept. */
typedef struct {
    double score;
    rtu_label name;
    rtu_label limiter;
    rtu_operation operation;
    rtu_structure_info structure;
    rtu_ray_figures rays;
} rtu_ranked;

/* The highest scores first; among equals the longer, then the earlier. */
typedef struct {
    size_t count;
    rtu_ranked entries[RTU_RANKING_CAPACITY];
} rtu_ranking;

typedef struct {
    uint64_t start_cycle;
    uint64_t end_cycle;
} rtu_interval;

/*
 * The cycles covered by a set of intervals. Only the latest disjoint ones stay open, so an interval
 * that arrives after more than that many later ones may count an overlap twice.
 */
typedef struct {
    uint64_t cycles;
    size_t count;
    rtu_interval open[RTU_OPEN_INTERVALS]; /* In order of time. */
} rtu_coverage;

typedef struct {
    uint64_t count;
    uint64_t caveat_count;
    uint64_t dram_bytes;
    rtu_coverage busy;
} rtu_kind_tally;

typedef struct {
    uint64_t index;
    rtu_usage usage;
} rtu_frame_tally;

/* Starts out zeroed. */
typedef struct {
    rtu_kind_tally kinds[RTU_OP_KIND_COUNT];

    rtu_ranking operations; /* By solo cycles, with barriers after all work. */
    rtu_ranking distinct; /* Likewise, but only the worst of each name and line, and no barrier. */
    rtu_ranking structures; /* Built or deserialized, by primitives; repeats folded likewise. */
    rtu_ranking updates;    /* By SAH decay; the worst of each name and line. */
    rtu_ranking dispatches; /* Of rays, by solo cycles; likewise. */

    uint64_t guessed_tlas_count;
    uint64_t frame_count;
    rtu_frame_tally first_frames[RTU_LISTED_FRAMES];
    rtu_frame_tally shortest_frame;
    rtu_frame_tally longest_frame;
    rtu_frame_tally next_longest_frame; /* The longest often only loads the level. */
    rtu_usage frame_sum;
} rtu_tally;

void rtu_tally_operation(rtu_tally *tally, const rtu_operation *operation);
void rtu_tally_frame(rtu_tally *tally, const rtu_frame *frame);

void rtu_coverage_add(rtu_coverage *coverage, rtu_interval interval);

/* The rise of the SAH since the last build: 0.25 is a quarter worse. */
double rtu_sah_decay(const rtu_structure_info *structure);

#endif
