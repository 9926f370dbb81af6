/*
 * A build, as AMD's PC driver lays it out: init, encode, Morton keys, sort, a binary tree by LBVH
 * or PLOC, triangle pairing, and the collapse to four wide.
 *
 * Not modelled: rebraiding, triangle splitting, and the driver's one-kernel mode.
 */
#include "bvh/build.h"

#include "bvh/operations.h"
#include "bvh/survey.h"

enum {
    HARDWARE_LEVEL = 0x0101, /* RDNA 2's raytracing IP, 1.1. */
    GEOMETRY_FLAGS_SHIFT = 29
};

#define RUN_PASS(build, pass)                                                                      \
    do {                                                                                           \
        if (!(build)->runner->out_of_memory)                                                       \
            RTU_VEC_PICK((build)->runner->use_avx2, pass)(build);                                  \
    } while (0)

static rtu_scratch_layout place_scratch(rtu_scratch_layout layout, uint64_t physical)
{
    layout.nodes += physical;
    layout.arrival_flags += physical;
    layout.sorted_indices += physical;
    layout.pair_roots += physical;
    layout.work_area += physical;
    return layout;
}

/* Of the whole structure; every box node repeats them, which is true of any subtree. */
static uint32_t box_flags_of(const rtu_input *input)
{
    if (input->kind == RTU_INSTANCES)
        return 0;

    uint32_t flags = RTU_BOX_ALL_OPAQUE | RTU_BOX_ALL_NON_OPAQUE;
    for (uint32_t i = 0; i < input->geometry_count; i++) {
        bool is_opaque = input->job->geometries[i].desc.flags & RTU_GEOMETRY_OPAQUE;
        flags &= is_opaque ? RTU_BOX_ALL_OPAQUE : RTU_BOX_ALL_NON_OPAQUE;
    }
    return flags | (input->kind == RTU_AABBS ? RTU_BOX_ALL_PROCEDURAL : RTU_BOX_ALL_TRIANGLES);
}

static void write_geometry_nodes(const rtu_build *build)
{
    const uint32_t *starts = build->input.geometry_starts;
    for (uint32_t i = 0; i < build->input.geometry_count; i++) {
        uint32_t flags = build->input.job->geometries[i].desc.flags;
        build->view.geometries[i] = (rtu_geometry_node){
            .count_and_flags = (starts[i + 1] - starts[i]) | flags << GEOMETRY_FLAGS_SHIFT,
            .first_primitive = starts[i],
            .leaf_pointers_offset = starts[i] * (uint32_t)sizeof(uint32_t),
        };
    }
}

static void write_headers(rtu_build *build, uint32_t type)
{
    const rtu_job *job = build->runner->job;
    rtu_header header = {
        .type_and_flags = type | job->flags << 8,
        .primitives = build->input.primitives,
        .desc_count = job->count,
        .geometry_type = build->input.kind == RTU_AABBS ? RTU_GEOMETRY_AABBS : 0,
        .version = RTU_FORMAT_VERSION,
        .hardware_level = HARDWARE_LEVEL,
        .root_box = rtu_box_empty(),
        .box_flags = box_flags_of(&build->input),
    };
    build->view = rtu_structure_place(job->dest, job->dest_address, header,
                                      rtu_sections_as_built(type, header.primitives, job->count));

    rtu_record_small_kernel(build->runner, RTU_PHASE_INIT, &rtu_path_write_header, RTU_STORE,
                            build->view.nodes_physical, RTU_HEADER_BYTES);
}

static void allocate_tree(rtu_build *build)
{
    build->absent = build->active > 0 ? 2 * build->active - 1 : 0;
    build->root = build->absent;
    build->nodes = rtu_working_array(build->runner, build->absent + 1, sizeof *build->nodes);
    uint8_t *sizes = rtu_working_array(build->runner, build->absent + 1, sizeof *sizes);
    build->subtree_sizes = build->plan.pairs ? sizes : NULL;
    if (build->nodes)
        build->nodes[build->absent].box = rtu_widen(rtu_box_empty());
}

static void grow_tree(rtu_build *build)
{
    write_geometry_nodes(build);
    RUN_PASS(build, rtu_build_encode);
    RUN_PASS(build, rtu_build_morton);
    if (!build->runner->out_of_memory)
        rtu_build_sort(build);

    allocate_tree(build);
    if (build->active > 0 && build->plan.use_ploc)
        RUN_PASS(build, rtu_build_ploc);
    else if (build->active > 0)
        RUN_PASS(build, rtu_build_lbvh);
    if (build->active > 1 && build->plan.pairs)
        RUN_PASS(build, rtu_build_pair);
    RUN_PASS(build, rtu_build_collapse);

    build->view.header->active_primitives = build->active;
    build->view.header->root_box = build->bounds;
    rtu_record_small_kernel(build->runner, RTU_PHASE_FINISH, &rtu_path_write_header, RTU_STORE,
                            build->view.nodes_physical, RTU_HEADER_BYTES);
}

void rtu_run_build(rtu_runner *runner)
{
    rtu_job *job = runner->job;
    uint32_t type = job->kind == RTU_OP_BUILD_TLAS ? RTU_TOP_LEVEL : RTU_BOTTOM_LEVEL;
    rtu_build build = {.runner = runner, .input = rtu_input_of(runner)};
    if (runner->out_of_memory)
        return;

    build.plan =
        rtu_plan_build(runner->config, type, job->flags, build.input.kind == RTU_TRIANGLES);
    build.scratch =
        place_scratch(rtu_plan_scratch(runner->config, build.plan, build.input.primitives),
                      job->scratch_physical);

    write_headers(&build, type);
    if (build.input.primitives > 0)
        grow_tree(&build);
    if (runner->out_of_memory)
        return;

    rtu_header *header = build.view.header;
    header->compacted_size_by_4 = (uint32_t)(rtu_sections_compacted(header).total_bytes / 4);

    rtu_structure_info *info = &job->descriptor.info;
    job->descriptor.type = type;
    rtu_input_describe(runner, &build.input, job->flags & RTU_BUILD_ALLOW_UPDATE);
    rtu_survey(runner, &build.view, info);
    info->sah = rtu_sah_of(build.sah_cost, header->root_box);
    info->built_sah = info->sah;
    info->depth = build.depth;
}
