/* Update: new leaves and boxes in a tree that keeps its shape. */
#include "bvh/update.h"

#include <assert.h>

#include "bvh/box_list.h"
#include "bvh/operations.h"
#include "bvh/plan.h"
#include "bvh/stream.h"
#include "bvh/survey.h"

static void describe_geometries(rtu_runner *runner, const rtu_input *input)
{
    rtu_job *job = runner->job;
    const rtu_descriptor *source = job->source.descriptor;
    bool has_hashes = source->info.flags & RTU_BUILD_ALLOW_UPDATE;

    job->descriptor = (rtu_descriptor){
        .type = source->type, .is_compacted = source->is_compacted, .info = source->info};
    rtu_input_describe(runner, input, has_hashes);
    for (uint32_t i = 0; has_hashes && i < job->descriptor.geometry_count; i++) {
        if (job->descriptor.geometries[i].index_hash != source->geometries[i].index_hash) {
            rtu_note_finding(&runner->workers->findings[RTU_FOUND_INDICES_CHANGED],
                             (rtu_finding){.count = 1, .geometry = i});
        }
    }
}

/* The instances without a leaf stay the same ones, so the size of a blob stays too. */
static void describe_instances(rtu_runner *runner)
{
    rtu_job *job = runner->job;
    runner->out_of_memory |= !rtu_descriptor_copy(&job->descriptor, job->source.descriptor);

    for (uint32_t i = 0; i < job->descriptor.inactive_instance_count; i++) {
        rtu_inactive_instance *inactive = &job->descriptor.inactive_instances[i];
        inactive->desc = rtu_given_instance(job, (uint32_t)inactive->index);
    }
}

static void open_update(rtu_runner *runner, rtu_update *update)
{
    const rtu_job *job = runner->job;
    update->input = rtu_input_of(runner);
    update->source = rtu_structure_open(job->source.bytes);
    update->in_place = job->source.bytes.bytes == job->dest.bytes;
    update->dest =
        update->in_place ? update->source : rtu_copy_structure(runner, job->source.bytes, false);

    const rtu_header *header = update->dest.header;
    uint64_t recorded_bytes = update->input.kind == RTU_INSTANCES
                                  ? 4 * (uint64_t)header->geometries_offset_by_4
                                  : rtu_boxes_end(header);
    update->records =
        rtu_working_array(runner, recorded_bytes / RTU_NODE_UNIT_BYTES, sizeof *update->records);
    update->queue = rtu_working_array(runner, header->leaf_count, sizeof *update->queue);

    /* A box that holds only leaves holds at least two, unless it is the root. */
    update->queue_physical = job->scratch_physical + RTU_SCRATCH_COUNTER_BYTES;
    update->counters_physical =
        update->queue_physical + rtu_div_up(header->primitives, 2) * sizeof(uint32_t);
}

void rtu_run_update(rtu_runner *runner)
{
    rtu_job *job = runner->job;
    rtu_update update = {0};
    open_update(runner, &update);
    if (runner->out_of_memory)
        return;

    rtu_header *header = update.dest.header;
    assert(update.input.primitives == header->primitives && job->count == header->desc_count);
    if (update.input.kind == RTU_INSTANCES)
        describe_instances(runner);
    else
        describe_geometries(runner, &update.input);

    if (header->primitives == 0) {
        rtu_record_small_kernel(runner, RTU_PHASE_INIT, &rtu_path_write_header, RTU_STORE,
                                update.dest.nodes_physical, RTU_HEADER_BYTES);
    }
    RTU_VEC_PICK(runner->use_avx2, rtu_update_encode)(runner, &update);
    if (header->active_primitives > 0 && !runner->out_of_memory) {
        job->descriptor.info.sah =
            RTU_VEC_PICK(runner->use_avx2, rtu_update_refit)(runner, &update);
        RTU_VEC_PICK(runner->use_avx2, rtu_update_meter_climb)(runner, &update);
    }

    header->type_and_flags &= ~((uint32_t)RTU_BUILD_ALLOW_UPDATE << 8);
    header->type_and_flags |= (job->flags & RTU_BUILD_ALLOW_UPDATE) << 8;
    rtu_survey(runner, &update.dest, &job->descriptor.info);
}
