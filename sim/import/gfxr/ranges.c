#include "import/gfxr/ranges.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Ranges that overlap count as equal, so a search finds one of those that overlap its key. */
static int compare(const void *left, const void *right)
{
    const gfxr_range *a = left;
    const gfxr_range *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static gfxr_range *any_in(const gfxr_ranges *map, gfxr_range range)
{
    gfxr_range **node = range.start < range.end ? tfind(&range, &map->root, compare) : NULL;
    return node ? *node : NULL;
}

void *rtu_gfxr_ranges_first(const gfxr_ranges *map, gfxr_range range)
{
    gfxr_range *first = NULL;
    for (gfxr_range *found; (found = any_in(map, range)); range.end = found->start)
        first = found;
    return first;
}

void *rtu_gfxr_ranges_at(const gfxr_ranges *map, uint64_t point)
{
    return any_in(map, rtu_gfxr_range(point, 1));
}

static bool insert(gfxr_ranges *map, const void *item, gfxr_range range)
{
    gfxr_range *copy = malloc(map->item_bytes);
    if (!copy)
        return false;
    memcpy(copy, item, map->item_bytes);
    *copy = range;
    if (tsearch(copy, &map->root, compare))
        return true;
    free(copy);
    return false;
}

bool rtu_gfxr_ranges_erase(gfxr_ranges *map, gfxr_range range)
{
    for (gfxr_range *item; (item = any_in(map, range));) {
        gfxr_range tail = {range.end, item->end};
        if (item->start < range.start) {
            item->end = range.start;
            if (tail.start < tail.end)
                return insert(map, item, tail);
        } else if (tail.start < tail.end) {
            *item = tail;
        } else {
            tdelete(item, &map->root, compare);
            free(item);
        }
    }
    return true;
}

bool rtu_gfxr_ranges_assign(gfxr_ranges *map, const void *item, size_t item_bytes)
{
    const gfxr_range *range = item;
    map->item_bytes = item_bytes;
    return range->start >= range->end ||
           (rtu_gfxr_ranges_erase(map, *range) && insert(map, item, *range));
}

void rtu_gfxr_ranges_clear(gfxr_ranges *map)
{
    rtu_gfxr_ranges_erase(map, (gfxr_range){0, UINT64_MAX});
}
