/* Morton keys, and the distance between sorted keys that shapes an LBVH. */
#ifndef RTU_BVH_MORTON_H
#define RTU_BVH_MORTON_H

#include "bvh/box.h"

enum {
    RTU_MORTON_AXIS_BITS = 10,
    RTU_MORTON_BITS = 3 * RTU_MORTON_AXIS_BITS,
    RTU_INACTIVE_KEY = 1 << RTU_MORTON_BITS /* Sorts after every real key. */
};

/* Maps the scene's bounds, axis by axis, onto the key's grid. It works on halves, which cannot
 * overflow. */
typedef struct {
    float half_origin[3];
    float cells_per_half_unit[3];
} rtu_morton_grid;

RTU_INLINE rtu_morton_grid rtu_morton_grid_of(rtu_box scene)
{
    rtu_morton_grid grid;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float half_extent = scene.max[axis] * 0.5F - scene.min[axis] * 0.5F;
        grid.half_origin[axis] = scene.min[axis] * 0.5F;
        grid.cells_per_half_unit[axis] =
            half_extent > 0.0F ? (float)(1 << RTU_MORTON_AXIS_BITS) / half_extent : 0.0F;
    }
    return grid;
}

/* Puts two zeros above each of ten bits. */
RTU_INLINE uint32_t rtu_spread_bits(uint32_t bits)
{
    bits = (bits | bits << 16) & 0x030000ffU;
    bits = (bits | bits << 8) & 0x0300f00fU;
    bits = (bits | bits << 4) & 0x030c30c3U;
    return (bits | bits << 2) & 0x09249249U;
}

RTU_INLINE uint32_t rtu_morton_axis(const rtu_morton_grid *grid, uint32_t axis, float centre)
{
    const int32_t last_cell = (1 << RTU_MORTON_AXIS_BITS) - 1;
    float cell = (centre * 0.5F - grid->half_origin[axis]) * grid->cells_per_half_unit[axis];

    /* Clamped as integers, which keep the order of positive floats and let loops vectorise. */
    int32_t bits = (int32_t)rtu_float_bits(cell);
    int32_t last_bits = (int32_t)rtu_float_bits((float)last_cell);
    bits = bits < 0 ? 0 : bits;
    bits = rtu_is_nan(cell) ? 0 : bits;
    bits = bits < last_bits ? bits : last_bits;
    return rtu_spread_bits((uint32_t)(int32_t)rtu_bits_float((uint32_t)bits));
}

/* From the centre of a primitive's box. A NaN x marks an inactive primitive. */
RTU_INLINE uint32_t rtu_morton_key(const rtu_morton_grid *grid, float x, float y, float z)
{
    uint32_t key = rtu_morton_axis(grid, 0, x) << 2 | rtu_morton_axis(grid, 1, y) << 1 |
                   rtu_morton_axis(grid, 2, z);
    uint32_t inactive = 0U - (uint32_t)rtu_is_nan(x);
    return (key & ~inactive) | (RTU_INACTIVE_KEY & inactive);
}

/* The distance at either end of the sorted keys. */
#define RTU_FARTHEST 0xffffffffU

/*
 * Between the sorted keys at position and position + 1; the shorter their common prefix, the
 * larger. Equal keys go by their positions, so that they make a balanced subtree.
 */
RTU_INLINE uint32_t rtu_key_distance(uint32_t key, uint32_t next_key, uint32_t position)
{
    uint32_t difference = key ^ next_key;
    return difference ? difference | RTU_INACTIVE_KEY : position ^ (position + 1);
}

#endif
