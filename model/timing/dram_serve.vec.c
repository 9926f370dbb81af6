/* DRAM takes a packet, a strip at a time: each request joins its queue's window and finds its row.
 */
#include "timing/dram.h"

typedef struct {
    uint32_t queues[RTU_STRIP_REQUESTS];
    uint32_t rows[RTU_STRIP_REQUESTS]; /* Plus 1, as in open_rows. */
    uint32_t open_indices[RTU_STRIP_REQUESTS];
    uint32_t activation_indices[RTU_STRIP_REQUESTS];
    uint32_t waiting_indices[RTU_STRIP_REQUESTS];
    uint32_t loads[RTU_STRIP_REQUESTS];
    uint32_t outcomes[RTU_STRIP_REQUESTS]; /* Pieces read, pieces written, requests, activations. */
} notes;

static void locate(const rtu_dram *dram, rtu_strip strip, notes *noted)
{
    rtu_dram_shape shape = dram->shape;
    uint32_t slot_bits = dram->slot_bits;

    for (size_t i = 0; i < strip.count; i += RTU_LANES) {
        rtu_u32x8 lines = rtu_load_u32x8(strip.lines + i);
        rtu_u32x8 details = rtu_load_u32x8(strip.details + i);
        rtu_dram_location at = rtu_dram_locate(&shape, lines);
        rtu_u32x8 writes = (rtu_u32x8)rtu_has_access(details, RTU_STORE);
        rtu_u32x8 queues = 2 * at.channel + (writes & 1);
        rtu_u32x8 slots = at.row * RTU_GROUP_HASH >> (32 - slot_bits);
        rtu_u32x8 pieces = rtu_piece_counts(details);
        rtu_u32x8 standard = pieces & (rtu_u32x8)rtu_in_standard_pool(lines);

        rtu_store_u32x8(noted->queues + i, queues);
        rtu_store_u32x8(noted->rows + i, at.row + 1);
        rtu_store_u32x8(noted->open_indices + i, at.channel * shape.banks.value + at.bank);
        rtu_store_u32x8(noted->activation_indices + i, queues * shape.banks.value + at.bank);
        rtu_store_u32x8(noted->waiting_indices + i, queues << slot_bits | slots);
        rtu_store_u32x8(noted->loads + i, pieces | standard << RTU_LOAD_STANDARD_SHIFT |
                                              1U << RTU_LOAD_REQUESTS_SHIFT);
        rtu_store_u32x8(noted->outcomes + i, rtu_outcomes(pieces & ~writes, pieces & writes,
                                                          rtu_splat(1), rtu_splat(0)));
    }
}

/* A request hits if its row is open, or if the window already holds a request for it. */
static void enqueue(rtu_dram *dram, size_t count, notes *restrict noted)
{
    rtu_dram_queue *queues = dram->queues;
    uint32_t *open_rows = dram->open_rows;
    uint32_t *activations = dram->activations;
    uint32_t *waiting_rows = dram->waiting_rows;

    for (size_t i = 0; i < count; i++) {
        rtu_dram_queue *queue = &queues[noted->queues[i]];
        uint32_t *open_row = &open_rows[noted->open_indices[i]];
        uint32_t *waiting_row = &waiting_rows[noted->waiting_indices[i]];
        uint32_t row = noted->rows[i];
        uint32_t salted_row = row + queue->salt;
        uint32_t load = queue->load + noted->loads[i];
        uint32_t activates = (*open_row != row) & (*waiting_row != salted_row);

        *open_row = row;
        *waiting_row = salted_row;
        activations[noted->activation_indices[i]] += activates;
        noted->outcomes[i] |= activates << 24;
        queue->load = load;
        if (__builtin_expect(load >= RTU_LOAD_FULL, false))
            rtu_dram_drain(dram, noted->queues[i]);
    }
}

static void add_tally(rtu_dram_traffic *traffic, const rtu_tally *tally, uint64_t scale)
{
    traffic->read_bytes += tally->counts[0] * scale * RTU_PIECE_BYTES;
    traffic->write_bytes += tally->counts[1] * scale * RTU_PIECE_BYTES;
    traffic->requests += tally->counts[2] * scale;
    traffic->row_hits += (uint64_t)(tally->counts[2] - tally->counts[3]) * scale;
}

static void credit(rtu_dram *dram, const rtu_packet *packet, rtu_strip strip,
                   const uint32_t *outcomes)
{
    rtu_tally tallies[RTU_STRIP_REQUESTS];
    size_t tally_count = RTU_VEC(rtu_tally_outcomes)(&strip, outcomes, tallies);

    for (size_t i = 0; i < tally_count; i++) {
        rtu_traffic *owner = packet->owners[tallies[i].owner].traffic;
        add_tally(owner == packet->uncounted ? &dram->uncounted : &owner->dram, &tallies[i],
                  packet->scale);
    }
}

void RTU_VEC(rtu_dram_serve)(rtu_dram *dram, const rtu_packet *packet)
{
    const rtu_requests *requests = &packet->requests;
    notes noted;

    for (size_t first = 0; first < requests->count; first += RTU_STRIP_REQUESTS) {
        rtu_strip strip = rtu_strip_at(requests, first);
        locate(dram, strip, &noted);
        enqueue(dram, strip.count, &noted);
        credit(dram, packet, strip, noted.outcomes);
    }
    dram->request_count += requests->count;
    if (packet->ends_launch)
        rtu_dram_end_launch(dram, packet->launch, packet->scale);
}
