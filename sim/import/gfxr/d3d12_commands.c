/* The commands of a D3D12 command list. */
#include "import/gfxr/calls.h"
#include "rtusim/barrier.h"

enum {
    POSTBUILD_DESC_BYTES = 12,
    IMMEDIATE_BYTES = 12,
    TEXTURE_BARRIER_TAIL_BYTES = 44,
    STATE_STREAM_OUT = 0x100
};

static void record(gfxr_capture *capture, gfxr_work work)
{
    rtu_gfxr_record(capture, capture->self, work);
}

static gfxr_place read_address(gfxr_params *params)
{
    return rtu_gfxr_at(rtu_gfxr_u64(params));
}

static gfxr_place read_resource(gfxr_params *params)
{
    return (gfxr_place){.object = rtu_gfxr_u64(params)};
}

static void reset(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_reset_list(capture, capture->self);
}

static void build(gfxr_capture *capture, gfxr_params *params)
{
    if (!rtu_gfxr_items(params, 1))
        return;
    gfxr_work work = {.kind = GFXR_WORK_BUILD, .dest = read_address(params)};
    rtu_gfxr_d3d12_read_inputs(capture, params, &work);
    if (work.kind == GFXR_WORK_BUILD) {
        work.source = read_address(params);
        work.build.scratch = rtu_gfxr_u64(params);
        rtu_gfxr_skip(params, "4");
        gfxr_params descs = rtu_gfxr_array(params, POSTBUILD_DESC_BYTES);
        while (rtu_gfxr_has_more(&descs) &&
               work.build.postbuild_count < RTU_COUNT_OF(work.build.postbuilds)) {
            rtu_postbuild_desc *desc = &work.build.postbuilds[work.build.postbuild_count++];
            desc->dest = rtu_gfxr_u64(&descs);
            desc->type = rtu_gfxr_u32(&descs);
        }
    }
    record(capture, work);
}

static void emit(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_params desc = rtu_gfxr_array(params, POSTBUILD_DESC_BYTES);
    gfxr_work work = {.kind = GFXR_WORK_EMIT, .dest = read_address(&desc)};
    work.postbuild_type = rtu_gfxr_u32(&desc);
    rtu_gfxr_skip(params, "4");
    rtu_gfxr_read_sources(capture, params, &work);
    record(capture, work);
}

static void copy_structure(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_work work = {.kind = GFXR_WORK_COPY, .dest = read_address(params)};
    work.source = read_address(params);
    work.copy_mode = rtu_gfxr_u32(params);
    record(capture, work);
}

static void copy_region(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_work work = {.kind = GFXR_WORK_COPY_BUFFER, .dest = rtu_gfxr_read_place(params)};
    work.source = rtu_gfxr_read_place(params);
    work.copy_bytes = rtu_gfxr_u64(params);
    record(capture, work);
}

static void copy_resource(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_work work = {
        .kind = GFXR_WORK_COPY_BUFFER, .dest = read_resource(params), .copy_bytes = UINT64_MAX};
    work.source = read_resource(params);
    record(capture, work);
}

static void write_immediate(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    for (gfxr_params items = rtu_gfxr_array(params, IMMEDIATE_BYTES); rtu_gfxr_has_more(&items);) {
        gfxr_work work = {.kind = GFXR_WORK_WRITE, .dest = read_address(&items)};
        work.write.bytes =
            (gfxr_bytes){.origin = GFXR_FROM_PATTERN, .pattern = rtu_gfxr_u32(&items)};
        work.write.size_bytes = sizeof(uint32_t);
        record(capture, work);
    }
}

static void read_barrier(gfxr_capture *capture, gfxr_params *params)
{
    uint32_t type = rtu_gfxr_u32(params);
    uint32_t split = rtu_gfxr_u32(params);
    gfxr_work work = {.kind = GFXR_WORK_BARRIER, .dest = read_resource(params)};
    rtu_command *command = &work.barrier.command;
    if (type == RTU_BARRIER_TRANSITION) {
        rtu_gfxr_skip(params, "4");
        command->type = RTU_CMD_BARRIER_TRANSITION;
        command->transition.before = rtu_gfxr_u32(params);
        command->transition.after = rtu_gfxr_u32(params);
        command->transition.split = split;
        work.barrier.ends_shader_writes =
            command->transition.before & (RTU_STATE_UNORDERED_ACCESS | STATE_STREAM_OUT);
    } else if (type == RTU_BARRIER_ALIASING) {
        command->type = RTU_CMD_BARRIER_ALIASING;
        work.source = work.dest;
        work.dest = read_resource(params);
    } else if (type == RTU_BARRIER_UAV) {
        command->type = RTU_CMD_BARRIER_UAV;
        work.barrier.ends_shader_writes = true;
    } else {
        rtu_gfxr_give_up(params);
    }
    record(capture, work);
}

static void resource_barrier(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    for (uint32_t count = rtu_gfxr_items(params, 16); count > 0; count--)
        read_barrier(capture, params);
}

static void read_enhanced(gfxr_capture *capture, gfxr_params *params, uint32_t type)
{
    gfxr_work work = {.kind = GFXR_WORK_BARRIER, .barrier.command.type = RTU_CMD_BARRIER_ENHANCED};
    rtu_enhanced_command *barrier = &work.barrier.command.enhanced;
    barrier->sync_before = rtu_gfxr_u32(params);
    barrier->sync_after = rtu_gfxr_u32(params);
    barrier->access_before = rtu_gfxr_u32(params);
    barrier->access_after = rtu_gfxr_u32(params);
    if (type == RTU_BARRIER_GROUP_TEXTURE) {
        work.kind = GFXR_WORK_TEXTURE_BARRIER;
        rtu_gfxr_bytes(params, TEXTURE_BARRIER_TAIL_BYTES);
    } else if (type == RTU_BARRIER_GROUP_BUFFER) {
        work.dest = read_resource(params);
        rtu_gfxr_skip(params, "16");
    } else if (type != RTU_BARRIER_GROUP_GLOBAL) {
        rtu_gfxr_give_up(params);
    }

    /* Builds write their scratch with unordered access too, so the sync scope has to tell. */
    uint32_t no_shaders = RTU_SYNC_BUILD_STRUCTURE | RTU_SYNC_COPY_STRUCTURE |
                          RTU_SYNC_EMIT_POSTBUILD | RTU_SYNC_COPY;
    bool is_for_builds = barrier->sync_after & (RTU_SYNC_BUILD_STRUCTURE | RTU_SYNC_ALL);
    work.barrier.ends_shader_writes = barrier->access_before & RTU_ACCESS_UNORDERED_ACCESS &&
                                      barrier->sync_before & ~no_shaders &&
                                      (type == RTU_BARRIER_GROUP_BUFFER || is_for_builds);
    record(capture, work);
}

static void enhanced_barrier(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    for (uint32_t groups = rtu_gfxr_items(params, 12); groups > 0; groups--) {
        uint32_t type = rtu_gfxr_u32(params);
        rtu_gfxr_skip(params, "4");
        for (uint32_t count = rtu_gfxr_items(params, 16); count > 0; count--)
            read_enhanced(capture, params, type);
    }
}

static void dispatch_rays(gfxr_capture *capture, gfxr_params *params)
{
    if (!rtu_gfxr_items(params, 1))
        return;
    rtu_gfxr_skip(params, "88");
    record(capture, rtu_gfxr_read_rays(params));
}

static void execute_indirect(gfxr_capture *capture, gfxr_params *params)
{
    const gfxr_object *object = rtu_gfxr_find(capture, rtu_gfxr_u64(params), GFXR_SIGNATURE);
    gfxr_work work = {.kind = GFXR_WORK_DRAW};
    if (object && object->signature.dispatches_rays) {
        work.kind = GFXR_WORK_INDIRECT_RAYS;
        work.indirect.stride_bytes = object->signature.stride_bytes;
        work.indirect.most = rtu_gfxr_u32(params);
        work.source = rtu_gfxr_read_place(params);
        work.source.offset += object->signature.rays_offset;
        work.indirect.count = rtu_gfxr_read_place(params);
    }
    record(capture, work);
}

static void dispatch(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    record(capture, (gfxr_work){.kind = GFXR_WORK_COMPUTE});
}

static void draw(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    record(capture, (gfxr_work){.kind = GFXR_WORK_DRAW});
}

static void bind_input(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    record(capture, (gfxr_work){.kind = GFXR_WORK_BIND_INPUT, .source = read_address(params)});
}

static void bind_output(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    record(capture, (gfxr_work){.kind = GFXR_WORK_BIND_OUTPUT, .dest = read_address(params)});
}

static void execute_bundle(gfxr_capture *capture, gfxr_params *params)
{
    record(capture, (gfxr_work){.kind = GFXR_WORK_NESTED, .nested_list = rtu_gfxr_u64(params)});
}

const gfxr_call rtu_gfxr_d3d12_command_calls[] = {
    {GFXR_D3D12 | 0x1022, "a list's Reset", reset, ""},
    {GFXR_D3D12 | 0x10cd, "BuildRaytracingAccelerationStructure", build, ""},
    {GFXR_D3D12 | 0x10ce, "EmitRaytracingAccelerationStructurePostbuildInfo", emit, ""},
    {GFXR_D3D12 | 0x10cf, "CopyRaytracingAccelerationStructure", copy_structure, ""},
    {GFXR_D3D12 | 0x1027, "CopyBufferRegion", copy_region, ""},
    {GFXR_D3D12 | 0x1029, "CopyResource", copy_resource, ""},
    {GFXR_D3D12 | 0x105a, "WriteBufferImmediate", write_immediate, ""},
    {GFXR_D3D12 | 0x1032, "ResourceBarrier", resource_barrier, ""},
    {GFXR_D3D12 | 0x113d, "Barrier", enhanced_barrier, ""},
    {GFXR_D3D12 | 0x10d1, "DispatchRays", dispatch_rays, ""},
    {GFXR_D3D12 | 0x1053, "ExecuteIndirect", execute_indirect, ""},
    {GFXR_D3D12 | 0x1026, "Dispatch", dispatch, ""},
    {GFXR_D3D12 | 0x1024, "DrawInstanced", draw, ""},
    {GFXR_D3D12 | 0x1025, "DrawIndexedInstanced", draw, ""},
    {GFXR_D3D12 | 0x103f, "SetComputeRootShaderResourceView", bind_input, ""},
    {GFXR_D3D12 | 0x1041, "SetComputeRootUnorderedAccessView", bind_output, ""},
    {GFXR_D3D12 | 0x1033, "ExecuteBundle", execute_bundle, ""},
    {0},
};
