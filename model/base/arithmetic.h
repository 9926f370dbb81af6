/* Integer helpers. Freestanding, so that per-element headers can use them. */
#ifndef RTU_BASE_ARITHMETIC_H
#define RTU_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

/* Marks logic that is shared with GPU compilers. */
#if defined(__CUDACC__)
#define RTU_INLINE static inline __host__ __device__
#else
#define RTU_INLINE static inline __attribute__((always_inline))
#endif

RTU_INLINE uint64_t rtu_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

RTU_INLINE uint64_t rtu_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

RTU_INLINE uint32_t rtu_min32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

RTU_INLINE uint32_t rtu_max32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* condition ? yes : no, in a form that compilers do not turn into a hard-to-predict branch. */
RTU_INLINE uint32_t rtu_either(bool condition, uint32_t yes, uint32_t no)
{
    return no ^ ((yes ^ no) & (0U - (uint32_t)condition));
}

RTU_INLINE uint64_t rtu_div_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

RTU_INLINE uint64_t rtu_align_up(uint64_t value, uint64_t alignment)
{
    return rtu_div_up(value, alignment) * alignment;
}

/* The bits needed to write value: 0 for 0, 1 for 1, 2 for 2 and 3. */
RTU_INLINE uint32_t rtu_bit_width(uint64_t value)
{
    return value ? 64U - (uint32_t)__builtin_clzll(value) : 0U;
}

RTU_INLINE uint32_t rtu_float_bits(float value)
{
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

RTU_INLINE float rtu_bits_float(uint32_t bits)
{
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
