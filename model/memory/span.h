/* A range of modelled memory, as the GPU's kernels see it once an address has been resolved. */
#ifndef RTU_MEMORY_SPAN_H
#define RTU_MEMORY_SPAN_H

#include <stdint.h>

/* Physical addresses are what caches and DRAM see. The fast pool starts at 0. */
#define RTU_STANDARD_POOL_START ((uint64_t)96 << 30)
#define RTU_PHYSICAL_LIMIT ((uint64_t)128 << 30)

typedef struct {
    uint8_t *bytes; /* On the host; aligned like physical, up to 64 bytes. */
    uint64_t physical;
    uint64_t size_bytes;
} rtu_span;

#endif
