/* Vulkan's submissions, semaphores, fences and presents. Every queue counts as a direct one. */
#include "import/gfxr/calls.h"

enum {
    RESULT_SUCCESS = 0
};

static gfxr_queue *read_queue(gfxr_capture *capture, gfxr_params *params)
{
    return rtu_gfxr_queue(capture, rtu_gfxr_u64(params), RTU_LIST_DIRECT);
}

static void get_queue(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "16");
    rtu_gfxr_queue(capture, rtu_gfxr_pointed_u64(params), RTU_LIST_DIRECT);
}

static void create_semaphore(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    gfxr_extensions extensions = rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_skip(params, "4");
    gfxr_object *object =
        rtu_gfxr_create(capture, rtu_gfxr_vulkan_read_created(params), GFXR_FENCE);
    if (object && extensions.is_timeline)
        object->fence = (gfxr_fence){.has_values = true, .value = extensions.first_value};
}

static void signal_fence(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence)
{
    if (rtu_gfxr_find_or_create(capture, fence, GFXR_FENCE))
        rtu_gfxr_queue_signal(capture, queue, fence, 0);
}

static void read_submission(gfxr_capture *capture, gfxr_params *params, gfxr_queue *queue)
{
    gfxr_extensions values = rtu_gfxr_vulkan_read_head(params);
    for (gfxr_params ids = rtu_gfxr_counted_u64s(params); rtu_gfxr_has_more(&ids);)
        rtu_gfxr_queue_wait(capture, queue, rtu_gfxr_u64(&ids),
                            rtu_gfxr_u64(&values.waited_values));
    rtu_gfxr_skip(params, "*4");

    gfxr_params lists = rtu_gfxr_counted_u64s(params);
    bool has_lists = rtu_gfxr_has_more(&lists);
    while (rtu_gfxr_has_more(&lists))
        rtu_gfxr_queue_list(capture, queue, rtu_gfxr_u64(&lists));
    if (has_lists)
        rtu_gfxr_queue_submit(capture, queue);

    for (gfxr_params ids = rtu_gfxr_counted_u64s(params); rtu_gfxr_has_more(&ids);)
        rtu_gfxr_queue_signal(capture, queue, rtu_gfxr_u64(&ids),
                              rtu_gfxr_u64(&values.signalled_values));
}

typedef void fence_action(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence, uint64_t value);

static void read_semaphores(gfxr_capture *capture, gfxr_params *params, gfxr_queue *queue,
                            fence_action *act)
{
    rtu_gfxr_skip(params, "4");
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--) {
        rtu_gfxr_vulkan_read_head(params);
        uint64_t id = rtu_gfxr_u64(params);
        act(capture, queue, id, rtu_gfxr_u64(params));
        rtu_gfxr_skip(params, "12");
    }
}

static void read_submission_2(gfxr_capture *capture, gfxr_params *params, gfxr_queue *queue)
{
    rtu_gfxr_vulkan_read_head(params);
    rtu_gfxr_skip(params, "4");
    read_semaphores(capture, params, queue, rtu_gfxr_queue_wait);
    rtu_gfxr_skip(params, "4");
    uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        rtu_gfxr_vulkan_read_head(params);
        rtu_gfxr_queue_list(capture, queue, rtu_gfxr_u64(params));
        rtu_gfxr_skip(params, "4");
    }
    if (count > 0)
        rtu_gfxr_queue_submit(capture, queue);
    read_semaphores(capture, params, queue, rtu_gfxr_queue_signal);
}

static void read_submissions(gfxr_capture *capture, gfxr_params *params,
                             void (*read)(gfxr_capture *, gfxr_params *, gfxr_queue *))
{
    gfxr_queue *queue = read_queue(capture, params);
    rtu_gfxr_skip(params, "4");
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--)
        read(capture, params, queue);
    signal_fence(capture, queue, rtu_gfxr_u64(params));
}

static void submit(gfxr_capture *capture, gfxr_params *params)
{
    read_submissions(capture, params, read_submission);
}

static void submit_2(gfxr_capture *capture, gfxr_params *params)
{
    read_submissions(capture, params, read_submission_2);
}

static void wait_for_queue(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_host_wait_for_queue(capture, read_queue(capture, params));
}

static void wait_for_device(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_send_bare(capture, RTU_CMD_HOST_WAIT);
}

/* The file does not say which of several ended a wait for any, so all count. */
static void wait_unless_timed_out(gfxr_capture *capture, gfxr_params *params, gfxr_params ids,
                                  gfxr_params values)
{
    if (rtu_gfxr_u32(params) != RESULT_SUCCESS)
        return;
    while (rtu_gfxr_has_more(&ids))
        rtu_gfxr_host_wait(capture, rtu_gfxr_u64(&ids), rtu_gfxr_u64(&values));
}

static void wait_for_fences(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    gfxr_params ids = rtu_gfxr_counted_u64s(params);
    rtu_gfxr_skip(params, "12");
    wait_unless_timed_out(capture, params, ids, rtu_gfxr_params(params->end, 0));
}

static void wait_for_semaphores(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_skip(params, "4");
    gfxr_params ids = rtu_gfxr_counted_u64s(params);
    gfxr_params values = rtu_gfxr_array(params, sizeof(uint64_t));
    rtu_gfxr_skip(params, "8");
    wait_unless_timed_out(capture, params, ids, values);
}

static void get_fence_status(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    uint64_t id = rtu_gfxr_u64(params);
    if (rtu_gfxr_u32(params) == RESULT_SUCCESS)
        rtu_gfxr_host_wait(capture, id, 0);
}

static void get_semaphore_value(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    uint64_t id = rtu_gfxr_u64(params);
    rtu_gfxr_host_wait(capture, id, rtu_gfxr_pointed_u64(params));
}

static void signal_semaphore(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    uint64_t id = rtu_gfxr_u64(params);
    rtu_gfxr_host_signal(capture, id, rtu_gfxr_u64(params));
}

static void present(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_present(capture);
}

static void begin_label(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_queue *queue = read_queue(capture, params);
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_queue_marker(capture, queue, rtu_gfxr_text(rtu_gfxr_array(params, 1), false).text);
}

static void end_label(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_queue_marker(capture, read_queue(capture, params), NULL);
}

const gfxr_call rtu_gfxr_vulkan_queue_calls[] = {
    {GFXR_VULKAN | 0x1011, "vkGetDeviceQueue", get_queue, ""},
    {GFXR_VULKAN | 0x1028, "vkCreateSemaphore", create_semaphore, ""},
    {GFXR_VULKAN | 0x1012, "vkQueueSubmit", submit, ""},
    {GFXR_VULKAN | 0x1257, "vkQueueSubmit2", submit_2, ""},
    {GFXR_VULKAN | 0x1230, "vkQueueSubmit2KHR", submit_2, ""},
    {GFXR_VULKAN | 0x1013, "vkQueueWaitIdle", wait_for_queue, ""},
    {GFXR_VULKAN | 0x1014, "vkDeviceWaitIdle", wait_for_device, ""},
    {GFXR_VULKAN | 0x1027, "vkWaitForFences", wait_for_fences, ""},
    {GFXR_VULKAN | 0x1026, "vkGetFenceStatus", get_fence_status, ""},
    {GFXR_VULKAN | 0x1184, "vkWaitSemaphores", wait_for_semaphores, ""},
    {GFXR_VULKAN | 0x1172, "vkWaitSemaphoresKHR", wait_for_semaphores, ""},
    {GFXR_VULKAN | 0x1183, "vkGetSemaphoreCounterValue", get_semaphore_value, ""},
    {GFXR_VULKAN | 0x1171, "vkGetSemaphoreCounterValueKHR", get_semaphore_value, ""},
    {GFXR_VULKAN | 0x1185, "vkSignalSemaphore", signal_semaphore, ""},
    {GFXR_VULKAN | 0x1173, "vkSignalSemaphoreKHR", signal_semaphore, ""},
    {GFXR_VULKAN | 0x10ae, "vkQueuePresentKHR", present, ""},
    {GFXR_VULKAN | 0x1125, "vkQueueBeginDebugUtilsLabelEXT", begin_label, ""},
    {GFXR_VULKAN | 0x1126, "vkQueueEndDebugUtilsLabelEXT", end_label, ""},
    {0},
};
