/*
 * The ledger: delivers finished operations, and sums them up by marker, by frame and in all.
 *
 * Functions that return bool return false when the host is out of memory.
 */
#ifndef RTU_TIMING_LEDGER_H
#define RTU_TIMING_LEDGER_H

#include "rtusim/device.h"
#include "timing/usage.h"

typedef struct rtu_open_frame rtu_open_frame;

/* Set config and callbacks, and leave the rest zero. */
typedef struct {
    const rtu_config *config;
    rtu_callbacks callbacks;

    rtu_tally total;
    uint64_t ended_frames;
    /* Several are open when a queue is held up across the end of a frame. */
    rtu_open_frame *frames;
    size_t first_frame; /* The oldest open one; those before it are spent. */
    size_t frame_count;
    size_t frame_capacity;
    rtu_marker_result *results; /* Scratch: the markers of the frame being delivered. */
    size_t result_capacity;
} rtu_ledger;

void rtu_ledger_clear(rtu_ledger *ledger);

/* No later operation starts before floor_cycle. */
bool rtu_ledger_add(rtu_ledger *ledger, const rtu_operation *operation, uint64_t floor_cycle);

/* Delivers the oldest open frame, which may be empty. */
bool rtu_ledger_end_frame(rtu_ledger *ledger);

/* Delivers the frames up to the last that has operations, and fills in usage and frames. */
bool rtu_ledger_finish(rtu_ledger *ledger, rtu_totals *totals);

#endif
