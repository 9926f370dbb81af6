/* What shaders leave in a capture: the size of a dispatch, and some of the bindings. */
#include "import/gfxr/structures.h"
#include "import/gfxr/work.h"

enum {
    MAX_INDIRECT_DISPATCHES = 1 << 16
};

static void bind_input(const gfxr_capture *capture, gfxr_place place, gfxr_bindings *bindings)
{
    const gfxr_object *set = rtu_gfxr_find(capture, place.object, GFXR_DESCRIPTOR_SET);
    if (set)
        place.object = set->bound_structure;
    gfxr_spot spot = rtu_gfxr_locate(capture, place);
    if (!spot.buffer)
        return;

    /* Shaders have no use for any other structure than a TLAS. */
    const rtu_buffer_command *desc = &spot.buffer->buffer.desc;
    if (set || desc->state == RTU_STATE_ACCELERATION_STRUCTURE ||
        desc->flags & RTU_RESOURCE_ACCELERATION_STRUCTURE)
        bindings->tlas = place;
}

static void bind_output(const gfxr_capture *capture, gfxr_place place, gfxr_bindings *bindings)
{
    gfxr_spot spot = rtu_gfxr_locate(capture, place);
    if (spot.buffer)
        bindings->outputs[bindings->output_count++ % RTU_COUNT_OF(bindings->outputs)] =
            spot.buffer->id;
}

static void run_shader(gfxr_capture *capture, gfxr_bindings *bindings)
{
    capture->shader_step = ++capture->step;
    for (size_t i = 0; i < RTU_COUNT_OF(bindings->outputs); i++) {
        gfxr_object *output = rtu_gfxr_find(capture, bindings->outputs[i], GFXR_BUFFER);
        if (output)
            output->buffer.shader_step = capture->shader_step;
    }
}

static void dispatch_rays(gfxr_capture *capture, const uint32_t size[3],
                          const gfxr_bindings *bindings)
{
    if (size[0] == 0 || size[1] == 0 || size[2] == 0)
        return;
    gfxr_spot tlas = rtu_gfxr_locate(capture, bindings->tlas);
    bool is_guessed = !tlas.buffer;
    if (is_guessed)
        tlas = rtu_gfxr_locate(capture, rtu_gfxr_latest_tlas(capture));
    if (!tlas.buffer) {
        rtu_gfxr_send_gap(capture, RTU_GAP_STRUCTURE, 0,
                          "the capture holds no TLAS for a dispatch of rays, which is left out");
        return;
    }
    rtu_dispatch_rays_command rays = {.tlas = rtu_gfxr_read_structure(capture, tlas),
                                      .guessed_tlas = is_guessed,
                                      .pattern = RTU_PATTERN_PRIMARY,
                                      .mask = UINT8_MAX,
                                      .width = size[0],
                                      .height = size[1],
                                      .depth = size[2],
                                      .samples = 1};
    rtu_gfxr_send(capture, &(rtu_command){.type = RTU_CMD_DISPATCH_RAYS, .dispatch_rays = rays});
}

static bool fetch_arguments(gfxr_capture *capture, gfxr_place place, void *data, size_t size_bytes)
{
    if (rtu_gfxr_fetch(capture, rtu_gfxr_locate(capture, place), data, size_bytes) == 0)
        return true;
    rtu_gfxr_send_gap(capture, RTU_GAP_CALL, 0,
                      "an indirect dispatch of rays is left out, because a shader may have written "
                      "its size");
    return false;
}

static void dispatch_indirect(gfxr_capture *capture, const gfxr_work *work,
                              const gfxr_bindings *bindings)
{
    uint32_t count = work->indirect.most;
    if (work->indirect.count.object != 0 &&
        !fetch_arguments(capture, work->indirect.count, &count, sizeof count))
        return;
    count = (uint32_t)rtu_gfxr_least(rtu_gfxr_least(count, work->indirect.most),
                                     MAX_INDIRECT_DISPATCHES);

    gfxr_place place = work->source;
    uint32_t size[3];
    for (uint32_t i = 0; i < count && fetch_arguments(capture, place, size, sizeof size); i++) {
        dispatch_rays(capture, size, bindings);
        place.offset += work->indirect.stride_bytes;
    }
}

void rtu_gfxr_evaluate_shader_work(gfxr_capture *capture, const gfxr_work *work,
                                   gfxr_bindings *bindings)
{
    if (work->kind == GFXR_WORK_BIND_INPUT) {
        bind_input(capture, work->source, bindings);
        return;
    }
    if (work->kind == GFXR_WORK_BIND_OUTPUT) {
        bind_output(capture, work->dest, bindings);
        return;
    }

    if (work->kind == GFXR_WORK_RAYS)
        dispatch_rays(capture, work->ray_size, bindings);
    else if (work->kind == GFXR_WORK_INDIRECT_RAYS)
        dispatch_indirect(capture, work, bindings);
    else if (work->kind == GFXR_WORK_COMPUTE)
        rtu_gfxr_send_bare(capture, RTU_CMD_SHADER);
    run_shader(capture, bindings);
}
