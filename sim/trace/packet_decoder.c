/* Decodes by the layouts of record/format.c. Counts come from lengths, so none can run away. */
#include "trace/packet_decoder.h"

#include <inttypes.h>
#include <string.h>

#include "trace/mistake.h"

#define LATER_RELEASE "; was the file written by a later rtusim?"

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes;
} byte_run;

typedef struct {
    rtu_stored_packet *packet;
    uint64_t *free_words; /* In the packet's arrays. */
} decoder;

/* Moves bytes from the run's front. False if it has too few. */
static bool take(byte_run *run, void *into, size_t size_bytes)
{
    if (size_bytes > run->size_bytes)
        return false;
    memcpy(into, run->bytes, size_bytes);
    run->bytes += size_bytes;
    run->size_bytes -= size_bytes;
    return true;
}

/* Spreads items of stored_bytes out to item_bytes. NULL unless the run is a whole number of them.
 */
static void *take_array(decoder *self, byte_run value, size_t stored_bytes, size_t item_bytes,
                        uint32_t *count)
{
    if (value.size_bytes % stored_bytes != 0)
        return NULL;
    *count = (uint32_t)(value.size_bytes / stored_bytes);
    uint8_t *items = (uint8_t *)self->free_words;
    self->free_words += *count * item_bytes / sizeof(uint64_t);
    for (size_t i = 0; i < *count; i++)
        memcpy(items + i * item_bytes, value.bytes + i * stored_bytes, stored_bytes);
    return items;
}

static bool take_text(byte_run value, const char **text)
{
    *text = (const char *)value.bytes;
    return value.size_bytes > 0 && strnlen(*text, value.size_bytes) == value.size_bytes - 1;
}

static bool take_inputs(decoder *self, byte_run value, rtu_build_inputs *inputs)
{
    if (!take(&value, inputs, RTU_RTB_INPUTS_HEADER_BYTES))
        return false;
    if (inputs->type == RTU_TOP_LEVEL)
        return take(&value, &inputs->instances, sizeof inputs->instances) && value.size_bytes == 0;
    if (value.size_bytes == 0)
        return true;

    uint32_t count = 0;
    const rtu_geometry_desc *descs = take_array(self, value, sizeof *descs, sizeof *descs, &count);
    if (!descs || count != inputs->count || inputs->type != RTU_BOTTOM_LEVEL)
        return false;

    inputs->geometries = descs;
    if (inputs->layout == RTU_LAYOUT_ARRAY_OF_POINTERS) {
        const rtu_geometry_desc **pointers = (const rtu_geometry_desc **)self->free_words;
        self->free_words += count;
        for (uint32_t i = 0; i < count; i++)
            pointers[i] = &descs[i];
        inputs->geometry_pointers = pointers;
    }
    return true;
}

static bool take_payload(byte_run value, rtu_payload *payload, uint64_t *size_bytes)
{
    uint8_t storage = 0;
    if (!take(&value, &storage, sizeof storage) || !take(&value, size_bytes, sizeof(uint32_t)))
        return false;

    *payload = (rtu_payload){storage, value.bytes, value.size_bytes};
    if (storage == RTU_STORED_PLAIN)
        return value.size_bytes == *size_bytes;
    return storage == RTU_STORED_ZSTD ||
           (storage == RTU_STORED_EARLIER && value.size_bytes == sizeof(uint64_t));
}

static bool take_value(decoder *self, const rtu_packet_field *field, byte_run value)
{
    void *member = (char *)&self->packet->command + field->offset;
    void *second = (char *)&self->packet->command + field->second_offset;
    switch (field->type) {
    case RTU_WIRE_INTEGER:
        return value.size_bytes <= field->size_bytes && take(&value, member, value.size_bytes);
    case RTU_WIRE_BOOL:
        return value.size_bytes == 1 && value.bytes[0] <= 1 && take(&value, member, 1);
    case RTU_WIRE_FLOATS:
        return value.size_bytes == field->size_bytes && take(&value, member, value.size_bytes);
    case RTU_WIRE_TEXT:
        return take_text(value, member);
    case RTU_WIRE_FENCE_POINT:
        return take(&value, second, sizeof(uint64_t)) && take_text(value, member);
    case RTU_WIRE_ADDRESSES: {
        const rtu_address **addresses = member;
        *addresses = take_array(self, value, sizeof **addresses, sizeof **addresses, second);
        return *addresses != NULL;
    }
    case RTU_WIRE_POSTBUILDS: {
        const rtu_postbuild_desc **descs = member;
        *descs = take_array(self, value, RTU_RTB_POSTBUILD_BYTES, sizeof **descs, second);
        return *descs != NULL;
    }
    case RTU_WIRE_INPUTS:
        return take_inputs(self, value, member);
    case RTU_WIRE_PAYLOAD:
        return take_payload(value, &self->packet->payload, second);
    case RTU_WIRE_UNUSED:
        break;
    }
    return false;
}

static bool take_fields(decoder *self, const rtu_packet_layout *layout, rtu_error *error)
{
    byte_run body = {self->packet->body, self->packet->header.body_bytes};
    for (int previous = -1; body.size_bytes > 0;) {
        uint8_t number = 0;
        uint32_t value_bytes = 0;
        if (!take(&body, &number, sizeof number) ||
            !take(&body, &value_bytes, sizeof value_bytes) || value_bytes > body.size_bytes)
            return rtu_fail(error, "field %u of its %s runs past its end", number, layout->words);
        if (number >= layout->field_count || layout->fields[number].type == RTU_WIRE_UNUSED)
            return rtu_fail(error, "%s has no field %u" LATER_RELEASE, layout->words, number);
        if (number <= previous)
            return rtu_fail(error, "field %u of its %s is repeated or out of order", number,
                            layout->words);

        const rtu_packet_field *field = &layout->fields[number];
        if (!take_value(self, field, (byte_run){body.bytes, value_bytes}))
            return rtu_fail(error, "field %u (%s) of its %s is malformed", number, field->key,
                            layout->words);
        if (field->given_offset)
            *(bool *)((char *)&self->packet->command + field->given_offset) = true;
        body = (byte_run){body.bytes + value_bytes, body.size_bytes - value_bytes};
        previous = number;
    }
    return true;
}

bool rtu_packet_decode(rtu_stored_packet *packet, rtu_error *error)
{
    const rtu_packet_layout *layout = rtu_packet_layout_of(packet->header.number);
    if (!layout)
        return rtu_fail(error, "no command has the number %" PRIu32 LATER_RELEASE,
                        packet->header.number);

    /* No item grows by more than half when it is unpacked, and a write has no lists. */
    size_t list_bytes = layout->type == RTU_CMD_WRITE ? 0 : packet->header.body_bytes;
    if (!RTU_RESERVE(packet->arrays, packet->array_capacity,
                     (list_bytes + list_bytes / 2) / sizeof(uint64_t) + 1))
        return rtu_fail_no_memory(error);

    memset(&packet->command, 0, sizeof packet->command);
    packet->command.type = layout->type;
    packet->payload = (rtu_payload){0};
    return take_fields(&(decoder){packet, packet->arrays}, layout, error);
}
