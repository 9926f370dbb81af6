/* DRAM takes a packet, a strip at a time: each request joins its queue's window and finds its row.
 */
#include "timing/dram.h"

typedef struct {
    uint32_t queues[RTU_STRIP_REQUESTS];
    uint32_t rows[RTU_STRIP_REQUESTS]; /* Plus 1, as in open_rows. */
    uint32_t open_indices[RTU_STRIP_REQUESTS];
    uint32_t activation_indices[RTU_STRIP_REQUESTS];
    uint32_t waiting_indices[RTU_STRIP_REQUESTS];
    uint32_t outcomes[RTU_STRIP_REQUESTS]; /* Pieces read, pieces written, requests, row hits. */
    uint64_t loads[RTU_STRIP_REQUESTS];
} notes;

static void locate(const rtu_dram *dram, const uint32_t *lines, const uint32_t *details,
                   size_t count, notes *restrict noted)
{
    rtu_dram_shape shape = dram->shape;
    uint32_t slot_bits = dram->slot_bits;

    for (size_t i = 0; i < count; i++) {
        rtu_dram_location location = rtu_dram_locate(&shape, lines[i]);
        uint32_t is_write = rtu_detail_access(details[i]) == RTU_STORE ? 1 : 0;
        uint32_t queue = 2 * location.channel + is_write;
        uint32_t pieces = rtu_detail_piece_count(details[i]);
        uint32_t written = is_write ? pieces : 0;
        uint32_t standard = rtu_in_standard_pool(lines[i]) ? pieces : 0;

        noted->queues[i] = queue;
        noted->rows[i] = location.row + 1;
        noted->open_indices[i] = location.channel * shape.banks.value + location.bank;
        noted->activation_indices[i] = queue * shape.banks.value + location.bank;
        noted->waiting_indices[i] =
            queue << slot_bits | location.row * RTU_GROUP_HASH >> (32 - slot_bits);
        noted->outcomes[i] = rtu_outcome(pieces - written, written, 1, 0);
        noted->loads[i] = (1 | pieces << RTU_LOAD_PIECES_SHIFT) | (uint64_t)standard
                                                                      << RTU_LOAD_STANDARD_SHIFT;
    }
}

/* A request hits if its row is open, or if the window already holds a request for it. */
static void enqueue(rtu_dram *dram, size_t count, notes *restrict noted)
{
    rtu_dram_queue *queues = dram->queues;
    uint32_t *open_rows = dram->open_rows;
    uint32_t *activations = dram->activations;
    uint64_t *waiting_rows = dram->waiting_rows;

    for (size_t i = 0; i < count; i++) {
        rtu_dram_queue *queue = &queues[noted->queues[i]];
        uint32_t *open_row = &open_rows[noted->open_indices[i]];
        uint64_t *waiting_row = &waiting_rows[noted->waiting_indices[i]];
        uint32_t row = noted->rows[i];
        uint64_t row_in_window = (uint64_t)queue->window << 32 | row;
        uint32_t hit = (uint32_t)(*open_row == row) | (uint32_t)(*waiting_row == row_in_window);

        *open_row = row;
        *waiting_row = row_in_window;
        activations[noted->activation_indices[i]] += 1 - hit;
        noted->outcomes[i] |= rtu_outcome(0, 0, 0, hit);
        queue->load += noted->loads[i];
        if ((uint16_t)queue->load == queue->depth)
            rtu_dram_drain(dram, noted->queues[i]);
    }
}

static void credit(const rtu_packet *packet, const uint32_t *details, const uint32_t *outcomes,
                   size_t count)
{
    rtu_tally tallies[RTU_STRIP_REQUESTS];
    size_t tally_count = RTU_VEC(rtu_tally_outcomes)(details, outcomes, count, tallies);
    uint64_t scale = packet->scale;

    for (size_t i = 0; i < tally_count; i++) {
        rtu_dram_traffic *traffic = &packet->owners[tallies[i].owner]->dram;
        traffic->read_bytes += tallies[i].counts[0] * scale * RTU_PIECE_BYTES;
        traffic->write_bytes += tallies[i].counts[1] * scale * RTU_PIECE_BYTES;
        traffic->requests += tallies[i].counts[2] * scale;
        traffic->row_hits += tallies[i].counts[3] * scale;
    }
}

void RTU_VEC(rtu_dram_serve)(rtu_dram *dram, const rtu_packet *packet)
{
    const rtu_requests *requests = &packet->requests;
    notes noted;

    for (size_t first = 0; first < requests->count; first += RTU_STRIP_REQUESTS) {
        size_t count = rtu_min(requests->count - first, RTU_STRIP_REQUESTS);
        locate(dram, requests->lines + first, requests->details + first, count, &noted);
        enqueue(dram, count, &noted);
        credit(packet, requests->details + first, noted.outcomes, count);
    }
    dram->request_count += requests->count;
    if (packet->ends_launch)
        rtu_dram_end_launch(dram, packet->launch, packet->scale);
}
