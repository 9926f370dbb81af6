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

#include <stddef.h>

#include "bvh/leaf.h"
#include "ray/lane.h"

typedef double rtu_f64x4 __attribute__((vector_size(32)));

/* A slot's vertices 0, 1, 2 and 0 again, seen from the ray, which runs through x = y = 0. */
typedef struct {
    rtu_f64x4 x;
    rtu_f64x4 y;
    rtu_f64x4 z;
} rtu_projection;

typedef struct {
    float t;
    float u;
    float v;
    bool is_front;
    uint8_t axis; /* For a procedural box, that of the face where the ray enters. */
} rtu_crossing;

/* Reads the float after the vertex too, which is inside the node. */
RTU_INLINE rtu_f32x4 rtu_load_turned(const rtu_shear *ray, const float vertex[3])
{
#ifdef RTU_COMPILING_AVX2
    return _mm_permutevar_ps(rtu_load_f32x4(vertex), (__m128i)ray->axes);
#else
    return (rtu_f32x4){vertex[ray->axes[0]], vertex[ray->axes[1]], vertex[ray->axes[2]]};
#endif
}

#ifdef RTU_COMPILING_AVX2
#define RTU_TO_DOUBLES(floats) _mm256_cvtps_pd(floats)
#else
#define RTU_TO_DOUBLES(floats) __builtin_convertvector(floats, rtu_f64x4)
#endif

RTU_INLINE void rtu_project(const rtu_shear *ray, const rtu_triangle_node *node, uint32_t slot,
                            rtu_projection *seen)
{
    rtu_f32x4 a = rtu_load_turned(ray, node->vertices[slot]);
    rtu_f32x4 b = rtu_load_turned(ray, node->vertices[1 + 2 * slot]);
    rtu_f32x4 c = rtu_load_turned(ray, node->vertices[2]);
    rtu_f32x4 xy_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    rtu_f32x4 xy_ca = __builtin_shufflevector(c, a, 0, 4, 1, 5);
    rtu_f32x4 z_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    rtu_f32x4 z_ca = __builtin_shufflevector(c, a, 2, 6, 3, 7);

    rtu_f64x4 x =
        RTU_TO_DOUBLES(__builtin_shufflevector(xy_ab, xy_ca, 0, 1, 4, 5)) - ray->origin[0];
    rtu_f64x4 y =
        RTU_TO_DOUBLES(__builtin_shufflevector(xy_ab, xy_ca, 2, 3, 6, 7)) - ray->origin[1];
    rtu_f64x4 z = RTU_TO_DOUBLES(__builtin_shufflevector(z_ab, z_ca, 0, 1, 4, 5)) - ray->origin[2];
    *seen = (rtu_projection){x * ray->direction[2] - z * ray->direction[0],
                             y * ray->direction[2] - z * ray->direction[1], z};
}

/* Lane k is beside the edge from k to k + 1. Rounding keeps order, so a sign is exact or else 0. */
RTU_INLINE rtu_f64x4 rtu_edge_areas(const rtu_projection *seen)
{
    rtu_f64x4 next_x;
    rtu_f64x4 next_y;
    memcpy(&next_x, (const char *)seen + offsetof(rtu_projection, x) + sizeof(double),
           sizeof next_x);
    memcpy(&next_y, (const char *)seen + offsetof(rtu_projection, y) + sizeof(double),
           sizeof next_y);
    return seen->x * next_y - seen->y * next_x;
}

/* Not 0 if a comparison holds for any of the three edges. The fourth lane is junk. */
#define RTU_EDGE_BITS(condition) (rtu_lane_bits((rtu_i32x8)(condition)) & 0x3fU)

RTU_INLINE bool rtu_may_cross(const rtu_projection *seen)
{
    rtu_f64x4 areas = rtu_edge_areas(seen);
    return RTU_EDGE_BITS(areas > 0) * RTU_EDGE_BITS(areas < 0) == 0;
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

/* For a triangle that the ray may cross. id is its byte of the node's id word. */
RTU_INLINE bool rtu_cross_triangle(const rtu_shear *ray, const rtu_projection *seen, uint32_t id,
                                   rtu_crossing *crossing)
{
    rtu_f64x4 areas = rtu_edge_areas(seen);
    if (RTU_EDGE_BITS(areas == 0) && !rtu_settle_ties(seen, &areas))
        return false;

    const double weights[4] = {areas[1], areas[2], areas[0]};
    double along = ray->direction[2];
    double area = weights[0] + weights[1] + weights[2];
    double depth = weights[0] * seen->z[0] + weights[1] * seen->z[1] + weights[2] * seen->z[2];
    double per_area = 1 / area;

    *crossing = (rtu_crossing){.t = (float)(depth / (area * along)),
                               .u = (float)__builtin_fabs(weights[id & 3] * per_area),
                               .v = (float)__builtin_fabs(weights[id >> 2 & 3] * per_area),
                               .is_front = (area < 0) != (along < 0)};
    return true;
}

/* A procedural primitive stands for its own box, which is hit where the interval first meets it. */
static inline bool rtu_cross_box(const rtu_lane *lane, const rtu_box *box, rtu_crossing *crossing)
{
    double entry = lane->t_min;
    double leave = lane->t_max;
    uint8_t entry_axis = 0;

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
