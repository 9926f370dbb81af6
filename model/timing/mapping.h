/* Address mapping: how blocks are dealt to cache sets, channels and banks. */
#ifndef RTU_TIMING_MAPPING_H
#define RTU_TIMING_MAPPING_H

#include "config/config.h"
#include "timing/recording.h"

enum {
    /* A tag shares 32 bits with its line's state, so the set index must supply the rest. */
    RTU_LEAST_WAY_BYTES = 512,
    RTU_LEAST_BACK_WAY_BYTES = 8192,
    RTU_MOST_LEVEL_BYTES = 1 << 30
};

static inline uint64_t rtu_standard_channels(const rtu_config *config)
{
    return config->memory_standard_mib ? config->dram_standard_channels : config->dram_channels;
}

/* How many bits of rtu_line_group(), 0 to 2, divide all channels and sets evenly. */
uint32_t rtu_group_bits(const rtu_config *config);

#endif
