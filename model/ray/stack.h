/*
 * A lane's traversal stack: 16 entries in LDS, of which an overflow overwrites the oldest.
 *
 * The host keeps the ring's live entries in order, so that a push is one vector store. Below the
 * TLAS's entries, and again below a BLAS's, lies a floor that takes no room on the GPU.
 */
#ifndef RTU_RAY_STACK_H
#define RTU_RAY_STACK_H

#include <string.h>

#include "bvh/node.h"
#include "rtusim/dxr.h"

enum {
    RTU_STACK_ENTRIES = 16,
    RTU_STACK_FLOOR = 0 /* It would point at the header. */
};

typedef struct {
    uint32_t entries[RTU_STACK_ENTRIES + 2 * RTU_BOX_CHILDREN];
} rtu_stack;

RTU_INLINE bool rtu_stack_overflows(uint32_t top, bool in_instance)
{
    return top > RTU_STACK_ENTRIES + 1U + in_instance;
}

/* Forgets the oldest entry, and returns the rtu_structure_type that it pointed into. */
static inline uint32_t rtu_stack_drop_oldest(rtu_stack *stack, uint32_t *top)
{
    bool is_in_blas = stack->entries[1] == RTU_STACK_FLOOR;
    uint32_t *oldest = &stack->entries[is_in_blas ? 2 : 1];

    memmove(oldest, oldest + 1, (RTU_STACK_ENTRIES + RTU_BOX_CHILDREN) * sizeof *oldest);
    (*top)--;
    return is_in_blas ? RTU_BOTTOM_LEVEL : RTU_TOP_LEVEL;
}

#endif
