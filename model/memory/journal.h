/*
 * The journal of host writes, which lets a held command see memory as it was when it was listed.
 *
 * Commands are numbered in the order of listing: their sequence. While a queue holds commands, each
 * host write keeps the bytes that it replaced, and a backing is wound back or forward to the
 * sequence of whichever command uses it next. What the GPU writes is never wound back.
 */
#ifndef RTU_MEMORY_JOURNAL_H
#define RTU_MEMORY_JOURNAL_H

#include "memory/backing.h"

typedef struct {
    rtu_region region;
    const void *data;
    uint64_t sequence;
    uint64_t line;
} rtu_host_write;

/*
 * The backing must be touched, and wound to the write's sequence. oldest_held is the sequence of
 * the oldest held command, or UINT64_MAX if there is none.
 */
void rtu_journal_write(const rtu_host_write *write, uint64_t oldest_held);

/* Whether the backing shows exactly the host writes listed before sequence. */
bool rtu_journal_is_at(const rtu_backing *backing, uint64_t sequence);
void rtu_journal_wind(rtu_backing *backing, uint64_t sequence);

/* Notes that the GPU writes the region, on top of the host writes that now show. */
void rtu_journal_supersede(rtu_region region);

void rtu_journal_destroy(struct rtu_journal *writes);

#endif
