/* A buffer: a range of virtual addresses over a backing, with its resource state. */
#ifndef RTU_MEMORY_BUFFER_H
#define RTU_MEMORY_BUFFER_H

#include "memory/backing.h"
#include "memory/shared_text.h"
#include "rtusim/dxr.h"

/* When a command executed. Steps count GPU commands from 1, in the order of their execution. */
typedef struct {
    uint32_t queue;
    uint64_t step;
    uint64_t line;
} rtu_moment;

typedef enum {
    RTU_STATE_FROM_CREATION,
    RTU_STATE_FROM_PROMOTION,
    RTU_STATE_FROM_TRANSITION,
    RTU_STATE_FROM_ENHANCED, /* Enhanced barriers govern it, and they know no states. */
    RTU_STATE_FROM_ERROR     /* What the application meant is unknown, so any state will do. */
} rtu_state_origin;

/* rules/states.h and rules/barriers.h move it on. */
typedef struct {
    uint32_t bits; /* rtu_state */
    rtu_state_origin origin;
    rtu_moment changed;
    rtu_moment used;
    rtu_moment shaded; /* A shader's write, if no transition or decay has followed. */

    bool is_split; /* Between the halves of a split barrier, the first of which is changed. */
    uint32_t split_before;

    rtu_moment enhanced; /* The latest enhanced barrier on it. */
    uint32_t sync_after;
} rtu_resource_state;

/* What one queue's barriers have ordered; rules/hazards.h fills it. */
typedef struct {
    uint64_t full_step;        /* Of the latest barrier that orders every kind of access. */
    struct rtu_scopes *scopes; /* malloc'd by the first enhanced barrier. */
} rtu_ordering;

typedef struct rtu_buffer {
    rtu_shared shared;
    rtu_shared_text *name;
    rtu_address address;
    uint64_t size_bytes;
    rtu_backing *backing; /* NULL if it did not fit, and once it is retired. */
    uint64_t backing_offset;

    uint32_t heap;
    uint32_t flags;
    bool holds_structures; /* And nothing else, as D3D12 has it. */
    rtu_resource_state state;
    rtu_ordering *orderings; /* By queue. */
    size_t ordering_count;

    uint64_t created_sequence;
    uint64_t freed_sequence; /* UINT64_MAX until it is freed. */
    uint64_t freed_line;
    struct rtu_buffer *next_freed;
} rtu_buffer;

/* The bytes from an address in the buffer to its end. */
static inline uint64_t rtu_buffer_room(const rtu_buffer *buffer, rtu_address address)
{
    uint64_t offset = address - buffer->address;
    return offset < buffer->size_bytes ? buffer->size_bytes - offset : 0;
}

/* Cut short at the buffer's end. */
static inline rtu_region rtu_buffer_region(const rtu_buffer *buffer, rtu_address address,
                                           uint64_t size_bytes)
{
    uint64_t room_bytes = rtu_buffer_room(buffer, address);
    return (rtu_region){buffer->backing, buffer->backing_offset + (address - buffer->address),
                        size_bytes < room_bytes ? size_bytes : room_bytes};
}

#endif
