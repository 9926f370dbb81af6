/* Buffers: their memory, their addresses in the program, and their twins in the device. */
#include <utlist.h>

#include "import/gfxr/objects.h"

#define MAX_BUFFER_BYTES ((uint64_t)1 << 40)

enum {
    OWN_SPACING_BYTES = 64 << 10
};

static bool check_size(gfxr_capture *capture, uint64_t size_bytes)
{
    return rtu_gfxr_check(capture, size_bytes <= MAX_BUFFER_BYTES ||
                                       rtu_gfxr_file_fail(&capture->file,
                                                          "it puts the end of a buffer at %" PRIu64
                                                          " bytes, and the limit is 1 TiB",
                                                          size_bytes));
}

gfxr_object *rtu_gfxr_create_buffer(gfxr_capture *capture, uint64_t id, rtu_buffer_command desc)
{
    gfxr_object *object = rtu_gfxr_create(capture, id, GFXR_BUFFER);
    if (!object || !check_size(capture, desc.size_bytes))
        return NULL;
    object->buffer.desc = desc;
    object->buffer.is_from_snapshot = capture->is_in_snapshot;
    return object;
}

void rtu_gfxr_bind(gfxr_capture *capture, gfxr_object *buffer, const gfxr_object *memory,
                   uint64_t offset)
{
    if (!buffer || buffer->buffer.memory || !rtu_gfxr_is_sound(capture) ||
        !check_size(capture, offset))
        return;
    gfxr_memory *bytes = memory ? memory->memory : rtu_gfxr_allocate(capture, 1, sizeof *bytes);
    if (!bytes)
        return;
    bytes->references++;
    buffer->buffer.memory = bytes;
    buffer->buffer.memory_offset = offset;
    DL_APPEND2(bytes->buffers, buffer, buffer.prev, buffer.next);
}

static gfxr_range addresses_of(const gfxr_object *object)
{
    return rtu_gfxr_range(object->buffer.address, object->buffer.desc.size_bytes);
}

/* Where placed buffers overlap, an address belongs to the newest. */
static void claim_addresses(gfxr_capture *capture, gfxr_object *object)
{
    gfxr_ranges *map = &capture->buffer_addresses;
    gfxr_range unclaimed = addresses_of(object);
    gfxr_range rest = unclaimed;
    for (const gfxr_range *found; (found = rtu_gfxr_ranges_first(map, rest));) {
        gfxr_range taken = *found;
        gfxr_object *other = rtu_gfxr_find(capture, rtu_gfxr_linked(map, taken.start), GFXR_BUFFER);
        rest.start = taken.end;
        if (!other || other->buffer.memory != object->buffer.memory)
            continue;
        other->buffer.is_overlapping = object->buffer.is_overlapping = true;
        if (other->id > object->id) {
            rtu_gfxr_link(capture, map, (gfxr_range){unclaimed.start, taken.start}, object->id);
            unclaimed.start = taken.end;
        }
    }
    rtu_gfxr_link(capture, map, unclaimed, object->id);
}

void rtu_gfxr_set_address(gfxr_capture *capture, gfxr_object *buffer, uint64_t address)
{
    if (!buffer || buffer->buffer.address != 0 || address == 0)
        return;
    buffer->buffer.address = address;
    if (!buffer->buffer.memory)
        rtu_gfxr_bind(capture, buffer, NULL, 0); /* A sparse one. */
    claim_addresses(capture, buffer);
}

/* Gaps between them keep an address past one's end from landing in the next. */
static uint64_t take_own_addresses(gfxr_capture *capture, uint64_t size_bytes)
{
    uint64_t address = GFXR_OWN_BASE + capture->own_bytes;
    capture->own_bytes += (size_bytes / OWN_SPACING_BYTES + 2) * OWN_SPACING_BYTES;
    return address;
}

uint64_t rtu_gfxr_create_own_buffer(gfxr_capture *capture, const char *name,
                                    rtu_buffer_command desc)
{
    uint64_t id = take_own_addresses(capture, desc.size_bytes);
    gfxr_object *object = rtu_gfxr_create_buffer(capture, id, desc);
    rtu_gfxr_set_address(capture, object, id);
    rtu_gfxr_rename(capture, id, name);
    return capture->has_failed || !object ? 0 : id;
}

static void give_up_addresses(gfxr_capture *capture, const gfxr_object *object)
{
    gfxr_ranges *map = &capture->buffer_addresses;
    gfxr_range rest = addresses_of(object);
    for (const gfxr_range *taken; (taken = rtu_gfxr_ranges_first(map, rest));) {
        rest.start = taken->end;
        if (rtu_gfxr_linked(map, taken->start) == object->id)
            rtu_gfxr_link(capture, map, *taken, 0);
    }
    if (!object->buffer.is_overlapping)
        return;

    gfxr_range freed = addresses_of(object);
    for (gfxr_object *other = object->buffer.memory->buffers; other; other = other->buffer.next) {
        gfxr_range range = addresses_of(other);
        if (other != object && other->buffer.is_overlapping && range.start < freed.end &&
            freed.start < range.end)
            claim_addresses(capture, other);
    }
}

void rtu_gfxr_buffer_retire(gfxr_capture *capture, gfxr_object *buffer)
{
    const rtu_buffer_command *desc = &buffer->buffer.desc;
    if (buffer->buffer.address != 0)
        give_up_addresses(capture, buffer);
    if (desc->at == 0)
        return;
    rtu_gfxr_link(capture, &capture->device_addresses, rtu_gfxr_range(desc->at, desc->size_bytes),
                  0);
    rtu_gfxr_send(capture, &(rtu_command){.type = RTU_CMD_FREE, .free.address = desc->at});
}

void rtu_gfxr_buffer_clear(gfxr_object *buffer)
{
    gfxr_memory *memory = buffer->buffer.memory;
    if (memory)
        DL_DELETE2(memory->buffers, buffer, buffer.prev, buffer.next);
    rtu_gfxr_memory_release(memory);
    rtu_gfxr_ranges_clear(&buffer->buffer.structures);
}

void rtu_gfxr_memory_release(gfxr_memory *memory)
{
    if (!memory || --memory->references > 0)
        return;
    rtu_gfxr_ranges_clear(&memory->contents);
    free(memory);
}

gfxr_spot rtu_gfxr_locate(const gfxr_capture *capture, gfxr_place place)
{
    if (place.object == 0) {
        uint64_t id = rtu_gfxr_linked(&capture->buffer_addresses, place.offset);
        gfxr_object *buffer = rtu_gfxr_find(capture, id, GFXR_BUFFER);
        return (gfxr_spot){buffer, place.offset - (buffer ? buffer->buffer.address : 0)};
    }
    const gfxr_object *structure = rtu_gfxr_find(capture, place.object, GFXR_STRUCTURE);
    if (structure)
        place = structure->structure.place;
    gfxr_object *buffer = rtu_gfxr_find(capture, place.object, GFXR_BUFFER);
    return (gfxr_spot){buffer, buffer ? place.offset : 0};
}

uint64_t rtu_gfxr_room(gfxr_spot spot)
{
    uint64_t size_bytes = spot.buffer ? spot.buffer->buffer.desc.size_bytes : 0;
    return spot.offset < size_bytes ? size_bytes - spot.offset : 0;
}

static void create_in_device(gfxr_capture *capture, gfxr_object *object)
{
    rtu_buffer_command *desc = &object->buffer.desc;
    gfxr_range recorded = addresses_of(object);
    bool is_ours = object->id >= GFXR_OWN_BASE && object->id == recorded.start;
    bool can_keep = recorded.start != 0 && recorded.start % RTU_STRUCTURE_ALIGNMENT == 0 &&
                    (recorded.end < GFXR_OWN_BASE || is_ours) &&
                    !rtu_gfxr_ranges_first(&capture->device_addresses, recorded);
    desc->at = can_keep ? recorded.start : take_own_addresses(capture, desc->size_bytes);
    rtu_gfxr_link(capture, &capture->device_addresses, rtu_gfxr_range(desc->at, desc->size_bytes),
                  object->id);

    gfxr_text name = rtu_gfxr_name_of(object, "buffer");
    rtu_gfxr_send(capture,
                  &(rtu_command){.type = RTU_CMD_BUFFER, .name = name.text, .buffer = *desc});
}

rtu_address rtu_gfxr_device_address(gfxr_capture *capture, gfxr_spot spot)
{
    if (!spot.buffer)
        return spot.offset;
    if (spot.buffer->buffer.desc.at == 0)
        create_in_device(capture, spot.buffer);
    return spot.buffer->buffer.desc.at + spot.offset;
}
