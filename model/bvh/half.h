/* IEEE half precision, with the directed rounding that keeps a box around its contents. */
#ifndef RTU_BVH_HALF_H
#define RTU_BVH_HALF_H

#include "base/arithmetic.h"

#define RTU_HALF_MAX 65504.0F

RTU_INLINE float rtu_half_to_float(uint16_t half_bits)
{
    uint32_t sign = (uint32_t)(half_bits & 0x8000U) << 16;
    uint32_t magnitude = half_bits & 0x7fffU;

    if (magnitude >= 0x7c00U)
        return rtu_bits_float(sign | 0x7f800000U | magnitude << 13);
    if (magnitude < 0x400U)
        return rtu_bits_float(sign | rtu_float_bits((float)magnitude * 0x1p-24F));
    return rtu_bits_float(sign | ((magnitude << 13) + ((127U - 15U) << 23)));
}

/* The nearest half that is not below value (up) or not above it. value must not be NaN. */
RTU_INLINE uint16_t rtu_half_round(float value, bool up)
{
    uint32_t sign = rtu_float_bits(value) >> 16 & 0x8000U;
    uint32_t magnitude = rtu_float_bits(value) & 0x7fffffffU;
    float absolute = rtu_bits_float(magnitude);

    uint32_t toward_zero;
    if (magnitude == 0x7f800000U)
        toward_zero = 0x7c00U;
    else if (absolute > RTU_HALF_MAX)
        toward_zero = 0x7bffU;
    else if (absolute < 0x1p-14F)
        toward_zero = (uint32_t)(absolute * 0x1p24F);
    else
        toward_zero = (magnitude - ((127U - 15U) << 23)) >> 13;

    bool inexact = rtu_half_to_float((uint16_t)toward_zero) != absolute;
    bool away_from_zero = up == (sign == 0);
    return (uint16_t)(sign | (toward_zero + (inexact && away_from_zero ? 1U : 0U)));
}

#endif
