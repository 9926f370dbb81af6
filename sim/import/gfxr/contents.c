#include "import/gfxr/contents.h"

enum {
    DELIVERY_BYTES = 16 << 20
};

typedef struct {
    gfxr_range range; /* In its memory. */
    gfxr_bytes bytes;
    uint64_t anchor; /* Where in the memory its bytes start, however the range is cut. */
    uint64_t step;
    bool is_unknown;
    uint64_t holder; /* The buffer whose twin in the device has these bytes, or 0. */
} extent;

static void assign(gfxr_capture *capture, gfxr_memory *memory, const extent *part)
{
    rtu_gfxr_allocated(capture, rtu_gfxr_ranges_assign(&memory->contents, part, sizeof *part));
}

void rtu_gfxr_write_memory(gfxr_capture *capture, gfxr_memory *memory, gfxr_range range,
                           gfxr_bytes bytes)
{
    assign(
        capture, memory,
        &(extent){.range = range, .bytes = bytes, .anchor = range.start, .step = ++capture->step});
}

static gfxr_range range_of(gfxr_spot spot, uint64_t size_bytes)
{
    if (!spot.buffer || !spot.buffer->buffer.memory)
        return (gfxr_range){0};
    return rtu_gfxr_range(spot.buffer->buffer.memory_offset + spot.offset,
                          rtu_gfxr_least(size_bytes, rtu_gfxr_room(spot)));
}

void rtu_gfxr_write(gfxr_capture *capture, gfxr_spot spot, uint64_t size_bytes, gfxr_bytes bytes)
{
    gfxr_range range = range_of(spot, size_bytes);
    if (range.start < range.end)
        rtu_gfxr_write_memory(capture, spot.buffer->buffer.memory, range, bytes);
}

/*
 * Takes the first part off the range. Bytes that nothing recorded has written are unknown, except
 * in an upload heap, where only the CPU can write.
 */
static extent take_part(const gfxr_capture *capture, const gfxr_buffer *buffer, gfxr_range *rest)
{
    const extent *found = rtu_gfxr_ranges_first(&buffer->memory->contents, *rest);
    extent part = {.range = {rest->start, found ? found->range.start : rest->end},
                   .bytes.origin = GFXR_FROM_PATTERN,
                   .is_unknown = buffer->desc.heap != RTU_HEAP_UPLOAD};
    if (found && found->range.start <= rest->start) {
        part = *found;
        part.range = (gfxr_range){rest->start, rtu_gfxr_least(found->range.end, rest->end)};
        part.is_unknown |=
            buffer->is_shader_writable && part.bytes.origin != GFXR_FROM_DEVICE &&
            (part.step < buffer->shader_step || part.step < capture->published_shader_step);
    }
    rest->start = part.range.end;
    return part;
}

static uint64_t size_of(const extent *part)
{
    return part->range.end - part->range.start;
}

void rtu_gfxr_copy_contents(gfxr_capture *capture, gfxr_spot dest, gfxr_spot source,
                            uint64_t size_bytes)
{
    gfxr_range to = range_of(dest, size_bytes);
    if (to.start >= to.end)
        return;
    gfxr_memory *memory = dest.buffer->buffer.memory;
    gfxr_range rest = range_of(source, to.end - to.start);
    bool overlaps = rest.start < rest.end && source.buffer->buffer.memory == memory &&
                    rest.start < to.end && to.start < rest.end;
    rtu_gfxr_allocated(capture, rtu_gfxr_ranges_erase(&memory->contents, to));

    uint64_t shift = to.start - rest.start;
    capture->step++;
    while (rest.start < rest.end && !overlaps && !capture->has_failed) {
        extent part = take_part(capture, &source.buffer->buffer, &rest);
        part.range = (gfxr_range){part.range.start + shift, part.range.end + shift};
        part.anchor += shift;
        part.step = capture->step;
        part.holder = 0;
        assign(capture, memory, &part);
    }
}

static void load(gfxr_capture *capture, const extent *part, uint8_t *data)
{
    const gfxr_bytes *bytes = &part->bytes;
    uint64_t skipped_bytes = part->range.start - part->anchor;
    if (bytes->origin == GFXR_FROM_FILE) {
        rtu_gfxr_check(capture, rtu_gfxr_file_load(&capture->file, &bytes->payload,
                                                   bytes->payload_offset + skipped_bytes, data,
                                                   size_of(part)));
        return;
    }
    for (uint64_t i = 0; i < size_of(part); i++)
        data[i] = (uint8_t)(bytes->pattern >> (skipped_bytes + i) % sizeof bytes->pattern * 8);
}

static void deliver_part(gfxr_capture *capture, gfxr_object *object, extent part)
{
    const gfxr_buffer *buffer = &object->buffer;
    for (extent piece = part; piece.range.start < part.range.end && !capture->has_failed;
         piece.range.start = piece.range.end) {
        piece.range.end = rtu_gfxr_least(part.range.end, piece.range.start + DELIVERY_BYTES);
        gfxr_spot spot = {object, piece.range.start - buffer->memory_offset};
        rtu_address address = rtu_gfxr_device_address(capture, spot);
        uint8_t *data = rtu_gfxr_stage(capture, size_of(&piece));
        if (!data)
            return;
        load(capture, &piece, data);
        rtu_gfxr_send_write(capture, address, data, size_of(&piece));
    }
    part.holder = object->id;
    assign(capture, buffer->memory, &part);
}

uint64_t rtu_gfxr_deliver(gfxr_capture *capture, gfxr_spot spot, uint64_t size_bytes)
{
    uint64_t unknown_bytes = 0;
    for (gfxr_range rest = range_of(spot, size_bytes); rest.start < rest.end;) {
        extent part = take_part(capture, &spot.buffer->buffer, &rest);
        unknown_bytes += part.is_unknown ? size_of(&part) : 0;
        bool was_written = part.step != 0;
        if (was_written && part.holder != spot.buffer->id && part.bytes.origin != GFXR_FROM_DEVICE)
            deliver_part(capture, spot.buffer, part);
    }
    return unknown_bytes;
}

uint64_t rtu_gfxr_fetch(gfxr_capture *capture, gfxr_spot spot, void *data, uint64_t size_bytes)
{
    memset(data, 0, size_bytes);
    uint64_t known_bytes = 0;
    gfxr_range whole = range_of(spot, size_bytes);
    for (gfxr_range rest = whole; rest.start < rest.end && !capture->has_failed;) {
        extent part = take_part(capture, &spot.buffer->buffer, &rest);
        load(capture, &part, (uint8_t *)data + (part.range.start - whole.start));
        if (!part.is_unknown && part.bytes.origin != GFXR_FROM_DEVICE)
            known_bytes += size_of(&part);
        if (part.holder != 0) {
            part.holder = 0;
            assign(capture, spot.buffer->buffer.memory, &part);
        }
    }
    return size_bytes - known_bytes;
}
