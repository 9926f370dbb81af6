/* Primitives, and their encoding as leaf nodes. */
#ifndef RTU_BVH_LEAF_H
#define RTU_BVH_LEAF_H

#include "bvh/node.h"
#include "rtusim/dxr.h"

enum {
    RTU_GEOMETRY_INDEX_MASK = 0xffffff
};

/* One input primitive, decoded and transformed. Its points are finite if it is active. */
typedef struct {
    float points[3][3];   /* A triangle's vertices; for an AABB or instance min, max and min. */
    uint32_t vertices[3]; /* A triangle's indices. */
    uint32_t geometry_word;
    uint32_t index; /* Within its geometry; for an instance, within the TLAS. */
    uint32_t is_active;
    uint32_t padding; /* To one cache line of the host. */
} rtu_primitive;

RTU_INLINE uint32_t rtu_geometry_word(uint32_t index, uint32_t flags)
{
    return index | flags << 24;
}

RTU_INLINE void rtu_copy_point(float to[3], const float from[3])
{
    __builtin_memcpy(to, from, 3 * sizeof(float));
}

RTU_INLINE void rtu_primitive_set_box(rtu_primitive *primitive, rtu_box box)
{
    rtu_copy_point(primitive->points[0], box.min);
    rtu_copy_point(primitive->points[1], box.max);
    rtu_copy_point(primitive->points[2], box.min);
}

/* DXR turns an AABB that is inverted on any axis into the point at its centre. */
RTU_INLINE rtu_box rtu_aabb_bounds(rtu_box aabb)
{
    bool inverted = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        aabb.min[axis] = rtu_clamp_to_finite(aabb.min[axis]);
        aabb.max[axis] = rtu_clamp_to_finite(aabb.max[axis]);
        inverted |= aabb.min[axis] > aabb.max[axis];
    }
    for (uint32_t axis = 0; inverted && axis < 3; axis++) {
        aabb.min[axis] = aabb.min[axis] * 0.5F + aabb.max[axis] * 0.5F;
        aabb.max[axis] = aabb.min[axis];
    }
    return aabb;
}

RTU_INLINE uint32_t rtu_opaque_id(uint32_t geometry_word)
{
    return (geometry_word >> 24 & RTU_GEOMETRY_OPAQUE) ? (uint32_t)RTU_ID_OPAQUE : 0U;
}

/*
 * A slot's vertex k is the input's vertex (k + rotation) % 3. Its byte of the id word names the
 * slot's vertices that barycentrics I and J weigh, which are the input's 1 and 2.
 */
RTU_INLINE uint32_t rtu_slot_id(uint32_t rotation, uint32_t geometry_word)
{
    return (4 - rotation) % 3 | (2 - rotation) << 2 | rtu_opaque_id(geometry_word);
}

RTU_INLINE uint32_t rtu_slot_rotation(const rtu_triangle_node *node, uint32_t slot)
{
    return 2 - (node->id >> (8 * slot + 2) & 3U);
}

/* Which of a node's four vertices is vertex k of a slot. */
RTU_INLINE uint32_t rtu_slot_vertex(uint32_t slot, uint32_t k)
{
    return slot == 0 ? k : (k == 0 ? 1 : 4 - k);
}

RTU_INLINE void rtu_encode_triangle(rtu_triangle_node *node, const rtu_primitive *triangle)
{
    __builtin_memcpy(node->vertices, triangle->points, sizeof triangle->points);
    __builtin_memset(node->vertices[3], 0, sizeof node->vertices[3]);
    node->geometry_word = triangle->geometry_word;
    node->primitives[0] = triangle->index;
    node->primitives[1] = 0;
    node->id = rtu_slot_id(0, triangle->geometry_word);
}

/* The rotations bring the shared edge to the node's vertices 1 and 2. */
RTU_INLINE void rtu_encode_pair(rtu_triangle_node *node, const rtu_primitive *first,
                                uint32_t first_rotation, const rtu_primitive *second,
                                uint32_t second_rotation)
{
    for (uint32_t k = 0; k < 3; k++)
        rtu_copy_point(node->vertices[k], first->points[(k + first_rotation) % 3]);
    rtu_copy_point(node->vertices[3], second->points[(1 + second_rotation) % 3]);
    node->geometry_word = first->geometry_word;
    node->primitives[0] = first->index;
    node->primitives[1] = second->index;
    node->id = rtu_slot_id(first_rotation, first->geometry_word) |
               rtu_slot_id(second_rotation, first->geometry_word) << 8;
}

RTU_INLINE void rtu_encode_procedural(rtu_procedural_node *node, const rtu_primitive *aabb)
{
    __builtin_memset(node, 0, sizeof *node);
    rtu_copy_point(node->box.min, aabb->points[0]);
    rtu_copy_point(node->box.max, aabb->points[1]);
    node->geometry_word = aabb->geometry_word;
    node->primitive = aabb->index;
    node->id = RTU_ID_PROCEDURAL | rtu_opaque_id(aabb->geometry_word);
}

#endif
