/*
 * Vector code chosen at run time.
 *
 * Each *.vec.c file is compiled twice, plain and for AVX2, from the same source. It names what it
 * exports with RTU_VEC(name); callers outside such files choose with RTU_VEC_PICK. A function that
 * only other vector code calls is also #defined to RTU_VEC of its own name, and is called plainly.
 */
#ifndef RTU_BASE_ISA_H
#define RTU_BASE_ISA_H

#include <stdbool.h>

#ifdef RTU_COMPILING_AVX2
#define RTU_VEC(name) name##_avx2
#else
#define RTU_VEC(name) name##_plain
#endif

#define RTU_VEC_DECLARE(result, name, ...)                                                         \
    result name##_plain(__VA_ARGS__);                                                              \
    result name##_avx2(__VA_ARGS__)

#ifdef __x86_64__
#define RTU_VEC_PICK(use_avx2, name) ((use_avx2) ? name##_avx2 : name##_plain)
#else
#define RTU_VEC_PICK(use_avx2, name) ((void)(use_avx2), name##_plain)
#endif

/* Every processor with AVX2 and BMI2 also has F16C, BMI and POPCNT. */
static inline bool rtu_host_has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

#endif
