/* The allocator of physical addresses. */
#include <criterion/criterion.h>

#include "memory/pool.h"

static rtu_pool pool;

static void open_pool(void)
{
    cr_assert(rtu_pool_init(&pool, 2048, 4096, 8192));
}

static void close_pool(void)
{
    rtu_pool_clear(&pool);
}

TestSuite(pool, .init = open_pool, .fini = close_pool);

static uint64_t allocate(uint64_t size_bytes)
{
    uint64_t physical = 0;
    cr_assert(rtu_pool_allocate(&pool, size_bytes, &physical));
    return physical;
}

Test(pool, rounds_each_allocation_up_to_256_bytes)
{
    cr_expect_eq(allocate(1), 4096);
    cr_expect_eq(allocate(257), 4096 + 256);
    cr_expect_eq(allocate(256), 4096 + 768);
    cr_expect_eq(pool.used_bytes, 1024);
    cr_expect(rtu_pool_has_capacity(&pool, 1024));
    cr_expect_not(rtu_pool_has_capacity(&pool, 1025));
}

Test(pool, reuses_the_lowest_gap_that_fits_and_joins_neighbours)
{
    uint64_t first = allocate(256);
    uint64_t second = allocate(256);
    uint64_t third = allocate(256);
    allocate(256);
    cr_assert(rtu_pool_free(&pool, first, 256));
    cr_assert(rtu_pool_free(&pool, third, 256));
    cr_expect_eq(allocate(512), 4096 + 1024, "neither gap is large enough");

    cr_assert(rtu_pool_free(&pool, second, 256));
    cr_expect_eq(allocate(768), first);
}

Test(pool, an_empty_allocation_takes_nothing)
{
    uint64_t empty = allocate(0);
    cr_expect_eq(allocate(256), 4096);
    cr_assert(rtu_pool_free(&pool, empty, 0));
    cr_expect_eq(allocate(256), 4096 + 256);
}

Test(pool, the_largest_sizes_do_not_wrap_round)
{
    cr_expect(rtu_pool_has_gap(&pool, 4096));
    cr_expect_not(rtu_pool_has_gap(&pool, 4097));
    cr_expect_not(rtu_pool_has_gap(&pool, UINT64_MAX));
    cr_expect_not(rtu_pool_has_capacity(&pool, UINT64_MAX));
}
