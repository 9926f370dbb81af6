/* The range map, held against an array with an entry for each byte. */
#include <criterion/criterion.h>

#include "memory/range_map.h"
#include "memory/shared.h"

enum {
    BYTES = 512
};

static uint64_t next_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % limit;
}

static rtu_range random_range(uint64_t *state, uint64_t longest)
{
    uint64_t start = next_below(state, BYTES);
    uint64_t end = start + next_below(state, longest);
    return (rtu_range){.start = start, .end = end < BYTES ? end : BYTES};
}

static uint64_t weight_of(const rtu_range *range)
{
    return range ? range->weight : 0;
}

static void expect_same_answers(const rtu_range_map *map, const uint64_t *weights, rtu_range asked,
                                uint64_t least_weight)
{
    uint64_t first = 0;
    uint64_t heaviest = 0;
    for (uint64_t i = asked.start; i < asked.end; i++) {
        first = first ? first : weights[i];
        heaviest = weights[i] > heaviest ? weights[i] : heaviest;
    }
    uint64_t heavy_enough = 0;
    for (size_t i = 0; i < BYTES && !heavy_enough; i++)
        heavy_enough = weights[i] >= least_weight ? weights[i] : 0;

    bool is_same = weight_of(rtu_range_at(map, asked.start)) == weights[asked.start] &&
                   weight_of(rtu_range_first(map, asked.start, asked.end)) == first &&
                   weight_of(rtu_range_heaviest(map, asked.start, asked.end)) == heaviest &&
                   weight_of(rtu_range_first_weighing(map, least_weight)) == heavy_enough;
    if (!is_same)
        cr_assert_fail("bytes %d to %d", (int)asked.start, (int)asked.end);
}

static void must_not_be_destroyed(void *object)
{
    (void)object;
    cr_assert_fail("the map dropped a reference that it did not hold");
}

Test(range_map, random_changes_match_an_array_and_balance_their_references)
{
    rtu_shared owner = {1, must_not_be_destroyed};
    rtu_range_map map = {0};
    uint64_t weights[BYTES] = {0};
    uint64_t state = 1;

    for (int round = 0; round < 20000; round++) {
        rtu_range range = random_range(&state, round % 50 == 0 ? 200 : 8);
        bool erases = next_below(&state, 4) == 0;
        range.weight = erases ? 0 : 1 + next_below(&state, 1000000);
        range.owner = &owner;
        if (!(erases ? rtu_range_erase(&map, range.start, range.end)
                     : rtu_range_assign(&map, range)))
            cr_assert_fail("out of memory");
        for (uint64_t i = range.start; i < range.end; i++)
            weights[i] = range.weight;

        rtu_range asked = random_range(&state, 100);
        expect_same_answers(&map, weights, asked, 1 + next_below(&state, 1000000));
    }
    cr_expect_gt(owner.references, 50);
    rtu_range_clear(&map);
    cr_expect_eq(owner.references, 1);
}

/* An unbalanced tree would be a list here, and overflow the stack or take hours. */
Test(range_map, holds_many_ranges_added_in_order)
{
    const uint64_t count = 300000;
    rtu_range_map map = {0};
    bool is_added = true;
    for (uint64_t i = 0; i < count; i++)
        is_added &= rtu_range_assign(&map, (rtu_range){.start = i, .end = i + 1, .weight = i});
    cr_assert(is_added);

    cr_expect_eq(weight_of(rtu_range_heaviest(&map, 5, 200000)), 199999);
    cr_expect(rtu_range_erase(&map, 1, count));
    cr_expect_null(rtu_range_first(&map, 1, count));
    rtu_range_clear(&map);
}
