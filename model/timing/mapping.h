/*
 * Address mapping: how blocks are dealt to cache sets, channels and banks.
 *
 * A block's group picks a quarter (or a half) of the places, and the rest of its address one place
 * in that quarter. Consecutive blocks cover all places evenly, and no stride favours a few.
 */
#ifndef RTU_TIMING_MAPPING_H
#define RTU_TIMING_MAPPING_H

#include "config/config.h"
#include "timing/recording.h"

enum {
    /* A tag shares 32 bits with its line's state, so the set index must supply the rest. */
    RTU_LEAST_WAY_BYTES = 512,
    RTU_LEAST_BACK_WAY_BYTES = 8192,
    RTU_MOST_LEVEL_BYTES = 1 << 30,

    RTU_BLOCK_NUMBER_BITS = 29 /* Of any block below RTU_PHYSICAL_LIMIT. */
};

static inline uint64_t rtu_standard_channels(const rtu_config *config)
{
    return config->memory_standard_mib ? config->dram_standard_channels : config->dram_channels;
}

/* How many bits of rtu_line_group(), 0 to 2, divide all channels and sets evenly. */
uint32_t rtu_group_bits(const rtu_config *config);

/* The position of a line's block among the blocks of its group. */
RTU_INLINE uint32_t rtu_rank_in_group(uint32_t line, uint32_t group_bits)
{
    return line >> 1 >> group_bits;
}

/* The inverse: the first line of the block that has this rank in this group. */
RTU_INLINE uint32_t rtu_line_of_rank(uint32_t rank, uint32_t group, uint32_t group_bits)
{
    uint32_t first_line = rank << group_bits << 1;
    return first_line | ((rtu_line_group(first_line) ^ group) & ((1U << group_bits) - 1)) << 1;
}

/* Division by a multiplication, which vectorises. Exact for values of RTU_BLOCK_NUMBER_BITS. */
typedef struct {
    uint32_t value;
    uint32_t multiplier;
    uint32_t shift;
} rtu_divisor;

RTU_INLINE rtu_divisor rtu_divisor_of(uint32_t value)
{
    uint32_t shift = rtu_min32(rtu_bit_width(value - 1), 31);
    uint64_t multiplier = rtu_div_up((uint64_t)1 << (RTU_BLOCK_NUMBER_BITS + shift), value);
    return (rtu_divisor){value, (uint32_t)multiplier, shift};
}

RTU_INLINE uint32_t rtu_divide(uint32_t value, rtu_divisor divisor)
{
    uint32_t raised = value << (32 - RTU_BLOCK_NUMBER_BITS);
    return (uint32_t)((uint64_t)raised * divisor.multiplier >> 32) >> divisor.shift;
}

RTU_INLINE uint32_t rtu_remainder(uint32_t value, rtu_divisor divisor)
{
    return value - rtu_divide(value, divisor) * divisor.value;
}

/* Items are dealt to places in rounds, one to each place. A round starts at a hashed place. */
typedef struct {
    uint32_t round;
    uint32_t place;
} rtu_dealt;

RTU_INLINE uint32_t rtu_first_place(uint32_t round, uint32_t places)
{
    uint32_t hash = round * 0x85ebca6bU;
    hash = (hash ^ hash >> 15) * 0xc2b2ae35U;
    return (hash >> 16) * rtu_min32(places, 1U << 16) >> 16;
}

RTU_INLINE rtu_dealt rtu_deal(uint32_t item, rtu_divisor places)
{
    uint32_t round = rtu_divide(item, places);
    uint32_t place = item - round * places.value + rtu_first_place(round, places.value);
    return (rtu_dealt){round, rtu_min32(place, place - places.value)};
}

RTU_INLINE uint32_t rtu_dealt_item(rtu_dealt dealt, uint32_t places)
{
    uint32_t turn = dealt.place - rtu_first_place(dealt.round, places);
    return dealt.round * places + rtu_min32(turn, turn + places);
}

#endif
