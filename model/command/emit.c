/* Emitting postbuild info on finished structures. */
#include "bvh/exchange.h"
#include "command/batch.h"
#include "command/outputs.h"

static const rtu_structure *claim_source(rtu_checker *checker, const rtu_emit_command *command,
                                         uint32_t index)
{
    rtu_structure_claim claim = {RTU_USE_EMIT_SOURCE, RTU_NUMBERED("source", index),
                                 command->sources[index], RTU_RULE_POSTBUILD_SOURCE_ALIGN,
                                 RTU_RULE_POSTBUILD_SOURCE_VALID};
    const rtu_structure *source = rtu_claim_structure(checker, &claim);
    if (source && command->desc.type == RTU_POSTBUILD_COMPACTED_SIZE &&
        !(source->descriptor.info.flags & RTU_BUILD_ALLOW_COMPACTION))
        RTU_REPORT_AS(checker, RTU_RULE_POSTBUILD_COMPACT_FLAG, rtu_vulkan_severity(checker),
                      "it asks for the compacted size of %s, written by %s without "
                      "allow_compaction",
                      rtu_where_text(checker, claim.part, claim.address),
                      rtu_cited_text(checker, source->origin));
    return source;
}

/* The descriptor of a source that is not there, whose record is marked as lost afterwards. */
static const rtu_descriptor missing;

/* One bad source among many does not stop the others' records. False if all are bad. */
static bool claim_sources(rtu_checker *checker, const rtu_emit_command *command,
                          rtu_job_source *sources)
{
    rtu_span any_bytes = {0};
    for (uint32_t i = 0; i < command->source_count; i++) {
        const rtu_structure *source = claim_source(checker, command, i);
        if (source) {
            sources[i] = (rtu_job_source){source->span, &source->descriptor};
            any_bytes = source->span;
        }
    }
    for (uint32_t i = 0; i < command->source_count; i++) {
        if (!sources[i].descriptor)
            sources[i] = (rtu_job_source){any_bytes, &missing};
    }
    return any_bytes.bytes || command->source_count == 0;
}

static bool prepare(rtu_device *device, const rtu_emit_command *command, rtu_pending *operation)
{
    rtu_checker *checker = &device->checker;
    uint32_t count = command->source_count;
    rtu_check_list_type(checker, false, false);
    if (!rtu_check_postbuild_type(checker, command->desc.type) ||
        !rtu_check_array(checker, "sources", command->sources, count))
        return false;
    rtu_job_source *sources = rtu_pending_sources(device, operation, count, sizeof *sources);
    if (!sources)
        return false;

    rtu_region dest;
    bool is_claimed = claim_sources(checker, command, sources);
    is_claimed &= rtu_claim_postbuild(checker, RTU_USE_EMIT_DEST, command->desc, count, &dest);

    rtu_job *job = &operation->job;
    job->count = count;
    job->emit_sources = sources;
    job->postbuild_count = 1;
    job->postbuilds[0] = (rtu_job_postbuild){command->desc.type, rtu_region_span(dest)};
    operation->has_job = count > 0;
    return is_claimed && rtu_check_overlaps(checker);
}

void rtu_execute_emit(rtu_device *device, const rtu_listed *listed)
{
    const rtu_emit_command *command = &listed->command->emit;
    rtu_pending *operation = rtu_pending_begin(device, listed, RTU_OP_EMIT, command->desc.dest);
    if (!operation)
        return;

    bool can_run = prepare(device, command, operation);
    const rtu_job_source *sources = operation->job.emit_sources;
    rtu_pending_end(device, operation, can_run);
    if (!can_run || device->checker.memory.host_exhausted) {
        rtu_lose_postbuild(&device->checker, command->desc, command->source_count);
        return;
    }

    rtu_postbuild_desc record = command->desc;
    for (uint32_t i = 0; i < command->source_count; i++) {
        if (sources[i].descriptor == &missing)
            rtu_lose_postbuild(&device->checker, record, 1);
        record.dest += rtu_postbuild_record_bytes(record.type);
    }
}
