/* Vulkan's pipeline barriers, as enhanced barriers. One on part of a buffer covers all of it. */
#include "import/gfxr/calls.h"

#define STAGE_TOP 0x1U
#define STAGE_BOTTOM 0x2000U
#define STAGE_ALL 0x10000U
#define STAGE_TRANSFER 0x1000U
#define STAGE_BUILD 0x2000000U
#define STAGE_STRUCTURE_COPY 0x10000000U
#define STAGES_OF_COPIES 0x900000000U /* Copy and clear. */
/* Those of the graphics, compute and raytracing pipelines, and transform feedback. */
#define STAGES_OF_SHADERS 0x4001388cf8U

#define ACCESS_SHADER_READ 0x300000020U /* With its sampled and storage forms. */
#define ACCESS_SHADER_WRITE 0x402000040U
#define ACCESS_TRANSFER_READ 0x800U
#define ACCESS_TRANSFER_WRITE 0x1000U
#define ACCESS_ANY_READ 0x8000U
#define ACCESS_ANY_WRITE 0x10000U
#define ACCESS_STRUCTURE_READ 0x200000U
#define ACCESS_STRUCTURE_WRITE 0x400000U

#define SYNC_STRUCTURE_WORK (RTU_SYNC_BUILD_STRUCTURE | RTU_SYNC_COPY_STRUCTURE)

typedef struct {
    uint64_t stages;
    uint64_t accesses;
} scope;

/* The end of the pipeline that is furthest from the barrier stands for all stages. */
static uint32_t sync_of(uint64_t stages, uint64_t far_end)
{
    static const struct {
        uint64_t stages;
        uint32_t sync;
    } rows[] = {{STAGES_OF_SHADERS, RTU_SYNC_ALL_SHADING},
                {STAGE_TRANSFER | STAGES_OF_COPIES, RTU_SYNC_COPY},
                {STAGE_BUILD, RTU_SYNC_BUILD_STRUCTURE},
                {STAGE_BUILD | STAGE_STRUCTURE_COPY | STAGE_TRANSFER,
                 RTU_SYNC_COPY_STRUCTURE | RTU_SYNC_EMIT_POSTBUILD}};

    uint32_t sync = stages & (STAGE_ALL | far_end) ? RTU_SYNC_ALL : RTU_SYNC_NONE;
    for (size_t i = 0; i < RTU_COUNT_OF(rows); i++)
        sync |= stages & rows[i].stages ? rows[i].sync : 0;
    return sync;
}

/* An access counts only with a stage that makes it. Vulkan reads and writes blobs as transfers. */
static uint32_t access_of(scope side)
{
    static const struct {
        uint64_t accesses;
        uint32_t sync;
        uint32_t access;
    } rows[] = {
        {ACCESS_SHADER_READ | ACCESS_ANY_READ, RTU_SYNC_ALL_SHADING | RTU_SYNC_BUILD_STRUCTURE,
         RTU_ACCESS_SHADER_RESOURCE},
        {ACCESS_SHADER_WRITE | ACCESS_ANY_WRITE, RTU_SYNC_ALL_SHADING, RTU_ACCESS_UNORDERED_ACCESS},
        {ACCESS_TRANSFER_READ | ACCESS_ANY_READ, RTU_SYNC_COPY, RTU_ACCESS_COPY_SOURCE},
        {ACCESS_TRANSFER_WRITE | ACCESS_ANY_WRITE, RTU_SYNC_COPY, RTU_ACCESS_COPY_DEST},
        {ACCESS_TRANSFER_READ | ACCESS_ANY_READ, SYNC_STRUCTURE_WORK, RTU_ACCESS_SHADER_RESOURCE},
        {ACCESS_TRANSFER_WRITE | ACCESS_ANY_WRITE, SYNC_STRUCTURE_WORK,
         RTU_ACCESS_UNORDERED_ACCESS},
        {ACCESS_STRUCTURE_READ | ACCESS_ANY_READ, SYNC_STRUCTURE_WORK | RTU_SYNC_ALL_SHADING,
         RTU_ACCESS_STRUCTURE_READ},
        {ACCESS_STRUCTURE_WRITE | ACCESS_ANY_WRITE, SYNC_STRUCTURE_WORK,
         RTU_ACCESS_STRUCTURE_WRITE}};

    uint32_t sync = sync_of(side.stages, 0);
    uint32_t access = 0;
    for (size_t i = 0; i < RTU_COUNT_OF(rows); i++) {
        if (side.accesses & rows[i].accesses && sync & (rows[i].sync | RTU_SYNC_ALL))
            access |= rows[i].access;
    }
    return access ? access : RTU_ACCESS_NO_ACCESS;
}

/* A catch-all barrier says nothing of shaders, so it must name their access or their stage. */
static bool ends_shader_writes(scope before)
{
    return before.accesses & ACCESS_SHADER_WRITE ||
           (before.accesses & ACCESS_ANY_WRITE && before.stages & STAGES_OF_SHADERS);
}

static void record_barrier(gfxr_capture *capture, uint64_t list, uint64_t buffer, scope before,
                           scope after)
{
    rtu_enhanced_command barrier = {.sync_before = sync_of(before.stages, STAGE_BOTTOM),
                                    .sync_after = sync_of(after.stages, STAGE_TOP),
                                    .access_before = access_of(before),
                                    .access_after = access_of(after)};
    bool is_for_builds = after.stages & (STAGE_BUILD | STAGE_ALL);
    rtu_gfxr_record(
        capture, list,
        (gfxr_work){.kind = GFXR_WORK_BARRIER,
                    .dest.object = buffer,
                    .barrier = {{.type = RTU_CMD_BARRIER_ENHANCED, .enhanced = barrier},
                                ends_shader_writes(before) && (buffer != 0 || is_for_builds)}});
}

/* The second form has stages in each barrier, and 64 bits in each mask. */
static void read_scope(gfxr_params *params, scope *side, bool is_second_form)
{
    if (is_second_form)
        side->stages = rtu_gfxr_u64(params);
    side->accesses = is_second_form ? rtu_gfxr_u64(params) : rtu_gfxr_u32(params);
}

static void read_barriers(gfxr_capture *capture, gfxr_params *params, uint64_t list, scope before,
                          scope after, bool is_second_form)
{
    enum {
        ON_ALL,
        ON_BUFFERS,
        ON_IMAGES,
        KIND_COUNT
    };
    for (int kind = ON_ALL; kind < KIND_COUNT; kind++) {
        rtu_gfxr_skip(params, "4");
        uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES);
        for (uint32_t i = 0; i < count && (kind != ON_IMAGES || is_second_form); i++) {
            rtu_gfxr_vulkan_read_head(params);
            read_scope(params, &before, is_second_form);
            read_scope(params, &after, is_second_form);
            uint64_t buffer = 0;
            if (kind == ON_BUFFERS) {
                rtu_gfxr_skip(params, "8");
                buffer = rtu_gfxr_u64(params);
                rtu_gfxr_skip(params, "16");
            } else if (kind == ON_IMAGES) {
                rtu_gfxr_skip(params, "44");
            }

            /* Whatever memory it names, it orders all work in its stages. */
            if (kind != ON_ALL && is_second_form)
                record_barrier(capture, list, 0, (scope){before.stages, 0},
                               (scope){after.stages, 0});
            if (kind != ON_IMAGES)
                record_barrier(capture, list, buffer, before, after);
        }
    }
}

static void pipeline_barrier(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, capture->call->skipped);
    scope before = {.stages = rtu_gfxr_u32(params)};
    scope after = {.stages = rtu_gfxr_u32(params)};
    if (!capture->call->skipped[0])
        rtu_gfxr_skip(params, "4"); /* Dependency flags, which a wait for events lacks. */
    record_barrier(capture, list, 0, before, after);
    read_barriers(capture, params, list, before, after, false);
}

static void pipeline_barrier_2(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, capture->call->skipped);
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--) {
        rtu_gfxr_vulkan_read_head(params);
        rtu_gfxr_skip(params, "4");
        read_barriers(capture, params, list, (scope){0}, (scope){0}, true);
    }
}

/* A wait for events counts as a barrier at the wait. */
#define EVENTS "4 *8"

const gfxr_call rtu_gfxr_vulkan_barrier_calls[] = {
    {GFXR_VULKAN | 0x107e, "vkCmdPipelineBarrier", pipeline_barrier, ""},
    {GFXR_VULKAN | 0x107d, "vkCmdWaitEvents", pipeline_barrier, EVENTS},
    {GFXR_VULKAN | 0x1255, "vkCmdPipelineBarrier2", pipeline_barrier_2, ""},
    {GFXR_VULKAN | 0x122e, "vkCmdPipelineBarrier2KHR", pipeline_barrier_2, ""},
    {GFXR_VULKAN | 0x1254, "vkCmdWaitEvents2", pipeline_barrier_2, EVENTS},
    {GFXR_VULKAN | 0x122d, "vkCmdWaitEvents2KHR", pipeline_barrier_2, EVENTS},
    {0},
};
