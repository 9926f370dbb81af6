/* The commands of a Vulkan command buffer, but for barriers and work on structures. */
#include "import/gfxr/calls.h"

enum {
    REGION_BYTES = 24,
    BIND_POINT_RAY_TRACING = 1000165000
};

static void begin(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_reset_list(capture, rtu_gfxr_u64(params));
}

static void read_copies(gfxr_capture *capture, gfxr_params *params, uint64_t list, bool has_heads)
{
    gfxr_work work = {.kind = GFXR_WORK_COPY_BUFFER, .source.object = rtu_gfxr_u64(params)};
    work.dest.object = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, "4");
    for (uint32_t count = rtu_gfxr_items(params, REGION_BYTES); count > 0; count--) {
        if (has_heads)
            rtu_gfxr_vulkan_read_head(params);
        work.source.offset = rtu_gfxr_u64(params);
        work.dest.offset = rtu_gfxr_u64(params);
        work.copy_bytes = rtu_gfxr_u64(params);
        rtu_gfxr_record(capture, list, work);
    }
}

static void copy_buffer(gfxr_capture *capture, gfxr_params *params)
{
    read_copies(capture, params, rtu_gfxr_u64(params), false);
}

static void copy_buffer_2(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_vulkan_enter(params);
    read_copies(capture, params, list, true);
}

static void update_buffer(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    gfxr_work work = {.kind = GFXR_WORK_WRITE, .dest = rtu_gfxr_read_place(params)};
    rtu_gfxr_skip(params, "8");
    gfxr_params data = rtu_gfxr_array(params, 1);
    work.write.size_bytes = (uint64_t)(data.end - data.start);
    work.write.bytes = (gfxr_bytes){.origin = GFXR_FROM_FILE,
                                    .payload = capture->payload,
                                    .payload_offset = (uint64_t)(data.start - params->start)};
    rtu_gfxr_record(capture, list, work);
}

static void fill_buffer(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    gfxr_work work = {.kind = GFXR_WORK_WRITE, .dest = rtu_gfxr_read_place(params)};
    work.write.size_bytes = rtu_gfxr_u64(params);
    work.write.bytes = (gfxr_bytes){.origin = GFXR_FROM_PATTERN, .pattern = rtu_gfxr_u32(params)};
    rtu_gfxr_record(capture, list, work);
}

static void execute_commands(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    for (gfxr_params ids = rtu_gfxr_counted_u64s(params); rtu_gfxr_has_more(&ids);)
        rtu_gfxr_record(capture, list,
                        (gfxr_work){.kind = GFXR_WORK_NESTED, .nested_list = rtu_gfxr_u64(&ids)});
}

static void bind_descriptor_sets(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    if (rtu_gfxr_u32(params) != BIND_POINT_RAY_TRACING)
        return;
    rtu_gfxr_skip(params, "16");
    for (gfxr_params ids = rtu_gfxr_array(params, sizeof(uint64_t)); rtu_gfxr_has_more(&ids);)
        rtu_gfxr_record(
            capture, list,
            (gfxr_work){.kind = GFXR_WORK_BIND_INPUT, .source.object = rtu_gfxr_u64(&ids)});
}

static void trace_rays(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, capture->call->skipped);
    rtu_gfxr_record(capture, list, rtu_gfxr_read_rays(params));
}

static void trace_rays_indirect(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, capture->call->skipped);
    rtu_gfxr_record(capture, list,
                    (gfxr_work){.kind = GFXR_WORK_INDIRECT_RAYS,
                                .source = rtu_gfxr_at(rtu_gfxr_u64(params)),
                                .indirect.most = 1});
}

static void dispatch(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_record(capture, rtu_gfxr_u64(params), (gfxr_work){.kind = GFXR_WORK_COMPUTE});
}

static void draw(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_record(capture, rtu_gfxr_u64(params), (gfxr_work){.kind = GFXR_WORK_DRAW});
}

static void begin_label(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_record_marker(capture, list, rtu_gfxr_text(rtu_gfxr_array(params, 1), false).text);
}

static void end_label(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_record(capture, rtu_gfxr_u64(params), (gfxr_work){.kind = GFXR_WORK_END_MARKER});
}

#define SHADER_TABLES "*24 *24 *24 *24"

const gfxr_call rtu_gfxr_vulkan_command_calls[] = {
    {GFXR_VULKAN | 0x105a, "vkBeginCommandBuffer", begin, ""},
    {GFXR_VULKAN | 0x1070, "vkCmdCopyBuffer", copy_buffer, ""},
    {GFXR_VULKAN | 0x1258, "vkCmdCopyBuffer2", copy_buffer_2, ""},
    {GFXR_VULKAN | 0x121d, "vkCmdCopyBuffer2KHR", copy_buffer_2, ""},
    {GFXR_VULKAN | 0x1075, "vkCmdUpdateBuffer", update_buffer, ""},
    {GFXR_VULKAN | 0x1076, "vkCmdFillBuffer", fill_buffer, ""},
    {GFXR_VULKAN | 0x1088, "vkCmdExecuteCommands", execute_commands, ""},
    {GFXR_VULKAN | 0x1067, "vkCmdBindDescriptorSets", bind_descriptor_sets, ""},
    {GFXR_VULKAN | 0x119c, "vkCmdTraceRaysKHR", trace_rays, SHADER_TABLES},
    {GFXR_VULKAN | 0x1202, "vkCmdTraceRaysIndirectKHR", trace_rays_indirect, SHADER_TABLES},
    {GFXR_VULKAN | 0x106e, "vkCmdDispatch", dispatch, ""},
    {GFXR_VULKAN | 0x106f, "vkCmdDispatchIndirect", dispatch, ""},
    {GFXR_VULKAN | 0x108e, "vkCmdDispatchBase", dispatch, ""},
    {GFXR_VULKAN | 0x106a, "vkCmdDraw", draw, ""},
    {GFXR_VULKAN | 0x106b, "vkCmdDrawIndexed", draw, ""},
    {GFXR_VULKAN | 0x106c, "vkCmdDrawIndirect", draw, ""},
    {GFXR_VULKAN | 0x106d, "vkCmdDrawIndexedIndirect", draw, ""},
    {GFXR_VULKAN | 0x1128, "vkCmdBeginDebugUtilsLabelEXT", begin_label, ""},
    {GFXR_VULKAN | 0x1129, "vkCmdEndDebugUtilsLabelEXT", end_label, ""},
    {0},
};
