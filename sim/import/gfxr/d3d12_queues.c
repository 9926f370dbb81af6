/* D3D12's queues, fences and presents. */
#include "import/gfxr/calls.h"

enum {
    PRESENT_TEST = 0x1
};

static void create_queue(gfxr_capture *capture, gfxr_params *params)
{
    uint32_t type = rtu_gfxr_items(params, 1) ? rtu_gfxr_u32(params) : 0;
    /* Video queues run no command that is kept, but they wait and signal. */
    rtu_gfxr_queue(capture, rtu_gfxr_d3d12_read_created(params),
                   type <= RTU_LIST_COPY ? type : RTU_LIST_COPY);
}

static gfxr_queue *own_queue(gfxr_capture *capture)
{
    return rtu_gfxr_queue(capture, capture->self, RTU_LIST_DIRECT);
}

static void execute_lists(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_params lists = rtu_gfxr_counted_u64s(params);
    if (!rtu_gfxr_has_more(&lists))
        return;
    while (rtu_gfxr_has_more(&lists))
        rtu_gfxr_queue_list(capture, own_queue(capture), rtu_gfxr_u64(&lists));
    rtu_gfxr_queue_submit(capture, own_queue(capture));
}

static void create_fence(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t value = rtu_gfxr_u64(params);
    gfxr_object *object = rtu_gfxr_create(capture, rtu_gfxr_d3d12_read_created(params), GFXR_FENCE);
    if (object)
        object->fence = (gfxr_fence){.has_values = true, .value = value};
}

static void queue_signal(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t fence = rtu_gfxr_u64(params);
    rtu_gfxr_queue_signal(capture, own_queue(capture), fence, rtu_gfxr_u64(params));
}

static void queue_wait(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t fence = rtu_gfxr_u64(params);
    rtu_gfxr_queue_wait(capture, own_queue(capture), fence, rtu_gfxr_u64(params));
}

static void host_signal(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_host_signal(capture, capture->self, rtu_gfxr_u64(params));
}

/* The wait for the event itself leaves no call, so asking for the event counts as waiting. */
static void host_wait(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_host_wait(capture, capture->self, rtu_gfxr_u64(params));
}

static void present(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4");
    if (!(rtu_gfxr_u32(params) & PRESENT_TEST))
        rtu_gfxr_present(capture);
}

/* By convention, metadata 0 is UTF-16 and 1 is ASCII. Any other is a blob of PIX. */
static gfxr_text read_event(gfxr_params *params)
{
    uint32_t metadata = rtu_gfxr_u32(params);
    gfxr_params bytes = rtu_gfxr_array(params, 1);
    return metadata <= 1 ? rtu_gfxr_text(bytes, metadata == 0) : (gfxr_text){"PIX event"};
}

static void begin_list_event(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_record_marker(capture, capture->self, read_event(params).text);
}

static void end_list_event(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_record(capture, capture->self, (gfxr_work){.kind = GFXR_WORK_END_MARKER});
}

static void begin_queue_event(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_queue_marker(capture, own_queue(capture), read_event(params).text);
}

static void end_queue_event(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_queue_marker(capture, own_queue(capture), NULL);
}

const gfxr_call rtu_gfxr_d3d12_queue_calls[] = {
    {GFXR_D3D12 | 0x1067, "CreateCommandQueue", create_queue, ""},
    {GFXR_D3D12 | 0x1124, "CreateCommandQueue1", create_queue, ""},
    {GFXR_D3D12 | 0x105d, "ExecuteCommandLists", execute_lists, ""},
    {GFXR_D3D12 | 0x1083, "CreateFence", create_fence, ""},
    {GFXR_D3D12 | 0x1061, "a queue's Signal", queue_signal, ""},
    {GFXR_D3D12 | 0x1062, "a queue's Wait", queue_wait, ""},
    {GFXR_D3D12 | 0x101a, "a fence's Signal", host_signal, ""},
    {GFXR_D3D12 | 0x1019, "SetEventOnCompletion", host_wait, ""},
    {GFXR_D3D12 | 0x1018, "GetCompletedValue", host_wait, ""},
    {GFXR_DXGI | 0x1021, "Present", present, ""},
    {GFXR_DXGI | 0x104e, "Present1", present, ""},
    {GFXR_D3D12 | 0x1051, "BeginEvent", begin_list_event, ""},
    {GFXR_D3D12 | 0x1052, "EndEvent", end_list_event, ""},
    {GFXR_D3D12 | 0x105f, "a queue's BeginEvent", begin_queue_event, ""},
    {GFXR_D3D12 | 0x1060, "a queue's EndEvent", end_queue_event, ""},
    {0},
};
