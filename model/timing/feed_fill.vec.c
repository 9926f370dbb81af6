/* The resident chunks' steps, as the requests of a packet. */
#include "rtusim/support.h"
#include "timing/feed.h"

enum {
    KIB_LINES = 8, /* An aligned KiB holds one block of each group. */
    SWEEP_SLICE_KIB = 128
};

/* Where a step's requests come from, and what they share. */
typedef struct {
    rtu_divisor group_waves;
    rtu_divisor compute_units;
    uint32_t first_cu;
    uint32_t owner_and_access;
    uint32_t sample_mask;
} source;

RTU_INLINE rtu_u32x8 details_of(const source *from, rtu_u32x8 waves, rtu_u32x8 pieces)
{
    rtu_u32x8 groups = rtu_divide(waves, from->group_waves);
    rtu_u32x8 cus = rtu_remainder(from->first_cu + groups, from->compute_units);
    return from->owner_and_access | cus << RTU_CU_SHIFT | pieces;
}

RTU_INLINE bool add_list(rtu_requests *requests, const rtu_step *step, source from)
{
    if (!rtu_requests_reserve(requests, step->request_count))
        return false;

    rtu_requests list = *requests;
    const uint32_t *words = (const uint32_t *)step->requests;
    size_t word_count = (size_t)2 * step->request_count;
    for (size_t i = 0; i < word_count; i += (size_t)2 * RTU_LANES) {
        uint32_t low_count = (uint32_t)rtu_min(word_count - i, RTU_LANES);
        uint32_t high_count = (uint32_t)rtu_min(word_count - i - low_count, RTU_LANES);
        rtu_u32x8 low = rtu_load_first(words + i, low_count);
        rtu_u32x8 high = rtu_load_first(words + i + low_count, high_count);
        rtu_u32x8 lines =
            rtu_regroup(__builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14));
        rtu_u32x8 others = __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
        rtu_u32x8 sampled = (rtu_u32x8)((lines & from.sample_mask << 1) == 0);

        rtu_requests_push(&list, lines,
                          details_of(&from, others >> 4, others & sampled & RTU_ALL_PIECES));
    }
    requests->count = list.count;
    return true;
}

/* The sampled lines of whole KiB, the first and last of which may reach beyond the sweep. */
typedef struct {
    uint32_t first_line;
    uint32_t line_count;
    uint32_t sample_bits;
} slice;

/* Eight grouped lines of a slice. */
RTU_INLINE rtu_u32x8 lines_of_slice(slice part, uint32_t first)
{
    rtu_u32x8 indices = first + RTU_LANE_INDICES;
    return part.first_line + ((indices & ~1U) << part.sample_bits | (indices & 1));
}

/* The pieces of a line that its bytes from first to last touch. */
RTU_INLINE rtu_u32x8 pieces_between(rtu_u32x8 first, rtu_u32x8 last)
{
    return (2U << last / RTU_PIECE_BYTES) - (1U << first / RTU_PIECE_BYTES);
}

/* Each line belongs to one wave. */
RTU_INLINE bool add_aligned_sweep(rtu_requests *requests, const rtu_step *step, source from,
                                  slice part)
{
    if (!rtu_requests_reserve(requests, part.line_count))
        return false;

    rtu_requests list = *requests;
    uint32_t first_line = (uint32_t)(step->sweep_start / RTU_LINE_BYTES);
    uint32_t last_offset = (uint32_t)((step->sweep_bytes - 1) / RTU_LINE_BYTES);
    rtu_u32x8 last_pieces =
        pieces_between(rtu_splat(0), rtu_splat((step->sweep_bytes - 1) % RTU_LINE_BYTES));
    uint32_t first_wave = step->sweep_first_wave;
    rtu_divisor wave_lines = rtu_divisor_of(step->sweep_bytes_per_wave / RTU_LINE_BYTES);

    for (uint32_t i = 0; i < part.line_count; i += RTU_LANES) {
        rtu_u32x8 lines = lines_of_slice(part, i);
        rtu_u32x8 offsets = rtu_regroup(lines) - first_line;
        rtu_i32x8 inside = (offsets <= last_offset) & (i + RTU_LANE_INDICES < part.line_count);
        rtu_u32x8 pieces =
            rtu_select(offsets == last_offset, last_pieces, rtu_splat(RTU_ALL_PIECES));
        rtu_u32x8 waves = first_wave + rtu_divide(offsets, wave_lines);

        rtu_requests_push(&list, lines, details_of(&from, waves, pieces & (rtu_u32x8)inside));
    }
    requests->count = list.count;
    return true;
}

/* Adds a request from each wave that has bytes in a line: a lane for each wave. */
RTU_INLINE void add_shared_line(rtu_requests *list, const rtu_step *step, const source *from,
                                uint32_t grouped_line, uint64_t line_start)
{
    uint64_t start = step->sweep_start;
    uint64_t wave_bytes = step->sweep_bytes_per_wave;
    uint64_t next = rtu_max(line_start, start);
    uint64_t end = rtu_min(line_start + RTU_LINE_BYTES, start + step->sweep_bytes);
    uint32_t stride = (uint32_t)rtu_min(wave_bytes, RTU_LINE_BYTES);

    for (uint64_t wave = (next - start) / wave_bytes; next < end; wave += RTU_LANES) {
        uint64_t wave_end = rtu_min(start + (wave + 1) * wave_bytes, end);
        rtu_u32x8 ends = (uint32_t)(wave_end - line_start) + RTU_LANE_INDICES * stride;
        rtu_u32x8 firsts = rtu_select(RTU_LANE_INDICES == 0,
                                      rtu_splat((uint32_t)(next - line_start)), ends - stride);
        rtu_u32x8 limit = rtu_splat((uint32_t)(end - line_start));
        rtu_u32x8 pieces =
            pieces_between(rtu_min_u32x8(firsts, limit), rtu_min_u32x8(ends, limit) - 1);
        rtu_u32x8 waves = step->sweep_first_wave + (uint32_t)wave + RTU_LANE_INDICES;

        rtu_requests_push(list, rtu_splat(grouped_line),
                          details_of(from, waves, pieces & (rtu_u32x8)(firsts < limit)));
        next = line_start + ends[RTU_LANES - 1];
    }
}

static bool add_ragged_sweep(rtu_requests *requests, const rtu_step *step, source from, slice part)
{
    size_t most_line_waves = RTU_LINE_BYTES / step->sweep_bytes_per_wave + 2;
    if (!rtu_requests_reserve(requests, part.line_count * most_line_waves))
        return false;

    rtu_requests list = *requests;
    for (uint32_t i = 0; i < part.line_count; i += RTU_LANES) {
        rtu_u32x8 lines = lines_of_slice(part, i);
        rtu_u32x8 physical = rtu_regroup(lines);
        for (uint32_t lane = 0; lane < rtu_min32(part.line_count - i, RTU_LANES); lane++)
            add_shared_line(&list, step, &from, lines[lane],
                            (uint64_t)physical[lane] * RTU_LINE_BYTES);
    }
    requests->count = list.count;
    return true;
}

/* Adds the next slice of a sweep, and leaves swept_kib at 0 if that was the last. */
RTU_INLINE bool add_sweep(rtu_feed *feed, rtu_requests *requests, const rtu_step *step, source from)
{
    uint32_t sample_bits = rtu_bit_width(from.sample_mask);
    uint32_t first_kib = (uint32_t)(step->sweep_start / 1024) + feed->swept_kib;
    uint32_t left_kib =
        (uint32_t)rtu_div_up(step->sweep_start + step->sweep_bytes, 1024) - first_kib;
    uint32_t slice_kib = rtu_min32(left_kib, SWEEP_SLICE_KIB);
    slice part = {first_kib * KIB_LINES, slice_kib * KIB_LINES >> sample_bits, sample_bits};

    feed->swept_kib = slice_kib < left_kib ? feed->swept_kib + slice_kib : 0;
    if ((step->sweep_start | step->sweep_bytes_per_wave) % RTU_LINE_BYTES == 0)
        return add_aligned_sweep(requests, step, from, part);
    return add_ragged_sweep(requests, step, from, part);
}

static bool add_step(rtu_feed *feed, rtu_packet *packet, const rtu_resident *resident)
{
    const rtu_step *step = resident->step;

    if (packet->owner_count == 0 ||
        packet->owners[packet->owner_count - 1] != resident->origin.traffic)
        packet->owners[packet->owner_count++] = resident->origin.traffic;

    source from = {resident->origin.group_waves, feed->compute_units, resident->origin.first_cu,
                   (uint32_t)(packet->owner_count - 1) << RTU_OWNER_SHIFT | (uint32_t)step->access
                                                                                << RTU_ACCESS_SHIFT,
                   feed->sample_mask};
    if (step->sweep_bytes > 0)
        return add_sweep(feed, &packet->spare, step, from);
    return add_list(&packet->spare, step, from);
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

bool RTU_VEC(rtu_feed_fill)(rtu_feed *feed, rtu_packet *packet, size_t request_count)
{
    if (!RTU_RESERVE(packet->owners, packet->owner_capacity, request_count) ||
        !rtu_requests_reserve(&packet->spare, 0))
        return false;

    bool starts_launch = !feed->in_launch;
    if (starts_launch)
        rtu_feed_begin_launch(feed);
    packet->owner_count = 0;
    packet->launch = feed->launch;
    packet->scale = feed->sample_mask + 1;
    packet->after_barrier = starts_launch && feed->launch.entries->after_barrier;

    while (packet->spare.count < request_count && packet->owner_count < request_count) {
        if (feed->resident_count == 0 && !rtu_feed_admit(feed))
            return false;
        feed->in_launch = feed->resident_count > 0;
        if (!feed->in_launch)
            break;
        if (!add_step(feed, packet, &feed->residents[feed->turn]))
            return false;
        if (feed->swept_kib == 0)
            end_turn(feed);
    }
    packet->ends_launch = !feed->in_launch;
    rtu_packet_advance(packet, packet->spare);
    return true;
}
