/*
 * The GPU's virtual address space: which buffer lies at an address.
 *
 * Addresses are not reused unless the application asks, and the latest freed buffers stay on
 * record, so that a use after free can name the free.
 */
#ifndef RTU_MEMORY_ADDRESS_SPACE_H
#define RTU_MEMORY_ADDRESS_SPACE_H

#include "memory/buffer.h"

enum {
    RTU_REMEMBERED_FREES = 32768
};

/* Buffers lie below this, so that sums of addresses and sizes do not wrap round. */
#define RTU_ADDRESS_LIMIT ((uint64_t)1 << 62)

typedef struct {
    rtu_buffer *first;
    rtu_buffer *last;
    size_t count;
} rtu_freed_list;

/* All zero but for memory is empty. */
typedef struct {
    rtu_memory *memory;
    rtu_range_map buffers;
    rtu_address next_address;
    rtu_freed_list lingering; /* Freed, but a held command may still use them. */
    rtu_freed_list retired;
} rtu_address_space;

void rtu_space_clear(rtu_address_space *space);

/* The first buffer in the range that has not been freed, or NULL. */
const rtu_buffer *rtu_space_occupant(const rtu_address_space *space, rtu_address address,
                                     uint64_t size_bytes);

/*
 * A new buffer without a backing, at an unoccupied address, or at one of our choice for 0. The
 * space owns it. name may be NULL. NULL when the host is out of memory.
 */
rtu_buffer *rtu_space_add(rtu_address_space *space, rtu_address address, uint64_t size_bytes,
                          const char *name, uint64_t line, uint64_t sequence);

void rtu_buffer_attach(rtu_buffer *buffer, rtu_backing *backing, uint64_t offset);

/*
 * The buffer that a command of this sequence means by an address, or NULL. It may be a freed one.
 * The address just past a buffer still counts as its own, with no room left.
 */
rtu_buffer *rtu_space_find(const rtu_address_space *space, rtu_address address, uint64_t sequence);

void rtu_space_free(rtu_address_space *space, rtu_buffer *buffer, uint64_t sequence, uint64_t line);

/* Takes the backings from the buffers that were freed before this sequence. */
void rtu_space_retire(rtu_address_space *space, uint64_t sequence);

#endif
