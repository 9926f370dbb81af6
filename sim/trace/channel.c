/* The one way from a reader to the device. */
#include "trace/channel.h"

#include <stdarg.h>
#include <stdio.h>

#include "trace/mistake.h"

static bool execute(rtu_channel *channel, rtu_command *command, uint64_t *answer)
{
    const rtu_source_options *options = &channel->options;
    command->line = channel->line;
    if (command->type == RTU_CMD_PROFILE && options->overrides_sizes)
        command->profile.sizes = options->sizes;

    channel->command_count++;
    if (rtu_device_execute(channel->device, command, answer) != RTU_OK)
        return rtu_fail_no_memory(channel->error);
    return !options->on_command ||
           options->on_command(options->context, command, *answer, channel->error);
}

bool rtu_channel_send(rtu_channel *channel, const rtu_command *command, uint64_t *answer)
{
    uint64_t unwanted_answer = 0;

    /* --sizes applies to an input that states no profile too. */
    if (channel->command_count == 0 && channel->options.overrides_sizes &&
        command->type != RTU_CMD_PROFILE &&
        !execute(channel, &(rtu_command){.type = RTU_CMD_PROFILE}, &unwanted_answer))
        return false;

    rtu_command copy = *command;
    return execute(channel, &copy, answer ? answer : &unwanted_answer);
}

bool rtu_channel_write(rtu_channel *channel, rtu_address address, const void *data,
                       uint64_t size_bytes)
{
    rtu_command command = {.type = RTU_CMD_WRITE, .write = {address, data, size_bytes}};
    return rtu_channel_send(channel, &command, NULL);
}

bool rtu_channel_progress(rtu_channel *channel, double share)
{
    const rtu_source_options *options = &channel->options;
    return !options->on_progress || options->on_progress(options->context, share < 1 ? share : 1) ||
           rtu_fail(channel->error, "the replay was stopped");
}

void rtu_channel_note(const rtu_channel *channel, const char *format, ...)
{
    rtu_error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    if (channel->options.on_note)
        channel->options.on_note(channel->options.context, channel->line, note.text);
}
