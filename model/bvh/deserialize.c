/* Deserialize: streams the structure out of a checked blob, and patches its BLAS addresses. */
#include "bvh/blob.h"
#include "bvh/clone.h"
#include "bvh/leaf_lanes.h"
#include "bvh/operations.h"
#include "bvh/survey.h"

typedef struct {
    rtu_structure_view source;
    rtu_structure_view dest;
    rtu_span pointers;
} pointer_patch;

/* An instance that was null stays so, whatever the list says; one patched to null is not hit. */
static void patch_pointers(void *context, const rtu_chunk *chunk)
{
    const pointer_patch *patch = context;
    const rtu_address *pointers = (const rtu_address *)patch->pointers.bytes;
    for (uint64_t i = chunk->first; i < chunk->first + chunk->count; i++) {
        uint32_t leaf = patch->dest.leaf_pointers[i];
        if (leaf == RTU_NO_NODE)
            continue;
        rtu_instance_node *node = rtu_node_at(&patch->dest, leaf);
        node->blas_address = node->blas_address ? pointers[i] : 0;
        if (!node->blas_address)
            node->entry_pointer = RTU_NO_NODE;
    }
    if (!chunk->meter)
        return;

    rtu_leaf_lanes lanes;
    rtu_meter_run(chunk->meter, &rtu_path_move_blas_pointer);
    rtu_meter_stream(chunk->meter, RTU_LOAD, patch->pointers.physical, sizeof *pointers);
    rtu_load_leaf_pointers(&patch->source, chunk, &lanes);
    rtu_meter_gather(chunk->meter, RTU_STORE, rtu_blas_address_fields(&patch->dest),
                     rtu_lanes_at_leaves(&lanes));
}

void rtu_run_deserialize(rtu_runner *runner)
{
    rtu_job *job = runner->job;
    rtu_span blob = job->source.bytes;
    rtu_blob_contents contents = rtu_blob_open(blob);
    uint64_t pointer_count = ((const rtu_serialized_header *)blob.bytes)->pointer_count;

    pointer_patch patch = {.source = rtu_structure_open(contents.structure),
                           .pointers = rtu_span_from(blob, sizeof(rtu_serialized_header))};
    patch.dest = rtu_copy_structure(runner, contents.structure, true);
    rtu_run_kernel(runner, rtu_pointer_kernel_shape(runner, pointer_count), patch_pointers, &patch);

    rtu_descriptor *descriptor = &job->descriptor;
    runner->out_of_memory |= !rtu_descriptor_copy(descriptor, &contents.descriptor);
    descriptor->type = rtu_header_type(patch.dest.header);
    descriptor->is_compacted = patch.dest.header->is_compacted;
    descriptor->info.sah = contents.summary->sah;
    descriptor->info.built_sah = contents.summary->built_sah;
    descriptor->info.depth = contents.summary->depth;
    rtu_survey(runner, &patch.dest, &descriptor->info);
}
