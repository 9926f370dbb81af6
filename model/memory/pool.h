/*
 * One pool of the console's memory: a first-fit allocator of physical addresses, in 256-byte units.
 *
 * A GPU maps pages, so scattered free space serves as well as contiguous space. The pool therefore
 * counts bytes against its capacity, and places them in a window that is far larger.
 */
#ifndef RTU_MEMORY_POOL_H
#define RTU_MEMORY_POOL_H

#include "memory/range_map.h"

enum {
    RTU_ALLOCATION_UNIT_BYTES = 256
};

typedef struct {
    uint64_t capacity_bytes;
    uint64_t used_bytes; /* May pass the capacity: the caller decides what fits. */
    rtu_range_map gaps;  /* Weighted by size. */
} rtu_pool;

/* Those that return bool return false when the host is out of memory. */
bool rtu_pool_init(rtu_pool *pool, uint64_t capacity_bytes, uint64_t window_start,
                   uint64_t window_end);
void rtu_pool_clear(rtu_pool *pool);

bool rtu_pool_has_capacity(const rtu_pool *pool, uint64_t size_bytes);
bool rtu_pool_has_gap(const rtu_pool *pool, uint64_t size_bytes);

/* Takes the lowest gap that is large enough; there must be one. */
bool rtu_pool_allocate(rtu_pool *pool, uint64_t size_bytes, uint64_t *physical);
bool rtu_pool_free(rtu_pool *pool, uint64_t physical, uint64_t size_bytes);

#endif
