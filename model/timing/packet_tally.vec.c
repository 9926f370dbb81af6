/* Sums what became of a strip's requests, by owner. */
#include "timing/packet.h"

/* A lane's bytes hold the sums of a strip, but their totals need 16 bits. */
RTU_INLINE rtu_tally tally_of(uint32_t owner, rtu_u32x8 sums)
{
    rtu_u32x8 even_lanes = sums & 0x00ff00ff;
    rtu_u32x8 odd_lanes = sums >> 8 & 0x00ff00ff;
    uint32_t even = 0;
    uint32_t odd = 0;

    for (uint32_t lane = 0; lane < RTU_LANES; lane++) {
        even += even_lanes[lane];
        odd += odd_lanes[lane];
    }
    return (rtu_tally){
        owner, {(uint16_t)even, (uint16_t)odd, (uint16_t)(even >> 16), (uint16_t)(odd >> 16)}};
}

size_t RTU_VEC(rtu_tally_outcomes)(const rtu_strip *strip, const uint32_t *outcomes,
                                   rtu_tally *tallies)
{
    const uint32_t *details = strip->details;
    size_t count = strip->count;
    size_t tally_count = 0;

    /* Owners only rise along a packet, so the lanes that match are the first ones. */
    for (size_t i = 0; i < count;) {
        uint32_t owner = details[i] >> RTU_OWNER_SHIFT;
        rtu_u32x8 sums = {0};

        for (; i + RTU_LANES <= count && details[i + RTU_LANES - 1] >> RTU_OWNER_SHIFT == owner;
             i += RTU_LANES)
            sums += rtu_load_u32x8(outcomes + i);

        uint32_t left = (uint32_t)rtu_min(count - i, RTU_LANES);
        rtu_i32x8 owned = rtu_load_first(details + i, left) >> RTU_OWNER_SHIFT == owner;
        sums += rtu_load_first(outcomes + i, left) & (rtu_u32x8)owned;
        i += rtu_lane_count(rtu_lane_bits(owned) & rtu_first_lanes(left));
        tallies[tally_count++] = tally_of(owner, sums);
    }
    return tally_count;
}
