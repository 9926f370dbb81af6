/* Boxes in the host's vector registers, for *.vec.c files: box.h and half.h, an axis to a lane. */
#ifndef RTU_BVH_WIDE_BOX_H
#define RTU_BVH_WIDE_BOX_H

#include "base/vector.h"
#include "bvh/half.h"
#include "bvh/leaf.h"

/* The fourth lanes hold junk. */
typedef struct {
    rtu_f32x4 min;
    rtu_f32x4 max;
} rtu_wide_box;

RTU_INLINE rtu_wide_box rtu_widen(rtu_box box)
{
    return (rtu_wide_box){{box.min[0], box.min[1], box.min[2]},
                          {box.max[0], box.max[1], box.max[2]}};
}

RTU_INLINE void rtu_wide_store(rtu_box *to, rtu_wide_box box)
{
    rtu_store_f32x4(to, __builtin_shufflevector(box.min, box.max, 0, 1, 2, 4));
    memcpy(to->max + 1, (const float *)&box.max + 1, 2 * sizeof(float));
}

RTU_INLINE rtu_wide_box rtu_wide_merge(rtu_wide_box a, rtu_wide_box b)
{
    return (rtu_wide_box){rtu_min_f32x4(a.min, b.min), rtu_max_f32x4(a.max, b.max)};
}

RTU_INLINE rtu_wide_box rtu_wide_primitive_box(const rtu_primitive *primitive)
{
    const uint8_t *points = (const uint8_t *)primitive;
    rtu_f32x4 a = rtu_load_f32x4(points);
    rtu_f32x4 b = rtu_load_f32x4(points + sizeof primitive->points[0]);
    rtu_f32x4 c = rtu_load_f32x4(points + 2 * sizeof primitive->points[0]);
    return (rtu_wide_box){rtu_min_f32x4(rtu_min_f32x4(a, b), c),
                          rtu_max_f32x4(rtu_max_f32x4(a, b), c)};
}

/* The junk may be a denormal, and multiplying one is very slow on some processors. */
RTU_INLINE rtu_f32x4 rtu_without_junk(rtu_f32x4 point)
{
    return (rtu_f32x4)((rtu_i32x4)point & (rtu_i32x4){-1, -1, -1, 0});
}

RTU_INLINE rtu_f32x4 rtu_wide_extent(rtu_wide_box box, float scale)
{
    return rtu_without_junk(box.max) * scale - rtu_without_junk(box.min) * scale;
}

RTU_INLINE float rtu_wide_area(rtu_wide_box box, float scale)
{
    rtu_f32x4 extent = rtu_wide_extent(box, scale);
    return RTU_HALF_AREA(extent[0], extent[1], extent[2]);
}

/* The areas of four boxes, one to a lane. */
RTU_INLINE rtu_f32x4 rtu_wide_areas(const rtu_wide_box boxes[4], float scale)
{
    rtu_f32x4 a = rtu_wide_extent(boxes[0], scale);
    rtu_f32x4 b = rtu_wide_extent(boxes[1], scale);
    rtu_f32x4 c = rtu_wide_extent(boxes[2], scale);
    rtu_f32x4 d = rtu_wide_extent(boxes[3], scale);
    rtu_f32x4 xy_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    rtu_f32x4 xy_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    rtu_f32x4 z_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    rtu_f32x4 z_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);

    rtu_f32x4 x = __builtin_shufflevector(xy_ab, xy_cd, 0, 1, 4, 5);
    rtu_f32x4 y = __builtin_shufflevector(xy_ab, xy_cd, 2, 3, 6, 7);
    rtu_f32x4 z = __builtin_shufflevector(z_ab, z_cd, 0, 1, 4, 5);
    return RTU_HALF_AREA(x, y, z);
}

/* Rounds a box outwards into six halves, and returns the box that they stand for. */
RTU_INLINE rtu_wide_box rtu_wide_to_halves(rtu_wide_box box, uint16_t halves[6])
{
#ifdef RTU_COMPILING_AVX2
    __m128i min = _mm_cvtps_ph(box.min, _MM_FROUND_TO_NEG_INF);
    __m128i max = _mm_cvtps_ph(box.max, _MM_FROUND_TO_POS_INF);
    __m128i both = _mm_blend_epi16(min, _mm_slli_si128(max, 6), 0x38);
    memcpy(halves, &both, 6 * sizeof *halves);
    return (rtu_wide_box){_mm_cvtph_ps(min), _mm_cvtph_ps(max)};
#else
    for (uint32_t axis = 0; axis < 3; axis++) {
        halves[axis] = rtu_half_round(box.min[axis], false);
        halves[3 + axis] = rtu_half_round(box.max[axis], true);
        box.min[axis] = rtu_half_to_float(halves[axis]);
        box.max[axis] = rtu_half_to_float(halves[3 + axis]);
    }
    return box;
#endif
}

/*
 * Stores a box node's children and their boxes, in the format that its pointer names, and returns
 * their share of the SAH on the boxes as stored. An fp32 node's last 16 bytes are left alone.
 */
RTU_INLINE float rtu_store_box_node(void *node, uint32_t pointer, rtu_i32x4 children,
                                    const rtu_wide_box merged[RTU_BOX_CHILDREN], float scale)
{
    /* The sign of a zero bound depends on the order of the merges; adding zero drops it. */
    rtu_wide_box boxes[RTU_BOX_CHILDREN];
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        boxes[slot] = (rtu_wide_box){rtu_without_junk(merged[slot].min) + 0.0F,
                                     rtu_without_junk(merged[slot].max) + 0.0F};
    }

    rtu_f32x4 areas;
    memcpy(node, &children, sizeof children);
    if (rtu_pointer_type(pointer) == RTU_NODE_BOX16) {
        rtu_wide_box rounded[RTU_BOX_CHILDREN];
        for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++)
            rounded[slot] = rtu_wide_to_halves(boxes[slot], ((rtu_box16_node *)node)->boxes[slot]);
        areas = rtu_wide_areas(rounded, scale);
    } else {
        for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++)
            rtu_wide_store(&((rtu_box32_node *)node)->boxes[slot], boxes[slot]);
        areas = rtu_wide_areas(boxes, scale);
    }

    /* An update can push an fp16 box to infinity; the cap keeps the sum finite. */
    areas = rtu_min_f32x4(areas, (rtu_f32x4){0} + 0x1p100F);
    rtu_i32x4 is_box = (children & 6) == RTU_NODE_BOX16;
    rtu_i32x4 is_leaf = ~is_box & (children != (int32_t)RTU_NO_NODE);
    rtu_i32x4 is_pair = (children & 7) == RTU_NODE_TRIANGLE_PAIR;
    rtu_f32x4 costs =
        areas * (__builtin_convertvector(-is_box, rtu_f32x4) * RTU_SAH_BOX_COST +
                 __builtin_convertvector(-is_leaf - is_pair, rtu_f32x4) * RTU_SAH_PRIMITIVE_COST);
    return (costs[0] + costs[1]) + (costs[2] + costs[3]);
}

#endif
