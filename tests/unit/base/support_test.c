/* The nearest word, and growing arrays. */
#include <criterion/criterion.h>
#include <stdint.h>
#include <stdlib.h>

#include "rtusim/support.h"

Test(nearest, a_swap_is_one_edit_and_case_is_none)
{
    rtu_nearest nearest = {.word = "BIULD"};
    rtu_nearest_offer(&nearest, "buffer");
    rtu_nearest_offer(&nearest, "build");
    rtu_nearest_offer(&nearest, "bundle");
    cr_expect_str_eq(nearest.best, "build");
    cr_expect_eq(nearest.distance, 1);
}

Test(reserve, a_size_that_would_overflow_is_refused_and_loses_nothing)
{
    uint64_t *numbers = NULL;
    size_t capacity = 0;
    cr_assert(rtu_reserve(&numbers, &capacity, 3, sizeof *numbers));
    numbers[2] = 7;

    cr_expect_not(rtu_reserve(&numbers, &capacity, SIZE_MAX / 4, sizeof *numbers));
    cr_assert(rtu_reserve(&numbers, &capacity, 1000, sizeof *numbers));
    cr_expect(capacity >= 1000 && numbers[2] == 7);
    free(numbers);
}

Test(nearest, a_part_of_a_word_is_a_better_clue_than_any_but_a_typo)
{
    rtu_nearest nearest = {.word = "XBOX"};
    rtu_nearest_offer(&nearest, "ps5");
    rtu_nearest_offer(&nearest, "xbox-series-x");
    rtu_nearest_offer(&nearest, "ps5-pro");
    cr_expect_str_eq(nearest.best, "xbox-series-x");

    rtu_nearest_offer(&nearest, "xbxo");
    cr_expect_str_eq(nearest.best, "xbxo");
}

Test(file_name, is_what_follows_the_last_slash)
{
    cr_expect_str_eq(rtu_file_name("levels/v1.2/a.trace"), "a.trace");
    cr_expect_str_eq(rtu_file_name("a.trace"), "a.trace");
    cr_expect_str_eq(rtu_file_name("levels/"), "");
}
