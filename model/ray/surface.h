/* The surface at a hit, and the directions in which rays leave it. */
#ifndef RTU_RAY_SURFACE_H
#define RTU_RAY_SURFACE_H

#include "bvh/leaf.h"
#include "ray/tracer.h"

/* The vectors' fourth lanes are 0. */
typedef struct {
    rtu_f32x4 point;  /* Lifted clear of the surface by more than its rounding error. */
    rtu_f32x4 normal; /* Of length 1, on the side that the ray came from. */
} rtu_surface;

/* O'Neill's PCG, with 32 bits of state. */
RTU_INLINE uint32_t rtu_next_random(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    uint32_t word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737U;
    return word >> 22 ^ word;
}

/* In (0, 1), from 16 bits. */
RTU_INLINE float rtu_fraction(uint32_t bits)
{
    return ((float)(bits & 0xffffU) + 0.5F) * 0x1p-16F;
}

RTU_INLINE float rtu_dot(rtu_f32x4 a, rtu_f32x4 b)
{
    rtu_f32x4 products = a * b;
    return products[0] + products[1] + products[2];
}

RTU_INLINE float rtu_largest_part(rtu_f32x4 vector)
{
    rtu_f32x4 sizes = rtu_abs_f32x4(vector);
    return rtu_max_float(rtu_max_float(sizes[0], sizes[1]), sizes[2]);
}

/* Brings a vector of any size near 1, so that its products neither overflow nor vanish. */
RTU_INLINE rtu_f32x4 rtu_tamed(rtu_f32x4 vector)
{
    uint32_t biased_exponent = rtu_float_bits(rtu_largest_part(vector)) >> 23;
    return vector * rtu_bits_float((254 - rtu_min32(biased_exponent, 253)) << 23);
}

RTU_INLINE rtu_f32x4 rtu_unit_or(rtu_f32x4 vector, rtu_f32x4 fallback)
{
    float square = rtu_dot(vector, vector);
    return square > 0 ? vector / __builtin_sqrtf(square) : fallback;
}

/* Marsaglia's uniform point on the sphere, which needs no sines. */
RTU_INLINE rtu_f32x4 rtu_random_direction(uint32_t *state)
{
    for (;;) {
        uint32_t bits = rtu_next_random(state);
        float a = 2 * rtu_fraction(bits) - 1;
        float b = 2 * rtu_fraction(bits >> 16) - 1;
        float square = a * a + b * b;
        if (square < 1) {
            float scale = 2 * __builtin_sqrtf(1 - square);
            return (rtu_f32x4){a * scale, b * scale, 1 - 2 * square, 0};
        }
    }
}

/* In object space, and of no particular length. */
RTU_INLINE rtu_f32x4 rtu_leaf_normal(const rtu_lane_hit *hit)
{
    if (hit->kind == RTU_HIT_PROCEDURAL)
        return __builtin_convertvector((rtu_i32x4){0, 1, 2, 3} == hit->slot, rtu_f32x4);

    const rtu_triangle_node *node = hit->leaf;
    rtu_f32x4 corner = rtu_load_xyz(node->vertices[2]);
    rtu_f32x4 a = rtu_tamed(rtu_load_xyz(node->vertices[1]) - corner);
    rtu_f32x4 b = rtu_tamed(rtu_load_xyz(node->vertices[3 * hit->slot]) - corner);
    rtu_f32x4 turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                       b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

RTU_INLINE rtu_surface rtu_surface_at_hit(const rtu_tracer *tracer, uint32_t lane)
{
    const rtu_lane_hit *hit = &tracer->hits[lane];
    const float *rows = rtu_tracer_instance(tracer, hit->instance)->world_to_object;
    rtu_f32x4 origin = rtu_load_xyz(tracer->rays[lane].origin);
    rtu_f32x4 direction = rtu_load_xyz(tracer->rays[lane].direction);

    /* Normals take the transposed inverse. */
    rtu_f32x4 local = rtu_leaf_normal(hit);
    rtu_f32x4 normal = rtu_load_xyz(rows) * local[0] + rtu_load_xyz(rows + 4) * local[1] +
                       rtu_load_xyz(rows + 8) * local[2];
    normal = rtu_unit_or(rtu_tamed(normal), (rtu_f32x4){0, 1, 0, 0});
    normal *= __builtin_copysignf(1, -rtu_dot(normal, direction));

    rtu_f32x4 point = origin + direction * tracer->lanes[lane].t_max;
    float lift = (rtu_largest_part(origin) + rtu_largest_part(point)) * 0x1p-18F;
    return (rtu_surface){point + normal * lift, normal};
}

#endif
