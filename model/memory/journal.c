#include "memory/journal.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "memory/structure_table.h"

typedef struct {
    rtu_region region;
    uint64_t sequence;
    uint64_t line;
    uint8_t *hidden;  /* The old bytes while the write shows, the new ones while it is undone. */
    bool *superseded; /* For each byte; NULL until the GPU writes one of them. */
} entry;

typedef struct rtu_journal {
    entry *entries;
    size_t count;
    size_t capacity;
    size_t shown; /* The first so many entries are in effect. */
} journal;

static void forget_before(journal *writes, uint64_t sequence)
{
    size_t dropped = 0;
    for (; dropped < writes->count && writes->entries[dropped].sequence < sequence; dropped++) {
        free(writes->entries[dropped].hidden);
        free(writes->entries[dropped].superseded);
    }
    if (dropped == 0)
        return;
    writes->count -= dropped;
    writes->shown = writes->count;
    memmove(writes->entries, writes->entries + dropped, writes->count * sizeof(entry));
}

void rtu_journal_destroy(journal *writes)
{
    if (!writes)
        return;
    forget_before(writes, UINT64_MAX);
    free(writes->entries);
    free(writes);
}

static bool keep_old_bytes(const rtu_host_write *write)
{
    rtu_backing *backing = write->region.backing;
    if (!backing->journal)
        backing->journal = calloc(1, sizeof *backing->journal);
    journal *writes = backing->journal;
    if (!writes || !RTU_RESERVE(writes->entries, writes->capacity, writes->count + 1))
        return false;

    uint8_t *old_bytes = malloc(write->region.size_bytes);
    if (!old_bytes)
        return false;
    memcpy(old_bytes, backing->bytes + write->region.offset, write->region.size_bytes);
    writes->entries[writes->count++] =
        (entry){write->region, write->sequence, write->line, old_bytes, NULL};
    writes->shown = writes->count;
    return true;
}

static void end_structures(rtu_region region, uint64_t sequence, uint64_t line)
{
    rtu_table_end(region, (rtu_ending){"overwritten by the host write", sequence, line, NULL});
}

void rtu_journal_write(const rtu_host_write *write, uint64_t oldest_held)
{
    rtu_backing *backing = write->region.backing;
    if (backing->journal)
        forget_before(backing->journal, oldest_held);
    if (oldest_held < write->sequence)
        rtu_allocated(backing->memory, keep_old_bytes(write));

    memcpy(backing->bytes + write->region.offset, write->data, write->region.size_bytes);
    end_structures(write->region, write->sequence, write->line);
    rtu_table_set_lost(write->region, false);
}

static bool is_ahead(const journal *writes, uint64_t sequence)
{
    return writes->shown > 0 && writes->entries[writes->shown - 1].sequence > sequence;
}

static bool is_behind(const journal *writes, uint64_t sequence)
{
    return writes->shown < writes->count && writes->entries[writes->shown].sequence < sequence;
}

bool rtu_journal_is_at(const rtu_backing *backing, uint64_t sequence)
{
    const journal *writes = backing->journal;
    return !writes || (!is_ahead(writes, sequence) && !is_behind(writes, sequence));
}

static void swap_bytes(const entry *write)
{
    uint8_t *bytes = rtu_region_span(write->region).bytes;
    for (uint64_t i = 0; i < write->region.size_bytes; i++) {
        if (write->superseded && write->superseded[i])
            continue;
        uint8_t shown = bytes[i];
        bytes[i] = write->hidden[i];
        write->hidden[i] = shown;
    }
}

void rtu_journal_wind(rtu_backing *backing, uint64_t sequence)
{
    journal *writes = backing->journal;
    while (writes && is_ahead(writes, sequence))
        swap_bytes(&writes->entries[--writes->shown]);
    while (writes && is_behind(writes, sequence)) {
        const entry *write = &writes->entries[writes->shown++];
        swap_bytes(write);
        end_structures(write->region, write->sequence, write->line);
    }
}

void rtu_journal_supersede(rtu_region region)
{
    journal *writes = region.backing->journal;
    for (size_t i = 0; writes && i < writes->shown; i++) {
        entry *write = &writes->entries[i];
        uint64_t start = rtu_max(region.offset, write->region.offset);
        uint64_t end = rtu_min(rtu_region_end(region), rtu_region_end(write->region));
        if (start >= end)
            continue;
        if (!write->superseded)
            write->superseded = calloc(write->region.size_bytes, sizeof(bool));
        if (rtu_allocated(region.backing->memory, write->superseded != NULL))
            memset(write->superseded + (start - write->region.offset), true, end - start);
    }
}
