/* Half precision: values from IEEE 754, and rounding that never cuts into a box. */
#include <criterion/criterion.h>
#include <math.h>

#include "bvh/half.h"

Test(half, known_encodings)
{
    cr_expect_eq(rtu_half_to_float(0x3c00), 1.0F);
    cr_expect_eq(rtu_half_to_float(0xc100), -2.5F);
    cr_expect_eq(rtu_half_to_float(0x7bff), 65504.0F);
    cr_expect_eq(rtu_half_to_float(0x0400), 0x1p-14F);
    cr_expect_eq(rtu_half_to_float(0x0001), 0x1p-24F);
    cr_expect_eq(rtu_half_to_float(0xfc00), -INFINITY);
    cr_expect(isnan(rtu_half_to_float(0x7e00)));
}

Test(half, every_gap_rounds_to_its_two_ends)
{
    uint32_t wrong = 0;
    for (uint16_t low = 0; low < 0x7c00; low++) {
        uint16_t high = (uint16_t)(low + 1);
        float exact = rtu_half_to_float(low);
        float inside[] = {nextafterf(exact, INFINITY), nextafterf(rtu_half_to_float(high), 0.0F)};

        wrong += rtu_half_round(exact, false) != low || rtu_half_round(exact, true) != low;
        for (size_t i = 0; i < 2; i++) {
            wrong += rtu_half_round(inside[i], false) != low;
            wrong += rtu_half_round(inside[i], true) != high;
            wrong += rtu_half_round(-inside[i], true) != (0x8000 | low);
            wrong += rtu_half_round(-inside[i], false) != (0x8000 | high);
        }
    }
    cr_expect_eq(wrong, 0);
}
