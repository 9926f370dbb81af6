#include "import/gfxr/capture.h"

#include <stdarg.h>
#include <stdlib.h>

#include "trace/mistake.h"

bool rtu_gfxr_check(gfxr_capture *capture, bool succeeded)
{
    capture->has_failed |= !succeeded;
    return succeeded;
}

bool rtu_gfxr_allocated(gfxr_capture *capture, bool succeeded)
{
    if (!succeeded)
        rtu_fail_no_memory(capture->channel->error);
    return rtu_gfxr_check(capture, succeeded);
}

void *rtu_gfxr_allocate(gfxr_capture *capture, size_t count, size_t item_bytes)
{
    void *items = calloc(count ? count : 1, item_bytes);
    rtu_gfxr_allocated(capture, items != NULL);
    return items;
}

uint8_t *rtu_gfxr_stage(gfxr_capture *capture, size_t size_bytes)
{
    bool has_room = RTU_RESERVE(capture->staging, capture->staging_capacity, size_bytes + 1);
    return rtu_gfxr_allocated(capture, has_room) ? capture->staging : NULL;
}

void rtu_gfxr_send(gfxr_capture *capture, const rtu_command *command)
{
    if (!capture->has_failed)
        rtu_gfxr_check(capture, rtu_channel_send(capture->channel, command, NULL));
}

void rtu_gfxr_send_bare(gfxr_capture *capture, rtu_command_type type)
{
    rtu_gfxr_send(capture, &(rtu_command){.type = type});
}

void rtu_gfxr_send_write(gfxr_capture *capture, rtu_address address, const void *data,
                         uint64_t size_bytes)
{
    if (!capture->has_failed)
        rtu_gfxr_check(capture, rtu_channel_write(capture->channel, address, data, size_bytes));
}

void rtu_gfxr_send_gap(gfxr_capture *capture, uint32_t kind, rtu_address structure,
                       const char *format, ...)
{
    rtu_error gap;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gap.text, sizeof gap.text, format, arguments);
    va_end(arguments);
    rtu_gfxr_send(capture, &(rtu_command){.type = RTU_CMD_GAP, .gap = {kind, gap.text, structure}});
}
