#include "memory/pool.h"

#include <assert.h>

#include "base/arithmetic.h"
#include "memory/span.h"

/* An absurd size stays too large for any window instead of wrapping round. */
static uint64_t rounded(uint64_t size_bytes)
{
    return rtu_align_up(rtu_min(size_bytes, 2 * RTU_PHYSICAL_LIMIT), RTU_ALLOCATION_UNIT_BYTES);
}

static bool add_gap(rtu_pool *pool, uint64_t start, uint64_t end)
{
    return rtu_range_assign(&pool->gaps,
                            (rtu_range){.start = start, .end = end, .weight = end - start});
}

bool rtu_pool_init(rtu_pool *pool, uint64_t capacity_bytes, uint64_t window_start,
                   uint64_t window_end)
{
    *pool = (rtu_pool){.capacity_bytes = capacity_bytes};
    return add_gap(pool, window_start, window_end);
}

void rtu_pool_clear(rtu_pool *pool)
{
    rtu_range_clear(&pool->gaps);
}

bool rtu_pool_has_capacity(const rtu_pool *pool, uint64_t size_bytes)
{
    return pool->used_bytes + rounded(size_bytes) <= pool->capacity_bytes;
}

bool rtu_pool_has_gap(const rtu_pool *pool, uint64_t size_bytes)
{
    return rtu_range_first_weighing(&pool->gaps, rounded(size_bytes)) != NULL;
}

bool rtu_pool_allocate(rtu_pool *pool, uint64_t size_bytes, uint64_t *physical)
{
    uint64_t taken_bytes = rounded(size_bytes);
    const rtu_range *gap = rtu_range_first_weighing(&pool->gaps, taken_bytes);
    assert(gap);

    uint64_t gap_end = gap->end;
    *physical = gap->start;
    pool->used_bytes += taken_bytes;
    return rtu_range_erase(&pool->gaps, *physical, gap_end) &&
           add_gap(pool, *physical + taken_bytes, gap_end);
}

bool rtu_pool_free(rtu_pool *pool, uint64_t physical, uint64_t size_bytes)
{
    if (size_bytes == 0)
        return true;

    uint64_t end = physical + rounded(size_bytes);
    const rtu_range *before = physical > 0 ? rtu_range_at(&pool->gaps, physical - 1) : NULL;
    const rtu_range *after = rtu_range_at(&pool->gaps, end);
    pool->used_bytes -= rounded(size_bytes);
    return add_gap(pool, before ? before->start : physical, after ? after->end : end);
}
