/* Turns a valid stream into an invalid one, with the faults of a careless or confused engine. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "rtusim/support.h"
#include "stream.h"

enum {
    COMMANDS_PER_FAULT = 25
};

static void damage_address(stream *self, rtu_address *address)
{
    static const rtu_address offsets[] = {1, 8, 64, 256, 512, 1 << 20, (rtu_address)-256};
    switch (stream_below(self, 8)) {
    case 0:
        *address = stream_below(self, 2) ? 0 : UINT64_MAX - 255;
        break;
    case 1:
    case 2:
        *address += offsets[stream_below(self, RTU_COUNT_OF(offsets))];
        break;
    case 3:
    case 4:
        *address = self->recent_buffers[stream_below(self, RTU_COUNT_OF(self->recent_buffers))];
        break;
    default:
        *address = self->structures[stream_below(self, STREAM_SLOTS)].address;
    }
}

static void damage_word(stream *self, void *bytes, size_t size_bytes)
{
    static const uint32_t extremes[] = {0, UINT32_MAX, 0x7f800000, 0x7f7fffff, 0xff7fffff, 1};
    uint8_t *place = (uint8_t *)bytes + 4 * stream_below(self, (uint32_t)(size_bytes / 4));
    uint32_t word;
    memcpy(&word, place, sizeof word);
    if (stream_below(self, 2))
        word = extremes[stream_below(self, RTU_COUNT_OF(extremes))];
    else
        word ^= 1U << stream_below(self, 7);
    memcpy(place, &word, sizeof word);
}

/* Host pointers, and the counts that go with them, stay sound: no library can check those. */
static void damage_build(stream *self, rtu_build_desc *desc)
{
    rtu_build_inputs *inputs = &desc->inputs;
    rtu_address *addresses[] = {&desc->dest, &desc->source, &desc->scratch};
    uint32_t choice = stream_below(self, 6);
    if (choice < RTU_COUNT_OF(addresses)) {
        damage_address(self, addresses[choice]);
    } else if (choice == 3 || inputs->count == 0) {
        damage_word(self, &inputs->flags, sizeof inputs->flags);
    } else if (inputs->type == RTU_BOTTOM_LEVEL) {
        const rtu_geometry_desc *first =
            inputs->layout == RTU_LAYOUT_ARRAY ? inputs->geometries : inputs->geometry_pointers[0];
        damage_word(self, (rtu_geometry_desc *)first, sizeof *first);
    } else if (choice == 4) {
        damage_word(self, &inputs->count, sizeof inputs->count + sizeof inputs->layout);
    } else {
        damage_address(self, &inputs->instances);
    }
}

static void damage_buffer(stream *self, rtu_buffer_command *buffer)
{
    uint32_t choice = stream_below(self, 5);
    if (choice == 0)
        buffer->size_bytes = stream_below(self, 2) ? buffer->size_bytes / 2 : (uint64_t)1 << 50;
    else if (choice == 1)
        damage_word(self, &buffer->state, sizeof buffer->state + sizeof buffer->heap);
    else
        damage_address(self, choice == 2 ? &buffer->at : &buffer->alias);
}

static void damage(stream *self, rtu_command *command)
{
    bool is_heads = stream_below(self, 2);
    switch (command->type) {
    case RTU_CMD_BUILD:
        damage_build(self, &command->build.desc);
        break;
    case RTU_CMD_BUFFER:
        damage_buffer(self, &command->buffer);
        break;
    case RTU_CMD_WRITE:
        for (uint32_t i = 0; i < 4 && is_heads; i++)
            damage_word(self, (void *)command->write.data, command->write.size_bytes);
        if (!is_heads)
            damage_address(self, &command->write.address);
        break;
    case RTU_CMD_COPY:
        if (stream_below(self, 3) == 0)
            command->copy.mode = stream_below(self, 6);
        else
            damage_address(self, is_heads ? &command->copy.dest : &command->copy.source);
        break;
    case RTU_CMD_COPY_BUFFER:
        damage_address(self, is_heads ? &command->copy_buffer.dest : &command->copy_buffer.source);
        break;
    case RTU_CMD_EMIT:
        damage_address(self, &command->emit.desc.dest);
        break;
    case RTU_CMD_FREE:
        command->type = is_heads ? RTU_CMD_FREE : RTU_CMD_RELEASE;
        damage_address(self, &command->free.address);
        break;
    case RTU_CMD_BARRIER_TRANSITION:
        damage_word(self, &command->transition, sizeof(rtu_address) + 3 * sizeof(uint32_t));
        break;
    case RTU_CMD_BARRIER_ENHANCED:
        damage_word(self, &command->enhanced, sizeof command->enhanced);
        break;
    case RTU_CMD_LIST:
        command->list.type = stream_below(self, 5);
        break;
    default:
        *command = (rtu_command){.type = RTU_CMD_END_MARKER, .line = command->line};
    }
}

uint64_t stream_execute_sabotaged(stream *self, rtu_command command)
{
    bool is_central = command.type == RTU_CMD_BUILD || command.type == RTU_CMD_COPY;
    void *data = NULL;
    if (stream_below(self, is_central ? COMMANDS_PER_FAULT / 5 : COMMANDS_PER_FAULT) == 0) {
        if (command.type == RTU_CMD_WRITE) {
            data = malloc(command.write.size_bytes);
            cr_assert_not_null(data);
            command.write.data = memcpy(data, command.write.data, command.write.size_bytes);
        }
        damage(self, &command);
    }

    uint64_t answer = 0;
    if (rtu_device_execute(self->device, &command, &answer) != RTU_OK)
        cr_assert_fail("seed %llu: out of host memory", (unsigned long long)self->options.seed);
    free(data);
    return answer;
}
