/* A box's four child pointers as one vector, for *.vec.c files. */
#ifndef RTU_BVH_CHILDREN_H
#define RTU_BVH_CHILDREN_H

#include "base/vector.h"
#include "bvh/layout.h"

RTU_INLINE rtu_i32x4 rtu_children_of(const rtu_structure_view *view, uint32_t box)
{
    rtu_i32x4 children;
    memcpy(&children, rtu_node_at(view, box), sizeof children);
    return children;
}

/* Repeats the first child in the unused slots, so that all four can be followed. */
RTU_INLINE rtu_i32x4 rtu_without_absent(rtu_i32x4 children)
{
    rtu_i32x4 is_absent = children == (int32_t)RTU_NO_NODE;
    return (children & ~is_absent) | (children[0] & is_absent);
}

#endif
