/* The host's reads and writes of buffers' bytes. */
#include <string.h>

#include "bvh/exchange.h"
#include "command/host.h"
#include "command/queues.h"
#include "memory/journal.h"
#include "rules/claims.h"

static bool find_bytes(rtu_checker *checker, rtu_address address, uint64_t size_bytes, bool writes,
                       rtu_region *region)
{
    rtu_part part = RTU_PART("the data");
    const rtu_buffer *buffer = rtu_check_mapped(checker, RTU_RULE_RANGE_MAPPED, part, address);
    if (!buffer || !buffer->backing || !rtu_check_not_opaque(checker, part, buffer))
        return false;
    if (!rtu_check_room(checker, RTU_RULE_RANGE_MAPPED, part, buffer, address, size_bytes)) {
        if (writes)
            rtu_mark_lost(checker, address, size_bytes);
        return false;
    }

    *region = rtu_buffer_region(buffer, address, size_bytes);
    rtu_bring_up_to_date(checker, *region, writes);
    return true;
}

void rtu_host_write_bytes(rtu_device *device, const rtu_write_command *command)
{
    rtu_checker *checker = &device->checker;
    rtu_host_write write = {
        .data = command->data, .sequence = checker->sequence, .line = checker->subject.line};
    if (command->size_bytes > 0 &&
        find_bytes(checker, command->address, command->size_bytes, true, &write.region) &&
        rtu_backing_touch(write.region.backing))
        rtu_journal_write(&write, rtu_queues_oldest_held(device));
}

static bool copy_out(rtu_checker *checker, rtu_address address, void *data, uint64_t size_bytes)
{
    if (size_bytes == 0)
        return true;

    rtu_region region;
    bool is_known =
        find_bytes(checker, address, size_bytes, false, &region) && !rtu_table_is_lost(region);
    if (is_known)
        rtu_table_read(region, data);
    else
        memset(data, 0, size_bytes);
    return is_known;
}

bool rtu_host_read_bytes(rtu_device *device, const rtu_read_command *command)
{
    rtu_queues_host_wait(device, command->fence, command->fence_value);
    bool is_known =
        copy_out(&device->checker, command->address, command->data, command->size_bytes);
    device->has_failed_read |= !is_known;
    return is_known;
}

uint32_t rtu_host_identify(rtu_device *device, rtu_address address)
{
    rtu_driver_identifier identifier;
    copy_out(&device->checker, address, &identifier, sizeof identifier);
    return rtu_identifier_check(&device->config, &identifier);
}

bool rtu_device_peek(rtu_device *device, rtu_address address, void *data, uint64_t size_bytes)
{
    rtu_checker *checker = &device->checker;
    rtu_checker_begin(checker, (rtu_subject){"peek", NULL, 0}, ++device->sequence);
    const rtu_buffer *buffer = rtu_find_usable(checker, address);
    if (!buffer || size_bytes > rtu_buffer_room(buffer, address))
        return false;

    rtu_region region = rtu_buffer_region(buffer, address, size_bytes);
    rtu_settle(checker);
    rtu_bring_up_to_date(checker, region, false);
    if (size_bytes > 0)
        rtu_table_read(region, data);
    return !checker->memory.host_exhausted;
}
