/*
 * The ray unit's triangle test, and the intersection shader of a procedural box.
 *
 * Triangles are projected along the ray, as in Woop, Benthin and Wald's "Watertight Ray/Triangle
 * Intersection" (2013), but in double precision, so that the test agrees with the boxes. A vertex
 * projects to the same point in every triangle, and the side of an edge is then found exactly. A
 * ray on an edge counts as shifted sideways by a vanishing amount, which is a top-left rule.
 *
 * The silicon's own arithmetic is not public.
 */
#ifndef RTU_RAY_LEAF_TEST_H
#define RTU_RAY_LEAF_TEST_H

#include "bvh/leaf.h"
#include "ray/lane.h"

typedef double rtu_f64x4 __attribute__((vector_size(32)));

/* A slot's vertices 0, 1, 2 and 0 again, seen from the ray, which runs through x = y = 0. */
typedef struct {
    rtu_f64x4 x;
    rtu_f64x4 y;
    rtu_f64x4 z;
    /* Lane k: the two products whose difference is the area beside the edge from k to k + 1. */
    rtu_f64x4 plus;
    rtu_f64x4 minus;
} rtu_projection;

typedef struct {
    float t;
    float u;
    float v;
    bool is_front;
    uint8_t axis; /* For a procedural box, that of the face where the ray enters. */
} rtu_crossing;

RTU_INLINE rtu_f64x4 rtu_from_origin(const rtu_lane *lane, const float *const vertices[3],
                                     uint32_t axis)
{
    rtu_f32x4 values = {vertices[0][axis], vertices[1][axis], vertices[2][axis], vertices[0][axis]};
#ifdef RTU_COMPILING_AVX2
    return _mm256_cvtps_pd(values) - (double)lane->origin[axis];
#else
    return __builtin_convertvector(values, rtu_f64x4) - (double)lane->origin[axis];
#endif
}

RTU_INLINE void rtu_project(const rtu_lane *lane, const rtu_triangle_node *node, uint32_t slot,
                            rtu_projection *seen)
{
    const float *vertices[3] = {node->vertices[slot], node->vertices[1 + 2 * slot],
                                node->vertices[2]};
    const uint8_t *axes = lane->axes;
    double along = lane->direction[axes[2]];

    seen->z = rtu_from_origin(lane, vertices, axes[2]);
    seen->x = rtu_from_origin(lane, vertices, axes[0]) * along -
              seen->z * (double)lane->direction[axes[0]];
    seen->y = rtu_from_origin(lane, vertices, axes[1]) * along -
              seen->z * (double)lane->direction[axes[1]];
    seen->plus = seen->x * __builtin_shufflevector(seen->y, seen->y, 1, 2, 0, 1);
    seen->minus = seen->y * __builtin_shufflevector(seen->x, seen->x, 1, 2, 0, 1);
}

/* Rounding keeps order, so products that differ do so in the exact direction. */
RTU_INLINE bool rtu_may_cross(const rtu_projection *seen)
{
    uint32_t left = rtu_lane_bits((rtu_i32x8)(seen->plus > seen->minus));
    uint32_t right = rtu_lane_bits((rtu_i32x8)(seen->plus < seen->minus));
    return (left == 0) | (right == 0);
}

/* What rounding took from a * b, by Dekker's splitting. */
static inline double rtu_product_error(double a, double b)
{
    const double splitter = 0x1p27 + 1;
    double a_high = a * splitter - (a * splitter - a);
    double b_high = b * splitter - (b * splitter - b);
    double a_low = a - a_high;
    double b_low = b - b_high;
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
}

/* Redoes the areas that came out 0. True if the ray is on the same side of all three edges. */
static inline bool rtu_settle_ties(const rtu_projection *seen, rtu_f64x4 *areas)
{
    int sides = 0;
    for (uint32_t from = 0; from < 3; from++) {
        uint32_t to = from + 1;
        if ((*areas)[from] == 0)
            (*areas)[from] = rtu_product_error(seen->x[from], seen->y[to]) -
                             rtu_product_error(seen->y[from], seen->x[to]);

        double side = (*areas)[from];
        if (side == 0)
            side = seen->y[from] - seen->y[to];
        if (side == 0)
            side = seen->x[to] - seen->x[from];
        sides += (side > 0) - (side < 0);
    }
    return sides == 3 || sides == -3;
}

/* For a triangle that the ray may cross. True if it does so inside its interval. */
RTU_INLINE bool rtu_cross_triangle(const rtu_lane *lane, const rtu_triangle_node *node,
                                   uint32_t slot, rtu_crossing *crossing)
{
    rtu_projection seen;
    rtu_project(lane, node, slot, &seen);
    rtu_f64x4 areas = seen.plus - seen.minus;
    if (rtu_lane_bits((rtu_i32x8)(areas == 0)) && !rtu_settle_ties(&seen, &areas))
        return false;

    const double weights[4] = {areas[1], areas[2], areas[0]};
    double along = lane->direction[lane->axes[2]];
    double area = weights[0] + weights[1] + weights[2];
    double depth = weights[0] * seen.z[0] + weights[1] * seen.z[1] + weights[2] * seen.z[2];
    double per_area = 1 / area;
    uint32_t id = node->id >> 8 * slot;

    *crossing = (rtu_crossing){.t = (float)(depth / (area * along)),
                               .u = (float)__builtin_fabs(weights[id & 3] * per_area),
                               .v = (float)__builtin_fabs(weights[id >> 2 & 3] * per_area),
                               .is_front = (area < 0) != (along < 0)};
    return crossing->t > lane->t_min && crossing->t < lane->t_max;
}

/* A procedural primitive stands for its own box, which is hit where the interval first meets it. */
static inline bool rtu_cross_box(const rtu_lane *lane, const rtu_box *box, rtu_crossing *crossing)
{
    double entry = lane->t_min;
    double leave = lane->t_max;
    uint8_t entry_axis = lane->axes[2];

    for (uint8_t axis = 0; axis < 3; axis++) {
        double to_min = (double)box->min[axis] - lane->origin[axis];
        double to_max = (double)box->max[axis] - lane->origin[axis];
        double speed = lane->direction[axis];
        if (speed == 0) {
            if (to_min > 0 || to_max < 0)
                return false;
            continue;
        }
        double first = (speed > 0 ? to_min : to_max) / speed;
        double last = (speed > 0 ? to_max : to_min) / speed;
        if (first > entry) {
            entry = first;
            entry_axis = axis;
        }
        leave = last < leave ? last : leave;
    }
    *crossing = (rtu_crossing){.t = (float)entry, .axis = entry_axis};
    return entry <= leave;
}

#endif
