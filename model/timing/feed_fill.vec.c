/* The resident chunks' steps, as the requests of a packet. */
#include "rtusim/support.h"
#include "timing/feed.h"

enum {
    SWEEP_SLICE_BLOCKS = 512
};

/* Where a step's requests come from, and what their details share. */
typedef struct {
    rtu_divisor group_waves;
    rtu_divisor compute_units;
    uint32_t first_cu;
    uint32_t owner_and_access;
} source;

RTU_INLINE uint32_t detail_of(source from, uint32_t wave, uint32_t pieces)
{
    uint32_t group = rtu_divide(wave, from.group_waves);
    uint32_t cu = rtu_remainder(from.first_cu + group, from.compute_units);
    return from.owner_and_access | cu << RTU_CU_SHIFT | pieces;
}

/* The pieces of a line that the bytes from first to last, which lie in it, touch. */
RTU_INLINE uint32_t pieces_between(uint64_t first, uint64_t last)
{
    return (2U << last % RTU_LINE_BYTES / RTU_PIECE_BYTES) -
           (1U << first % RTU_LINE_BYTES / RTU_PIECE_BYTES);
}

static bool add_list(rtu_requests *requests, const rtu_step *step, source from)
{
    size_t count = step->request_count;
    if (!rtu_requests_reserve(requests, count))
        return false;

    const rtu_request *given = step->requests;
    uint32_t *restrict lines = requests->lines + requests->count;
    uint32_t *restrict details = requests->details + requests->count;
    for (size_t i = 0; i < count; i++) {
        lines[i] = given[i].line;
        details[i] = detail_of(from, given[i].wave_and_pieces >> 4,
                               given[i].wave_and_pieces & RTU_ALL_PIECES);
    }
    requests->count += count;
    return true;
}

/* Consecutive blocks of the sample. The first and the last may lie outside the sweep. */
typedef struct {
    uint32_t first_rank;
    uint32_t count;
    uint32_t sample_bits;
} slice;

RTU_INLINE uint32_t line_of_slice(slice blocks, uint32_t index)
{
    return rtu_line_of_rank(blocks.first_rank + index / 2, 0, blocks.sample_bits) | (index & 1);
}

/* Each line belongs to one wave. Lines outside the sweep get no pieces. */
static bool add_aligned_sweep(rtu_requests *requests, const rtu_step *step, source from,
                              slice blocks)
{
    uint32_t count = 2 * blocks.count;
    if (!rtu_requests_reserve(requests, count))
        return false;

    uint32_t first_line = (uint32_t)(step->sweep_start / RTU_LINE_BYTES);
    uint32_t last_offset = (uint32_t)((step->sweep_bytes - 1) / RTU_LINE_BYTES);
    uint32_t last_pieces = pieces_between(0, step->sweep_bytes - 1);
    uint32_t first_wave = step->sweep_first_wave;
    rtu_divisor wave_lines = rtu_divisor_of(step->sweep_bytes_per_wave / RTU_LINE_BYTES);
    uint32_t *restrict lines = requests->lines + requests->count;
    uint32_t *restrict details = requests->details + requests->count;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t line = line_of_slice(blocks, i);
        uint32_t offset = line - first_line;
        uint32_t pieces = offset == last_offset ? last_pieces : RTU_ALL_PIECES;
        uint32_t detail = detail_of(from, first_wave + rtu_divide(offset, wave_lines), pieces);
        lines[i] = line;
        details[i] = offset <= last_offset ? detail : 0;
    }
    requests->count += count;
    return true;
}

/* Each wave that has bytes in a line makes a request for it. */
static bool add_ragged_sweep(rtu_requests *requests, const rtu_step *step, source from,
                             slice blocks)
{
    uint64_t start = step->sweep_start;
    uint64_t wave_bytes = step->sweep_bytes_per_wave;
    if (!rtu_requests_reserve(requests, 2 * blocks.count * (RTU_LINE_BYTES / wave_bytes + 2)))
        return false;

    for (uint32_t i = 0; i < 2 * blocks.count; i++) {
        uint32_t line = line_of_slice(blocks, i);
        uint64_t line_start = (uint64_t)line * RTU_LINE_BYTES;
        uint64_t next = rtu_max(line_start, start);
        uint64_t end = rtu_min(line_start + RTU_LINE_BYTES, start + step->sweep_bytes);

        for (uint64_t wave = (next - start) / wave_bytes; next < end; wave++) {
            uint64_t wave_end = rtu_min(start + (wave + 1) * wave_bytes, end);
            requests->lines[requests->count] = line;
            requests->details[requests->count++] = detail_of(
                from, step->sweep_first_wave + (uint32_t)wave, pieces_between(next, wave_end - 1));
            next = wave_end;
        }
    }
    return true;
}

/* Adds the next slice of a sweep, and leaves swept_blocks at 0 if that was the last. */
static bool add_sweep(rtu_feed *feed, rtu_requests *requests, const rtu_step *step, source from)
{
    uint32_t sample_bits = rtu_bit_width(feed->sample_mask);
    uint32_t first_line = (uint32_t)(step->sweep_start / RTU_LINE_BYTES);
    uint32_t last_line = (uint32_t)((step->sweep_start + step->sweep_bytes - 1) / RTU_LINE_BYTES);
    uint32_t first_rank = rtu_rank_in_group(first_line, sample_bits) + feed->swept_blocks;
    uint32_t left = rtu_rank_in_group(last_line, sample_bits) + 1 - first_rank;
    slice blocks = {first_rank, rtu_min32(left, SWEEP_SLICE_BLOCKS), sample_bits};

    feed->swept_blocks = blocks.count < left ? feed->swept_blocks + blocks.count : 0;
    if ((step->sweep_start | step->sweep_bytes_per_wave) % RTU_LINE_BYTES == 0)
        return add_aligned_sweep(requests, step, from, blocks);
    return add_ragged_sweep(requests, step, from, blocks);
}

static bool add_step(rtu_feed *feed, rtu_packet *packet, const rtu_resident *resident)
{
    const rtu_step *step = resident->step;

    if (packet->owner_count == 0 ||
        packet->owners[packet->owner_count - 1] != resident->origin.traffic)
        packet->owners[packet->owner_count++] = resident->origin.traffic;

    source from = {resident->origin.group_waves, feed->compute_units, resident->origin.first_cu,
                   (uint32_t)(packet->owner_count - 1) << RTU_OWNER_SHIFT |
                       (uint32_t)step->access << RTU_ACCESS_SHIFT};
    if (step->sweep_bytes > 0)
        return add_sweep(feed, &packet->requests, step, from);
    return step->request_count == 0 || add_list(&packet->requests, step, from);
}

/* Passes the turn to the next resident. Those that have ended drop out. */
static void end_turn(rtu_feed *feed)
{
    rtu_resident resident = feed->residents[feed->turn++];

    resident.step++;
    feed->residents[feed->survivor_count] = resident;
    feed->survivor_count += resident.step != resident.end;
    if (feed->turn == feed->resident_count) {
        feed->resident_count = feed->survivor_count;
        feed->turn = 0;
        feed->survivor_count = 0;
    }
}

/* Drops requests that have no pieces or lie outside the sample. */
static void keep_sample(rtu_requests *requests, uint32_t sample_mask)
{
    const uint32_t *restrict lines = requests->lines;
    uint32_t *restrict details = requests->details;
    size_t count = requests->count;

    for (size_t i = 0; i < count; i++)
        details[i] = rtu_line_group(lines[i]) & sample_mask ? 0 : details[i];
    requests->count = 0;
    RTU_VEC(rtu_requests_append)(requests, requests->lines, requests->details, count);
}

bool RTU_VEC(rtu_feed_fill)(rtu_feed *feed, rtu_packet *packet, size_t request_count)
{
    if (!RTU_RESERVE(packet->owners, packet->owner_capacity, request_count))
        return false;

    bool starts_launch = !feed->in_launch;
    if (starts_launch)
        rtu_feed_begin_launch(feed);
    packet->requests.count = 0;
    packet->owner_count = 0;
    packet->launch = feed->launch;
    packet->scale = feed->sample_mask + 1;
    packet->after_barrier = starts_launch && feed->launch.entries->after_barrier;

    while (packet->requests.count < request_count && packet->owner_count < request_count) {
        if (feed->resident_count == 0 && !rtu_feed_admit(feed))
            return false;
        feed->in_launch = feed->resident_count > 0;
        if (!feed->in_launch)
            break;
        if (!add_step(feed, packet, &feed->residents[feed->turn]))
            return false;
        if (feed->swept_blocks == 0)
            end_turn(feed);
    }
    packet->ends_launch = !feed->in_launch;
    keep_sample(&packet->requests, feed->sample_mask);
    return true;
}
