/* Turns recorded copies, emits and barriers into command records. */
#include "import/gfxr/structures.h"
#include "import/gfxr/work.h"

enum {
    QUERY_BYTES = 16 /* The largest postbuild record. */
};

const char *rtu_gfxr_structure_name(const gfxr_capture *capture, gfxr_place place)
{
    const gfxr_object *structure = rtu_gfxr_find(capture, place.object, GFXR_STRUCTURE);
    return structure ? structure->name : NULL;
}

static void evaluate_copy(gfxr_capture *capture, const gfxr_work *work)
{
    uint32_t mode = work->copy_mode;
    rtu_command command = {.type = RTU_CMD_COPY,
                           .name = rtu_gfxr_structure_name(capture, work->dest),
                           .copy.mode = mode};

    /* The header tells the device whether the blob is its own or the recording driver's. */
    gfxr_spot source = rtu_gfxr_locate(capture, work->source);
    if (mode == RTU_COPY_DESERIALIZE) {
        rtu_gfxr_deliver(capture, source, sizeof(rtu_serialized_header));
        command.copy.source = rtu_gfxr_device_address(capture, source);
    } else {
        command.copy.source = rtu_gfxr_read_structure(capture, source);
    }

    if (mode == RTU_COPY_SERIALIZE || mode == RTU_COPY_DECODE) {
        gfxr_spot dest = rtu_gfxr_locate(capture, work->dest);
        rtu_gfxr_write(capture, dest, sizeof(rtu_serialized_header),
                       (gfxr_bytes){.origin = GFXR_FROM_DEVICE});
        command.copy.dest = rtu_gfxr_device_address(capture, dest);
    } else {
        const gfxr_written *written = rtu_gfxr_written_at(source);
        command.copy.dest =
            rtu_gfxr_write_structure(capture, work->dest, written && written->is_tlas);
    }
    capture->structure_commands++;
    rtu_gfxr_send(capture, &command);
}

/* A query pool needs no barriers, so each use of one gets a buffer that nothing else touches. */
static void evaluate_emit(gfxr_capture *capture, const gfxr_work *work)
{
    rtu_address *sources = rtu_gfxr_allocate(capture, work->item_count, sizeof *sources);
    if (!sources)
        return;
    const gfxr_place *places = work->items;
    for (uint32_t i = 0; i < work->item_count; i++)
        sources[i] = rtu_gfxr_read_structure(capture, rtu_gfxr_locate(capture, places[i]));

    uint64_t queries = 0;
    if (capture->is_vulkan)
        queries = rtu_gfxr_create_own_buffer(
            capture, "queries",
            (rtu_buffer_command){.size_bytes = ((uint64_t)work->item_count + 1) * QUERY_BYTES});
    rtu_address dest = rtu_gfxr_translate(capture, queries ? rtu_gfxr_at(queries) : work->dest);
    rtu_gfxr_send(
        capture, &(rtu_command){.type = RTU_CMD_EMIT,
                                .emit = {{dest, work->postbuild_type}, work->item_count, sources}});
    rtu_gfxr_destroy(capture, queries);
    free(sources);
}

/* A copy between textures names no buffer that is known. */
static void evaluate_copy_buffer(gfxr_capture *capture, const gfxr_work *work)
{
    gfxr_spot dest = rtu_gfxr_locate(capture, work->dest);
    gfxr_spot source = rtu_gfxr_locate(capture, work->source);
    uint64_t size_bytes = work->copy_bytes == UINT64_MAX ? rtu_gfxr_room(dest) : work->copy_bytes;
    rtu_gfxr_copy_contents(capture, dest, source, size_bytes);
    if (!dest.buffer || !source.buffer)
        return;

    rtu_gfxr_allocated(capture, rtu_gfxr_ranges_erase(&dest.buffer->buffer.structures,
                                                      rtu_gfxr_range(dest.offset, size_bytes)));
    rtu_command command = {.type = RTU_CMD_COPY_BUFFER, .copy_buffer.size_bytes = size_bytes};
    command.copy_buffer.source = rtu_gfxr_device_address(capture, source);
    command.copy_buffer.dest = rtu_gfxr_device_address(capture, dest);
    rtu_gfxr_send(capture, &command);
}

static rtu_address textures_address(gfxr_capture *capture)
{
    if (capture->textures == 0)
        capture->textures = rtu_gfxr_create_own_buffer(
            capture, "textures", (rtu_buffer_command){.size_bytes = RTU_STRUCTURE_ALIGNMENT});
    return rtu_gfxr_translate(capture, rtu_gfxr_at(capture->textures));
}

/* It drains the queue like any other, but orders no buffer. */
static void evaluate_texture_barrier(gfxr_capture *capture)
{
    rtu_address address = textures_address(capture);
    rtu_gfxr_send(capture, &(rtu_command){.type = RTU_CMD_BARRIER_UAV, .uav.address = address});
}

static rtu_address resource_address(gfxr_capture *capture, gfxr_place place)
{
    gfxr_spot spot = rtu_gfxr_locate(capture, place);
    return spot.buffer || place.object == 0 ? rtu_gfxr_device_address(capture, spot)
                                            : textures_address(capture);
}

static void evaluate_barrier(gfxr_capture *capture, const gfxr_work *work)
{
    rtu_command command = work->barrier.command;
    gfxr_spot spot = rtu_gfxr_locate(capture, work->dest);
    if (work->barrier.ends_shader_writes && spot.buffer)
        spot.buffer->buffer.shader_step = capture->shader_step;

    if (command.type == RTU_CMD_BARRIER_ENHANCED) {
        /* Recorder 1.0.4 garbles the buffer's id, which makes the barrier one on all. */
        command.enhanced.buffer = rtu_gfxr_device_address(capture, spot);
        if (work->barrier.ends_shader_writes && !spot.buffer)
            capture->published_shader_step = capture->shader_step;
    } else if (command.type == RTU_CMD_BARRIER_ALIASING) {
        command.aliasing.before = resource_address(capture, work->source);
        command.aliasing.after = resource_address(capture, work->dest);
    } else if (command.type == RTU_CMD_BARRIER_UAV) {
        command.uav.address = resource_address(capture, work->dest);
    } else if (spot.buffer) {
        command.transition.buffer = rtu_gfxr_device_address(capture, spot);
    } else {
        evaluate_texture_barrier(capture);
        return;
    }
    rtu_gfxr_send(capture, &command);
}

static void evaluate_unsupported(gfxr_capture *capture, const gfxr_work *work)
{
    rtu_address dest = rtu_gfxr_write_structure(capture, work->dest, false);
    capture->may_lack_structures |= dest == 0;
    rtu_gfxr_send_gap(capture, RTU_GAP_CALL, dest,
                      "%s is not supported, so it is left out, and so is work on its result",
                      work->unsupported_call);
}

void rtu_gfxr_evaluate(gfxr_capture *capture, const gfxr_work *work, gfxr_bindings *bindings)
{
    switch (work->kind) {
    case GFXR_WORK_BUILD:
        rtu_gfxr_evaluate_build(capture, work);
        break;
    case GFXR_WORK_COPY:
        evaluate_copy(capture, work);
        break;
    case GFXR_WORK_EMIT:
        evaluate_emit(capture, work);
        break;
    case GFXR_WORK_COPY_BUFFER:
        evaluate_copy_buffer(capture, work);
        break;
    case GFXR_WORK_WRITE:
        rtu_gfxr_write(capture, rtu_gfxr_locate(capture, work->dest), work->write.size_bytes,
                       work->write.bytes);
        break;
    case GFXR_WORK_BARRIER:
        evaluate_barrier(capture, work);
        break;
    case GFXR_WORK_TEXTURE_BARRIER:
        evaluate_texture_barrier(capture);
        break;
    case GFXR_WORK_UNSUPPORTED:
        evaluate_unsupported(capture, work);
        break;
    default:
        rtu_gfxr_evaluate_shader_work(capture, work, bindings);
    }
}
