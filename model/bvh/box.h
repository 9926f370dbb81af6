/* Axis-aligned boxes, and the surface areas that builders and the SAH weigh them by. */
#ifndef RTU_BVH_BOX_H
#define RTU_BVH_BOX_H

#include "base/arithmetic.h"

#define RTU_INFINITY __builtin_inff()
#define RTU_FLOAT_MAX 0x1.fffffep127F

/* Half the surface area, from the extents. A macro, so that it also takes vectors of them. */
#define RTU_HALF_AREA(x, y, z) ((x) * (y) + (y) * (z) + (z) * (x))

#define RTU_SAH_BOX_COST 1.0F
#define RTU_SAH_PRIMITIVE_COST 1.5F

typedef struct {
    float min[3];
    float max[3];
} rtu_box;

RTU_INLINE float rtu_min_float(float a, float b)
{
    return a < b ? a : b;
}

RTU_INLINE float rtu_max_float(float a, float b)
{
    return a > b ? a : b;
}

RTU_INLINE bool rtu_is_nan(float value)
{
    return __builtin_isnan(value);
}

RTU_INLINE bool rtu_is_finite(float value)
{
    return __builtin_fabsf(value) <= RTU_FLOAT_MAX;
}

RTU_INLINE float rtu_clamp_to_finite(float value)
{
    return rtu_min_float(rtu_max_float(value, -RTU_FLOAT_MAX), RTU_FLOAT_MAX);
}

/* Holds nothing, and leaves any box as it is when merged with it. */
RTU_INLINE rtu_box rtu_box_empty(void)
{
    rtu_box box = {{RTU_INFINITY, RTU_INFINITY, RTU_INFINITY},
                   {-RTU_INFINITY, -RTU_INFINITY, -RTU_INFINITY}};
    return box;
}

RTU_INLINE bool rtu_box_is_empty(rtu_box box)
{
    return !(box.min[0] <= box.max[0]);
}

RTU_INLINE rtu_box rtu_box_merge(rtu_box a, rtu_box b)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        a.min[axis] = rtu_min_float(a.min[axis], b.min[axis]);
        a.max[axis] = rtu_max_float(a.max[axis], b.max[axis]);
    }
    return a;
}

/*
 * A power of two that brings a scene's largest coordinate near 2^40. Areas are taken on scaled
 * coordinates, where they neither overflow nor vanish, whatever units the scene is in.
 */
RTU_INLINE float rtu_area_scale(rtu_box scene)
{
    float largest = 0.0F;
    for (uint32_t axis = 0; axis < 3; axis++)
        largest = rtu_max_float(largest, rtu_max_float(-scene.min[axis], scene.max[axis]));

    uint32_t biased_exponent = rtu_float_bits(largest) >> 23 & 0xffU;
    return rtu_bits_float(rtu_min32(2 * 127 + 40 - biased_exponent, 254) << 23);
}

RTU_INLINE float rtu_box_area(rtu_box box, float scale)
{
    float x = box.max[0] * scale - box.min[0] * scale;
    float y = box.max[1] * scale - box.min[1] * scale;
    float z = box.max[2] * scale - box.min[2] * scale;
    return RTU_HALF_AREA(x, y, z);
}

#endif
