/* GPU work that knows nothing of structures: plain copies, and shaders, which change no bytes. */
#include "command/batch.h"
#include "command/outputs.h"

#define MAX_SHADER_TIME_US 1e9
#define MAX_SHADER_DRAM_BYTES ((uint64_t)1 << 50)

static bool claim_plain(rtu_checker *checker, rtu_use use, rtu_part part, rtu_address address,
                        uint64_t size_bytes, rtu_region *region)
{
    rtu_claim claim = {.use = use,
                       .part = part,
                       .address = address,
                       .size_bytes = size_bytes,
                       .size_rule = RTU_RULE_RANGE_MAPPED};
    return rtu_claim_range(checker, &claim, region);
}

void rtu_execute_copy_buffer(rtu_device *device, const rtu_listed *listed)
{
    const rtu_copy_buffer_command *command = &listed->command->copy_buffer;
    rtu_pending *operation = rtu_pending_begin(device, listed, RTU_OP_COPY_BUFFER, command->dest);
    if (!operation)
        return;

    rtu_checker *checker = &device->checker;
    uint64_t size_bytes = command->size_bytes;
    rtu_region source;
    rtu_region dest;
    rtu_check_list_type(checker, false, true);
    bool can_run = claim_plain(checker, RTU_USE_PLAIN_SOURCE, RTU_PART("the source"),
                               command->source, size_bytes, &source);
    can_run &= claim_plain(checker, RTU_USE_PLAIN_DEST, RTU_PART("the destination"), command->dest,
                           size_bytes, &dest);
    can_run = can_run && rtu_check_overlaps(checker);

    operation->job.source.bytes = rtu_region_span(source);
    operation->job.dest = rtu_region_span(dest);
    operation->footprint_bytes = size_bytes;
    operation->has_job = size_bytes > 0;
    rtu_pending_end(device, operation, can_run);
    if (!can_run)
        rtu_mark_lost(checker, command->dest, size_bytes);
    else if (size_bytes > 0)
        rtu_table_follow_copy(dest, source);
}

/* A shader runs without the buffers that it cannot have. */
static void claim_whole_buffers(rtu_checker *checker, rtu_use use, const char *what,
                                const rtu_address *addresses, uint32_t count)
{
    rtu_check_array(checker, "buffers", addresses, count);
    for (uint32_t i = 0; addresses && i < count; i++) {
        rtu_part part = RTU_PART(what);
        const rtu_buffer *buffer =
            rtu_check_mapped(checker, RTU_RULE_RANGE_MAPPED, part, addresses[i]);
        rtu_region region;
        if (buffer)
            claim_plain(checker, use, part, buffer->address, buffer->size_bytes, &region);
    }
}

static bool check_cost(rtu_checker *checker, const rtu_shader_command *command)
{
    return (command->time_us >= 0 && command->time_us <= MAX_SHADER_TIME_US &&
            command->dram_bytes <= MAX_SHADER_DRAM_BYTES) ||
           RTU_REPORT(checker, RTU_RULE_MODEL_LIMIT,
                      "its time must be 0 to %.0f microseconds, and its traffic at most %" PRIu64
                      " bytes",
                      MAX_SHADER_TIME_US, MAX_SHADER_DRAM_BYTES);
}

void rtu_execute_shader(rtu_device *device, const rtu_listed *listed)
{
    const rtu_shader_command *command = &listed->command->shader;
    rtu_address dest = command->writes && command->write_count > 0 ? command->writes[0] : 0;
    rtu_pending *operation = rtu_pending_begin(device, listed, RTU_OP_SHADER, dest);
    if (!operation)
        return;

    rtu_checker *checker = &device->checker;
    rtu_check_list_type(checker, true, false);
    claim_whole_buffers(checker, RTU_USE_SHADER_WRITE, "an output", command->writes,
                        command->write_count);
    claim_whole_buffers(checker, RTU_USE_SHADER_READ, "an input", command->reads,
                        command->read_count);

    operation->has_job = false;
    operation->shader_time_us = command->time_us;
    operation->shader_dram_bytes = command->dram_bytes;
    rtu_pending_end(device, operation, check_cost(checker, command));
}
