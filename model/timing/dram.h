/*
 * DRAM: channels of banks with open rows, behind controllers that reorder within a window.
 *
 * A controller sorts a window of reads, or a batch of writes, by row. That takes the longer of the
 * time to move its data and to open its rows one after another. Reads for a busy bank stay behind
 * and leave less room in the next window, while a batch of writes waits for its busiest bank. Each
 * batch of writes among reads turns the bus round twice. A launch ends with every queue served.
 *
 * Not modelled: chance differences in load between the channels of one pool.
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

/*
 * A queue's load packs three counts: pieces, pieces from the standard pool, and requests. The last
 * starts so far up that it sets the top bit when the queue is full.
 */
enum {
    RTU_LOAD_COUNT_MASK = 0x7ff,
    RTU_LOAD_STANDARD_SHIFT = 11,
    RTU_LOAD_REQUESTS_SHIFT = 23
};
#define RTU_LOAD_FULL 0x80000000U

/* One direction of one channel. */
typedef struct {
    uint32_t load;
    uint32_t salt; /* Differs from window to window. */
} rtu_dram_queue;

typedef struct {
    rtu_dram_queue reads_seen; /* Its queue of reads at its last batch of writes. */
    bool has_turned;           /* Its next window of reads follows a batch of writes. */
    uint32_t left_over_rows;   /* That earlier windows of reads have yet to open and close. */
    double row_cycle_spent_bytes;
    double pool_stretch; /* Of its last window. */
} rtu_dram_channel;

typedef struct {
    rtu_dram_shape shape;
    uint32_t channel_count;
    uint32_t slot_bits;
    uint32_t depths[2]; /* Of a queue of reads, and of one of writes. */

    /* Times are in the bytes that one channel could move in them. */
    double activate_gap_bytes;
    double row_cycle_bytes;
    double row_switch_bytes;
    double turnaround_bytes;
    double row_switch_share; /* Of a row cycle. */
    double lone_row_share;
    double standard_stretch; /* How much longer the standard pool's fewer channels take. */
    double lost_stretch;     /* How much longer refresh and the CPU make everything take. */

    rtu_dram_queue *queues; /* By channel, reads before writes. */
    rtu_dram_channel *channels;
    uint32_t *open_rows;    /* By channel and bank: the row plus 1, or 0. */
    uint32_t *activations;  /* By queue and bank: the rows still to be opened. */
    uint32_t *waiting_rows; /* By queue and hashed slot: a row plus 1, plus its window's salt. */

    /* Of the launch so far, for the sample. */
    uint64_t request_count;
    uint64_t turnarounds;
    double held_bytes;
    rtu_dram_traffic uncounted; /* The launch's warm-up, which takes its share of the time. */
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

typedef struct {
    rtu_u32x8 channel;
    rtu_u32x8 bank;
    rtu_u32x8 row; /* Unique within the channel. */
} rtu_dram_location;

RTU_INLINE rtu_i32x8 rtu_in_standard_pool(rtu_u32x8 lines)
{
    return (rtu_i32x8)lines >= (int32_t)(RTU_STANDARD_POOL_START / RTU_LINE_BYTES);
}

RTU_INLINE rtu_dram_location rtu_dram_locate(const rtu_dram_shape *shape, rtu_u32x8 lines)
{
    rtu_u32x8 ranks = rtu_rank_of(lines, shape->group_bits);
    rtu_dealt dealt = rtu_deal(ranks, shape->fast_channels);
    rtu_i32x8 is_standard = rtu_in_standard_pool(lines);

    if (rtu_lane_bits(is_standard)) {
        rtu_dealt standard = rtu_deal(ranks, shape->standard_channels);
        dealt.round = rtu_select(is_standard, standard.round, dealt.round);
        dealt.place = rtu_select(is_standard, standard.place, dealt.place);
    }

    rtu_u32x8 channel = dealt.place << shape->group_bits | rtu_group_of(lines, shape->group_bits);
    rtu_u32x8 row = dealt.round >> shape->row_block_bits;
    return (rtu_dram_location){channel, rtu_deal(row, shape->banks).place, row};
}

#endif
