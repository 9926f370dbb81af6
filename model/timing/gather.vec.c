/*
 * The address unit: turns lanes' scattered accesses into requests for lines.
 *
 * Lines outside the sample are dropped eight lanes at a time, before the costlier coalescing.
 */
#include "base/vector.h"
#include "rtusim/support.h"
#include "timing/meter.h"

enum {
    TILE_LANES = 512,
    PIECES_PER_LINE = RTU_LINE_BYTES / RTU_PIECE_BYTES,
    PIECE_BITS = (1 << PIECES_PER_LINE) - 1
};

/* Accesses before coalescing. An item that straddles two lines makes two. */
typedef struct {
    uint32_t count;
    uint32_t lines[2 * TILE_LANES + RTU_LANES];
    uint32_t waves_and_pieces[2 * TILE_LANES + RTU_LANES];
} access_list;

static bool can_straddle(rtu_array array)
{
    uint32_t alignment = (uint32_t)array.physical | array.stride_bytes | RTU_LINE_BYTES;
    return array.item_bytes > (alignment & -alignment);
}

RTU_INLINE uint32_t append_sampled(access_list *list, uint32_t count, uint32_t sample_mask,
                                   uint32_t lane_bits, rtu_u32x8 lines, rtu_u32x8 waves_and_pieces)
{
    uint32_t kept = lane_bits & rtu_lane_bits((RTU_LINE_GROUP(lines) & sample_mask) == 0);
    rtu_u32x8 packing = rtu_packing(kept);
    rtu_store_packed(list->lines + count, lines, packing);
    rtu_store_packed(list->waves_and_pieces + count, waves_and_pieces, packing);
    return count + rtu_lane_count(kept);
}

static void list_accesses(const rtu_meter *meter, rtu_array array, rtu_lanes lanes, uint32_t begin,
                          access_list *list)
{
    uint32_t end = rtu_min32(begin + TILE_LANES, lanes.count);
    uint32_t base_piece = (uint32_t)(array.physical / RTU_PIECE_BYTES);
    uint32_t base_offset = (uint32_t)(array.physical % RTU_PIECE_BYTES);
    uint32_t sample_mask = meter->sample_mask;
    uint32_t first_wave = meter->first_wave;
    bool straddles = can_straddle(array);
    uint32_t count = 0;

    for (uint32_t i = begin; i < end; i += RTU_LANES) {
        uint32_t present = rtu_min32(end - i, RTU_LANES);
        rtu_u32x8 items = rtu_load_first(lanes.items + i, present);
        rtu_u32x8 threads =
            lanes.threads ? rtu_load_first(lanes.threads + i, present) : RTU_LANE_INDICES + i;
        rtu_u32x8 waves = ((threads + lanes.first_thread) / RTU_WAVE_LANES + first_wave) << 4;

        /* In two parts, since a byte address does not fit in a lane. */
        rtu_u32x8 offsets = items % RTU_PIECE_BYTES * array.stride_bytes + base_offset;
        rtu_u32x8 pieces =
            items / RTU_PIECE_BYTES * array.stride_bytes + offsets / RTU_PIECE_BYTES + base_piece;
        rtu_u32x8 more_pieces =
            (offsets % RTU_PIECE_BYTES + (array.item_bytes - 1)) / RTU_PIECE_BYTES;
        rtu_u32x8 touched = ((rtu_splat(2) << more_pieces) - 1) << pieces % PIECES_PER_LINE;
        rtu_u32x8 lines = pieces / PIECES_PER_LINE;

        uint32_t lane_bits = rtu_first_lanes(present);
        count = append_sampled(list, count, sample_mask, lane_bits, lines,
                               waves | (touched & PIECE_BITS));
        if (straddles) {
            rtu_u32x8 beyond = touched >> PIECES_PER_LINE;
            count = append_sampled(list, count, sample_mask, lane_bits & rtu_lane_bits(beyond != 0),
                                   lines + 1, waves | beyond);
        }
    }
    list->count = count;
}

/* Lines of different groups never share a slot, so sampling cannot change what is coalesced. */
RTU_INLINE uint32_t coalescer_slot(uint32_t line)
{
    return ((line & ~6U) | rtu_line_group(line) << 1) % RTU_COALESCER_SLOTS;
}

/* Merges each access into its wave's last request for that line, or makes a new request. */
static void coalesce(rtu_meter *meter, const access_list *list, uint32_t step_start)
{
    rtu_request *requests = meter->requests;
    uint32_t count = (uint32_t)meter->request_count;

    for (uint32_t i = 0; i < list->count; i++) {
        rtu_request access = {list->lines[i], list->waves_and_pieces[i]};
        uint32_t *last = &meter->last_request_of_slot[coalescer_slot(access.line)];

        requests[count] = access;
        uint32_t candidate = *last - step_start < count - step_start ? *last : count;
        rtu_request earlier = requests[candidate];
        uint32_t difference =
            (earlier.line ^ access.line) | (earlier.wave_and_pieces ^ access.wave_and_pieces) >> 4;
        uint32_t target = difference == 0 ? candidate : count;

        requests[target].wave_and_pieces |= access.wave_and_pieces;
        *last = target;
        count += target == count;
    }
    meter->request_count = count;
}

void rtu_meter_gather(rtu_meter *meter, rtu_access access, rtu_array array, rtu_lanes lanes)
{
    if (lanes.count == 0)
        return;
    if (access == RTU_ATOMIC)
        meter->demand.atomics += lanes.count;

    size_t step_start = meter->request_count;
    if (!RTU_RESERVE(meter->requests, meter->request_capacity,
                     step_start + 2 * (size_t)lanes.count)) {
        meter->out_of_memory = true;
        return;
    }
    rtu_step *step = rtu_meter_add_step(meter, access);
    if (!step)
        return;

    access_list list;
    for (uint32_t begin = 0; begin < lanes.count; begin += TILE_LANES) {
        list_accesses(meter, array, lanes, begin, &list);
        coalesce(meter, &list, (uint32_t)step_start);
    }
    step->request_count = (uint32_t)(meter->request_count - step_start);
}
