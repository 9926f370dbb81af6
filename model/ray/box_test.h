/*
 * The ray unit's box test: four slab tests on a node's real bytes, and the sort of those that hit.
 *
 * It never rejects a box that the exact ray touches. The exit distance is stretched by more than
 * the rounding errors, and an axis is passed over when the ray lies in one of its planes.
 */
#ifndef RTU_RAY_BOX_TEST_H
#define RTU_RAY_BOX_TEST_H

#include <stddef.h>

#include "bvh/half.h"
#include "ray/lane.h"

#define RTU_EXIT_STRETCH (1.0F + 0x1p-21F)

typedef struct {
    rtu_i32x4 ranks;  /* Rise with the entry distance. The lowest two bits are the child's slot. */
    rtu_i32x4 misses; /* All ones for each child that the ray misses. */
} rtu_box_result;

/* A child's six planes, and two values from what follows them in the structure. */
RTU_INLINE rtu_u32x8 rtu_load_planes(const uint8_t *node, uint32_t slot, bool is_fp16)
{
    if (!is_fp16)
        return (rtu_u32x8)rtu_load_f32x8(((const rtu_box32_node *)node)->boxes[slot].min);

    const uint16_t *halves = ((const rtu_box16_node *)node)->boxes[slot];
#ifdef RTU_COMPILING_AVX2
    return (rtu_u32x8)_mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)halves));
#else
    rtu_u32x8 planes = {0};
    for (uint32_t i = 0; i < 6; i++)
        planes[i] = rtu_float_bits(rtu_half_to_float(halves[i]));
    return planes;
#endif
}

#define RTU_FACING_PLANES(x, y, z)                                                                 \
    {                                                                                              \
        3 * (x), 1 + 3 * (y), 2 + 3 * (z), 0, 3 - 3 * (x), 4 - 3 * (y), 5 - 3 * (z), 0             \
    }

/* For each axis, the four planes where the ray enters and then the four where it leaves. */
RTU_INLINE void rtu_load_slabs(const uint8_t *node, bool is_fp16, uint32_t octant,
                               rtu_f32x8 slabs[3])
{
    static const rtu_u32x8 orders[8] = {RTU_FACING_PLANES(0, 0, 0), RTU_FACING_PLANES(1, 0, 0),
                                        RTU_FACING_PLANES(0, 1, 0), RTU_FACING_PLANES(1, 1, 0),
                                        RTU_FACING_PLANES(0, 0, 1), RTU_FACING_PLANES(1, 0, 1),
                                        RTU_FACING_PLANES(0, 1, 1), RTU_FACING_PLANES(1, 1, 1)};
    rtu_u32x8 order = orders[octant];
    rtu_f32x8 a = (rtu_f32x8)rtu_permute(rtu_load_planes(node, 0, is_fp16), order);
    rtu_f32x8 b = (rtu_f32x8)rtu_permute(rtu_load_planes(node, 1, is_fp16), order);
    rtu_f32x8 c = (rtu_f32x8)rtu_permute(rtu_load_planes(node, 2, is_fp16), order);
    rtu_f32x8 d = (rtu_f32x8)rtu_permute(rtu_load_planes(node, 3, is_fp16), order);

    rtu_f32x8 xy_ab = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
    rtu_f32x8 xy_cd = __builtin_shufflevector(c, d, 0, 8, 1, 9, 4, 12, 5, 13);
    rtu_f32x8 z_ab = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    rtu_f32x8 z_cd = __builtin_shufflevector(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    slabs[0] = __builtin_shufflevector(xy_ab, xy_cd, 0, 1, 8, 9, 4, 5, 12, 13);
    slabs[1] = __builtin_shufflevector(xy_ab, xy_cd, 2, 3, 10, 11, 6, 7, 14, 15);
    slabs[2] = __builtin_shufflevector(z_ab, z_cd, 0, 1, 8, 9, 4, 5, 12, 13);
}

/* The ray must be traceable, so that it misses an unused child's empty box, and t_min not -0. */
RTU_INLINE rtu_box_result rtu_test_boxes(const rtu_lane *lane, const uint8_t *node, bool is_fp16)
{
    rtu_f32x8 slabs[3];
    rtu_load_slabs(node, is_fp16, lane->octant, slabs);

    /* Zero times infinity is NaN, which these minima and maxima drop. */
    rtu_f32x8 entries = (rtu_f32x8)rtu_splat(rtu_float_bits(lane->t_min));
    rtu_f32x8 exits = (rtu_f32x8)rtu_splat(rtu_float_bits(lane->t_max));
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        rtu_f32x8 distances = (slabs[axis] - lane->origin[axis]) * lane->inverse[axis];
        entries = rtu_max_f32x8(distances, entries);
        exits = rtu_min_f32x8(distances, exits);
    }

    rtu_f32x4 entry = __builtin_shufflevector(entries, entries, 0, 1, 2, 3);
    rtu_f32x4 leave = __builtin_shufflevector(exits, exits, 4, 5, 6, 7) * RTU_EXIT_STRETCH;
    return (rtu_box_result){((rtu_i32x4)entry & ~3) | (rtu_i32x4){0, 1, 2, 3}, entry > leave};
}

/* One layer of a sorting network: each lane meets another, and takes the larger or the smaller. */
#ifdef RTU_COMPILING_AVX2
#define RTU_LARGER(a, b) ((rtu_i32x4)_mm_max_epi32((__m128i)(a), (__m128i)(b)))
#define RTU_SMALLER(a, b) ((rtu_i32x4)_mm_min_epi32((__m128i)(a), (__m128i)(b)))
#else
#define RTU_LARGER(a, b) RTU_BLEND((a) > (b), a, b)
#define RTU_SMALLER(a, b) RTU_BLEND((a) < (b), a, b)
#endif

/* Writes the children that were hit, farthest first, and then junk. Returns their number. */
RTU_INLINE uint32_t rtu_sort_children(const uint8_t *node, rtu_box_result result,
                                      uint32_t sorted[RTU_BOX_CHILDREN])
{
    rtu_i32x4 keys = result.ranks | result.misses;
    rtu_i32x4 met = __builtin_shufflevector(keys, keys, 1, 0, 3, 2);
    keys = __builtin_shufflevector(RTU_LARGER(keys, met), RTU_SMALLER(keys, met), 0, 5, 2, 7);
    met = __builtin_shufflevector(keys, keys, 2, 3, 0, 1);
    keys = __builtin_shufflevector(RTU_LARGER(keys, met), RTU_SMALLER(keys, met), 0, 1, 6, 7);
    met = __builtin_shufflevector(keys, keys, 0, 2, 1, 3);
    keys = __builtin_shufflevector(RTU_LARGER(keys, met), RTU_SMALLER(keys, met), 0, 1, 6, 7);

#ifdef RTU_COMPILING_AVX2
    rtu_store_f32x4(sorted, _mm_permutevar_ps(rtu_load_f32x4(node), (__m128i)keys));
#else
    for (uint32_t i = 0; i < RTU_BOX_CHILDREN; i++)
        sorted[i] = ((const uint32_t *)node)[keys[i] & 3];
#endif
    return RTU_BOX_CHILDREN - rtu_lane_count(rtu_lane_bits4(result.misses));
}

#endif
