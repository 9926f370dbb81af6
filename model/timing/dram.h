/*
 * DRAM: channels of banks with open rows, behind controllers that reorder within a window.
 *
 * A controller sorts a window of reads, or a batch of writes, by row. That takes the longest of the
 * time to move its data, to open its rows one after another, and to cycle its busiest bank. Each
 * batch of writes among reads turns the bus round twice. A launch ends with every queue served.
 *
 * Not modelled: bank groups, and chance differences in load between the channels of one pool.
 */
#ifndef RTU_TIMING_DRAM_H
#define RTU_TIMING_DRAM_H

#include "memory/span.h"
#include "timing/mapping.h"
#include "timing/packet.h"

typedef struct {
    uint32_t group_bits;
    rtu_divisor fast_channels; /* Of one group, as are the standard ones. */
    rtu_divisor standard_channels;
    rtu_divisor banks;
    uint32_t row_block_bits;
} rtu_dram_shape;

/* One direction of one channel. */
typedef struct {
    uint64_t load;   /* Packed counts of what is waiting. */
    uint32_t window; /* Numbers its windows, from 1. */
    uint32_t depth;
} rtu_dram_queue;

typedef struct {
    rtu_dram_shape shape;
    uint32_t channel_count;
    uint32_t slot_bits;

    /* Times are in the bytes that one channel could move in them. */
    double activate_gap_bytes;
    double row_cycle_bytes;
    double turnaround_bytes;
    double standard_stretch; /* How much longer the standard pool's fewer channels take. */
    double lost_stretch;     /* How much longer refresh and the CPU make everything take. */

    rtu_dram_queue *queues; /* By channel, reads before writes. */
    uint64_t *reads_seen;  /* By channel: how far its reads had come at its last batch of writes. */
    uint32_t *open_rows;   /* By channel and bank: the row plus 1, or 0. */
    uint32_t *activations; /* By queue and bank: the rows that the window opens. */
    uint64_t *waiting_rows; /* By queue and hashed slot: a window's number above a row in it. */

    /* Of the launch so far, for the sample. */
    uint64_t request_count;
    uint64_t turnarounds;
    double held_bytes;
} rtu_dram;

/* False when the host is out of memory; it must be freed even then. */
bool rtu_dram_init(rtu_dram *dram, const rtu_config *config);
void rtu_dram_free(rtu_dram *dram);

/* Takes a packet of loads and stores. */
RTU_VEC_DECLARE(void, rtu_dram_serve, rtu_dram *dram, const rtu_packet *packet);

/* Serves what waits in a queue, and starts its next window. */
void rtu_dram_drain(rtu_dram *dram, uint32_t queue_index);

/* Drains every queue, and shares the launch's occupancy and turnarounds among its entries. */
void rtu_dram_end_launch(rtu_dram *dram, rtu_launch_entries launch, uint32_t scale);

/* A queue's load holds 16 bits each of requests, pieces, and pieces from the standard pool. */
enum {
    RTU_LOAD_PIECES_SHIFT = 16,
    RTU_LOAD_STANDARD_SHIFT = 32
};

typedef struct {
    uint32_t channel;
    uint32_t bank;
    uint32_t row; /* Unique within the channel. */
} rtu_dram_location;

RTU_INLINE bool rtu_in_standard_pool(uint32_t line)
{
    return line >= RTU_STANDARD_POOL_START / RTU_LINE_BYTES;
}

RTU_INLINE rtu_dram_location rtu_dram_locate(const rtu_dram_shape *shape, uint32_t line)
{
    const rtu_divisor fast = shape->fast_channels;
    const rtu_divisor standard = shape->standard_channels;
    bool is_standard = rtu_in_standard_pool(line);
    rtu_divisor channels = {is_standard ? standard.value : fast.value,
                            is_standard ? standard.multiplier : fast.multiplier,
                            is_standard ? standard.shift : fast.shift};

    uint32_t group = rtu_line_group(line) & ((1U << shape->group_bits) - 1);
    rtu_dealt dealt = rtu_deal(rtu_rank_in_group(line, shape->group_bits), channels);
    uint32_t row = dealt.round >> shape->row_block_bits;
    return (rtu_dram_location){dealt.place << shape->group_bits | group,
                               rtu_deal(row, shape->banks).place, row};
}

#endif
