#include "memory/address_space.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arithmetic.h"

/* Far above the addresses that people and PC drivers choose. */
#define FIRST_ADDRESS ((uint64_t)1 << 48)

enum {
    /* D3D12's placement alignment. As much again stays unmapped, so that an overrun hits nothing.
     */
    SPACING_BYTES = 64 << 10
};

/* An empty buffer needs an address too, and one too large for any GPU needs no more than this. */
static uint64_t mapped_bytes(uint64_t size_bytes)
{
    return rtu_min(rtu_max(size_bytes, 1), 2 * RTU_PHYSICAL_LIMIT);
}

static void append(rtu_freed_list *list, rtu_buffer *buffer)
{
    buffer->next_freed = NULL;
    if (list->first)
        list->last->next_freed = buffer;
    else
        list->first = buffer;
    list->last = buffer;
    list->count++;
}

static rtu_buffer *take_first(rtu_freed_list *list)
{
    rtu_buffer *buffer = list->first;
    list->first = buffer->next_freed;
    list->count--;
    return buffer;
}

static void strip(rtu_buffer *buffer)
{
    if (buffer->backing)
        rtu_backing_leave(buffer->backing);
    for (size_t i = 0; i < buffer->ordering_count; i++)
        free(buffer->orderings[i].scopes);
    free(buffer->orderings);
    buffer->backing = NULL;
    buffer->orderings = NULL;
    buffer->ordering_count = 0;
}

static void destroy_buffer(void *object)
{
    rtu_buffer *buffer = object;
    strip(buffer);
    rtu_release(buffer->name);
    free(buffer);
}

void rtu_space_clear(rtu_address_space *space)
{
    while (space->lingering.first)
        rtu_release(take_first(&space->lingering));
    while (space->retired.first)
        rtu_release(take_first(&space->retired));
    rtu_range_clear(&space->buffers);
}

const rtu_buffer *rtu_space_occupant(const rtu_address_space *space, rtu_address address,
                                     uint64_t size_bytes)
{
    uint64_t end = address + mapped_bytes(size_bytes);
    for (const rtu_range *range; (range = rtu_range_first(&space->buffers, address, end));) {
        const rtu_buffer *buffer = range->owner;
        if (buffer->freed_sequence == UINT64_MAX)
            return buffer;
        address = range->end;
    }
    return NULL;
}

static rtu_address spaced_after(rtu_address address, uint64_t size_bytes)
{
    return rtu_align_up(address + mapped_bytes(size_bytes), SPACING_BYTES) + SPACING_BYTES;
}

static rtu_address choose_address(rtu_address_space *space, uint64_t size_bytes)
{
    rtu_address address = space->next_address;
    if (address == 0 || address >= RTU_ADDRESS_LIMIT)
        address = FIRST_ADDRESS;
    for (const rtu_buffer *other; (other = rtu_space_occupant(space, address, size_bytes));)
        address = spaced_after(other->address, other->size_bytes);
    space->next_address = spaced_after(address, size_bytes);
    return address;
}

rtu_buffer *rtu_space_add(rtu_address_space *space, rtu_address address, uint64_t size_bytes,
                          const char *name, uint64_t line, uint64_t sequence)
{
    rtu_buffer *buffer = malloc(sizeof *buffer);
    if (!rtu_allocated(space->memory, buffer != NULL))
        return NULL;

    if (address == 0)
        address = choose_address(space, size_bytes);
    *buffer = (rtu_buffer){.shared = {1, destroy_buffer},
                           .name = name ? rtu_shared_text_create(line, "%s", name)
                                        : rtu_shared_text_create(line, "0x%" PRIx64, address),
                           .address = address,
                           .size_bytes = size_bytes,
                           .created_sequence = sequence,
                           .freed_sequence = UINT64_MAX};

    rtu_range range = {
        .start = address, .end = address + mapped_bytes(size_bytes), .owner = buffer};
    bool is_added = buffer->name && rtu_range_assign(&space->buffers, range);
    rtu_release(buffer);
    return rtu_allocated(space->memory, is_added) ? buffer : NULL;
}

void rtu_buffer_attach(rtu_buffer *buffer, rtu_backing *backing, uint64_t offset)
{
    buffer->backing = rtu_retain(backing);
    buffer->backing_offset = offset;
    backing->buffer_count++;
}

/* The map knows only the newest buffer at an address, but a held command may mean an older one. */
static rtu_buffer *find_lingering(const rtu_address_space *space, rtu_address address,
                                  uint64_t sequence)
{
    for (rtu_buffer *buffer = space->lingering.first; buffer; buffer = buffer->next_freed) {
        if (sequence < buffer->freed_sequence && rtu_buffer_room(buffer, address) > 0)
            return buffer;
    }
    return NULL;
}

rtu_buffer *rtu_space_find(const rtu_address_space *space, rtu_address address, uint64_t sequence)
{
    const rtu_range *range = rtu_range_at(&space->buffers, address);
    if (!range) {
        range = rtu_range_at(&space->buffers, address - 1);
        rtu_buffer *before = range ? range->owner : NULL;
        return before && address - before->address == before->size_bytes ? before : NULL;
    }

    rtu_buffer *buffer = range->owner;
    rtu_buffer *older =
        buffer->created_sequence > sequence ? find_lingering(space, address, sequence) : NULL;
    return older ? older : buffer;
}

void rtu_space_free(rtu_address_space *space, rtu_buffer *buffer, uint64_t sequence, uint64_t line)
{
    buffer->freed_sequence = sequence;
    buffer->freed_line = line;
    append(&space->lingering, rtu_retain(buffer));
}

/* Newer buffers may have taken any part of its addresses. */
static void forget(rtu_address_space *space, rtu_buffer *buffer)
{
    uint64_t start = buffer->address;
    uint64_t end = start + mapped_bytes(buffer->size_bytes);
    for (const rtu_range *range; (range = rtu_range_first(&space->buffers, start, end));) {
        start = range->end;
        if (range->owner == buffer)
            rtu_allocated(space->memory, rtu_range_erase(&space->buffers, range->start, start));
    }
    rtu_release(buffer);
}

void rtu_space_retire(rtu_address_space *space, uint64_t sequence)
{
    while (space->lingering.first && space->lingering.first->freed_sequence < sequence) {
        rtu_buffer *buffer = take_first(&space->lingering);
        strip(buffer);
        append(&space->retired, buffer);
        if (space->retired.count > RTU_REMEMBERED_FREES)
            forget(space, take_first(&space->retired));
    }
}
