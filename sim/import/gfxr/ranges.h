/* Disjoint ranges of addresses, each with an item, in a search tree of the C library. */
#ifndef RTU_IMPORT_GFXR_RANGES_H
#define RTU_IMPORT_GFXR_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of every item. A map cuts items by their range alone. */
typedef struct {
    uint64_t start;
    uint64_t end; /* One past the last. */
} gfxr_range;

/* All zero is empty. */
typedef struct {
    void *root;
    size_t item_bytes;
} gfxr_ranges;

/* The lowest item that overlaps the range, or NULL. It is valid until the map changes. */
void *rtu_gfxr_ranges_first(const gfxr_ranges *map, gfxr_range range);
void *rtu_gfxr_ranges_at(const gfxr_ranges *map, uint64_t point);

/* Both cut back what is in the way, and are false if the host is out of memory. */
bool rtu_gfxr_ranges_assign(gfxr_ranges *map, const void *item, size_t item_bytes);
bool rtu_gfxr_ranges_erase(gfxr_ranges *map, gfxr_range range);

void rtu_gfxr_ranges_clear(gfxr_ranges *map);

/* Cut at the end of the address space. */
static inline gfxr_range rtu_gfxr_range(uint64_t start, uint64_t size_bytes)
{
    return (gfxr_range){start, size_bytes > UINT64_MAX - start ? UINT64_MAX : start + size_bytes};
}

#endif
