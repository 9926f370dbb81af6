#include "memory/structure_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

static void destroy_structure(void *object)
{
    rtu_structure *structure = object;
    rtu_descriptor_clear(&structure->descriptor);
    rtu_release(structure->storage);
    rtu_release(structure->origin);
    rtu_release(structure->ending.operation);
    free(structure);
}

rtu_structure *rtu_structure_create(rtu_region place, rtu_backing *storage, rtu_shared_text *origin,
                                    uint64_t sequence)
{
    rtu_structure *structure = malloc(sizeof *structure);
    if (!rtu_allocated(place.backing->memory, structure != NULL))
        return NULL;

    *structure = (rtu_structure){
        .shared = {1, destroy_structure},
        .place = place,
        .storage = rtu_retain(storage),
        .span = rtu_region_span(storage ? (rtu_region){storage, 0, storage->size_bytes} : place),
        .origin = rtu_retain(origin),
        .origin_sequence = sequence};
    return structure;
}

bool rtu_structure_is_live(const rtu_structure *structure, uint64_t sequence)
{
    return !structure->ending.cause || sequence < structure->ending.sequence;
}

void rtu_structure_end(rtu_structure *structure, rtu_ending ending)
{
    if (!structure->ending.cause) {
        structure->ending = ending;
        rtu_retain(ending.operation);
    }
    structure->ending.sequence = rtu_min(structure->ending.sequence, ending.sequence);
    if (ending.sequence == 0) {
        rtu_release(structure->storage);
        structure->storage = NULL;
    }
}

void rtu_table_add(rtu_structure *structure)
{
    rtu_region place = structure->place;
    rtu_range range = {.start = place.offset, .end = rtu_region_end(place), .owner = structure};
    rtu_allocated(place.backing->memory, rtu_range_assign(&place.backing->contents, range));
}

rtu_structure *rtu_table_find(const rtu_backing *backing, uint64_t offset)
{
    const rtu_range *range = rtu_range_at(&backing->contents, offset);
    return range ? range->owner : NULL;
}

/* The part of the map's next range that lies in rest, which is moved past it. */
static bool take_next(const rtu_range_map *map, rtu_region *rest, rtu_range *taken)
{
    uint64_t end = rtu_region_end(*rest);
    const rtu_range *range = rtu_range_first(map, rest->offset, end);
    if (!range)
        return false;

    *taken = *range;
    taken->start = rtu_max(range->start, rest->offset);
    taken->end = rtu_min(range->end, end);
    rest->offset = taken->end;
    rest->size_bytes = end - taken->end;
    return true;
}

/* Gives the structures that overlap rest in turn, shortening rest each time, and then NULL. */
static rtu_structure *next_in(rtu_region *rest)
{
    rtu_range taken;
    return take_next(&rest->backing->contents, rest, &taken) ? taken.owner : NULL;
}

void rtu_table_end(rtu_region region, rtu_ending ending)
{
    for (rtu_structure *structure; (structure = next_in(&region));)
        rtu_structure_end(structure, ending);
}

void rtu_table_overwrite(rtu_region region, rtu_shared_text *operation)
{
    rtu_backing *backing = region.backing;
    rtu_table_end(region, (rtu_ending){"overwritten", 0, operation->line, operation});
    rtu_allocated(backing->memory,
                  rtu_range_erase(&backing->contents, region.offset, rtu_region_end(region)));
    rtu_table_set_lost(region, false);
}

void rtu_table_set_lost(rtu_region region, bool is_lost)
{
    rtu_range_map *lost = &region.backing->lost;
    rtu_range range = {.start = region.offset, .end = rtu_region_end(region)};
    rtu_allocated(region.backing->memory, is_lost ? rtu_range_assign(lost, range)
                                                  : rtu_range_erase(lost, range.start, range.end));
}

bool rtu_table_is_lost(rtu_region region)
{
    return rtu_range_first(&region.backing->lost, region.offset, rtu_region_end(region)) != NULL;
}

static bool holds_whole(rtu_region outer, rtu_region inner)
{
    return inner.offset >= outer.offset && rtu_region_end(inner) <= rtu_region_end(outer);
}

void rtu_table_follow_copy(rtu_region dest, rtu_region source)
{
    uint64_t shift = dest.offset - source.offset;
    rtu_region rest = source;
    for (rtu_range lost; take_next(&source.backing->lost, &rest, &lost);)
        rtu_table_set_lost((rtu_region){dest.backing, lost.start + shift, lost.end - lost.start},
                           true);

    rest = source;
    for (const rtu_structure *blob; (blob = next_in(&rest));) {
        if (!blob->is_blob || blob->ending.cause || !holds_whole(source, blob->place))
            continue;
        rtu_region place = {dest.backing, blob->place.offset + shift, blob->place.size_bytes};
        rtu_structure *copy =
            rtu_structure_create(place, blob->storage, blob->origin, blob->origin_sequence);
        if (!copy)
            return;
        copy->is_blob = true;
        rtu_table_add(copy);
        rtu_release(copy);
    }
}

uint64_t rtu_blob_exposed_bytes(const rtu_structure *blob)
{
    rtu_serialized_header header;
    memcpy(&header, blob->span.bytes, sizeof header);
    return sizeof header + header.pointer_count * sizeof(rtu_address);
}

void rtu_table_read(rtu_region region, uint8_t *data)
{
    const uint8_t *bytes = rtu_region_span(region).bytes;
    if (bytes)
        memcpy(data, bytes, region.size_bytes);
    else
        memset(data, 0, region.size_bytes);

    rtu_region rest = region;
    for (const rtu_structure *structure; (structure = next_in(&rest));) {
        if (!structure->storage || structure->ending.cause)
            continue;
        uint64_t base = structure->place.offset;
        uint64_t kept_bytes = structure->is_blob ? rtu_blob_exposed_bytes(structure) : 0;
        uint64_t start = rtu_max(base + kept_bytes, region.offset);
        uint64_t end = rtu_min(base + structure->span.size_bytes, rtu_region_end(region));
        if (start < end)
            memcpy(data + (start - region.offset), structure->span.bytes + (start - base),
                   end - start);
    }
}
