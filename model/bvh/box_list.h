/* Going through a structure's boxes in memory order, which takes their links and not the nodes. */
#ifndef RTU_BVH_BOX_LIST_H
#define RTU_BVH_BOX_LIST_H

#include "bvh/layout.h"

/* Where the boxes end, as an offset from the header. */
static inline uint64_t rtu_boxes_end(const rtu_header *header)
{
    return RTU_HEADER_BYTES + rtu_used_box_bytes(header);
}

/* The pointer to the box that starts at an offset: fp32 if the link after its own is 0. */
static inline uint32_t rtu_box_at(const rtu_structure_view *view, uint64_t offset, uint64_t end)
{
    uint64_t next = offset + RTU_NODE_UNIT_BYTES;
    bool is_fp32 = next < end && *rtu_link_at(view, rtu_node_pointer(next, 0)) == 0;
    return rtu_node_pointer(offset, is_fp32 ? RTU_NODE_BOX32 : RTU_NODE_BOX16);
}

static inline uint32_t rtu_box_bytes(uint32_t pointer)
{
    return rtu_pointer_type(pointer) == RTU_NODE_BOX32 ? sizeof(rtu_box32_node)
                                                       : sizeof(rtu_box16_node);
}

/*
 * Boxes lie in breadth-first order, so a level ends at the first box whose parent is in it. Not for
 * the root, which is a level of its own.
 */
static inline bool rtu_box_starts_level(const rtu_structure_view *view, uint32_t box,
                                        uint32_t first_of_level)
{
    return *rtu_link_at(view, box) >= first_of_level;
}

#endif
