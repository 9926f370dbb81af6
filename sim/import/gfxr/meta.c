/* The recorder's own commands: what the CPU wrote to mapped memory, and a trimmed file's snapshot.
 */
#include "import/gfxr/calls.h"

enum meta_type {
    META_FILL_MEMORY = 2,
    META_VULKAN_BUFFER = 7,
    META_D3D12_RESOURCE = 17,
    META_D3D12_STRUCTURE = 19,
    META_VULKAN_BUILDS = 28,
    META_VULKAN_COPIES = 29,
    META_OTHER_FILE = 34,
    META_D3D12_NEWER_STRUCTURE = 38
};

/* The fields, of which the last is the size of the data, and then the data. */
static bool read_fields(gfxr_capture *capture, uint64_t *fields, size_t count, gfxr_bytes *data)
{
    gfxr_file *file = &capture->file;
    *data = (gfxr_bytes){.origin = GFXR_FROM_FILE};
    return rtu_gfxr_check(capture, rtu_gfxr_file_take(file, fields, count * sizeof *fields) &&
                                       rtu_gfxr_file_rest(file, fields[count - 1], &data->payload));
}

static void fill_memory(gfxr_capture *capture)
{
    enum {
        THREAD,
        KEY,
        OFFSET,
        SIZE,
        FIELD_COUNT
    };
    uint64_t fields[FIELD_COUNT];
    gfxr_bytes data;
    if (!read_fields(capture, fields, FIELD_COUNT, &data))
        return;

    if (!capture->is_vulkan) {
        uint64_t id = rtu_gfxr_linked(&capture->mapped_pointers, fields[KEY]);
        rtu_gfxr_write(capture,
                       (gfxr_spot){rtu_gfxr_find(capture, id, GFXR_BUFFER), fields[OFFSET]},
                       fields[SIZE], data);
        return;
    }
    const gfxr_object *object = rtu_gfxr_find(capture, fields[KEY], GFXR_MEMORY);
    if (object)
        rtu_gfxr_write_memory(
            capture, object->memory,
            rtu_gfxr_range(object->memory->mapped_offset + fields[OFFSET], fields[SIZE]), data);
}

/* D3D12 has a subresource, two states and flags between the id and the size. */
static void restore_buffer(gfxr_capture *capture, bool is_d3d12)
{
    enum {
        THREAD,
        DEVICE,
        ID,
        VULKAN_FIELD_COUNT = 4,
        D3D12_FIELD_COUNT = 6
    };
    uint64_t fields[D3D12_FIELD_COUNT];
    gfxr_bytes data;
    if (read_fields(capture, fields, is_d3d12 ? D3D12_FIELD_COUNT : VULKAN_FIELD_COUNT, &data))
        rtu_gfxr_write(capture, (gfxr_spot){rtu_gfxr_find(capture, fields[ID], GFXR_BUFFER), 0},
                       data.payload.plain_bytes, data);
}

static void read_as_call(gfxr_capture *capture, gfxr_reader *read)
{
    gfxr_file *file = &capture->file;
    gfxr_payload payload;
    if (file->block.is_compressed) {
        capture->may_lack_structures = true;
        rtu_gfxr_send_gap(capture, RTU_GAP_CALL, 0,
                          "a snapshot's command is compressed in an unknown way, and left out");
    } else if (rtu_gfxr_check(capture, rtu_gfxr_file_rest(file, file->block.end - file->block.next,
                                                          &payload)) &&
               rtu_gfxr_load_params(capture, &payload)) {
        read(capture, &capture->params);
    }
}

void rtu_gfxr_restore(gfxr_capture *capture, gfxr_work work)
{
    bool is_build = work.kind == GFXR_WORK_BUILD;
    if (rtu_gfxr_is_sound(capture)) {
        /* BLASes depend on nothing, and run together. */
        if (!is_build || work.build.inputs.type == RTU_TOP_LEVEL || capture->is_vulkan)
            rtu_gfxr_send_bare(capture, RTU_CMD_HOST_WAIT);
        if (is_build)
            work.build.scratch = rtu_gfxr_create_own_buffer(
                capture, "snapshot_scratch",
                (rtu_buffer_command){.size_bytes = RTU_STRUCTURE_ALIGNMENT});
        rtu_gfxr_evaluate(capture, &work, &(gfxr_bindings){0});
        if (is_build)
            rtu_gfxr_destroy(capture, work.build.scratch);
    }
    free(work.items);
}

void rtu_gfxr_read_meta(gfxr_capture *capture)
{
    uint32_t id = 0;
    if (!rtu_gfxr_check(capture, rtu_gfxr_file_take(&capture->file, &id, sizeof id)))
        return;

    uint32_t type = id & UINT16_MAX;
    switch (type) {
    case META_FILL_MEMORY:
        fill_memory(capture);
        break;
    case META_VULKAN_BUFFER:
    case META_D3D12_RESOURCE:
        restore_buffer(capture, type == META_D3D12_RESOURCE);
        break;
    case META_D3D12_STRUCTURE:
    case META_D3D12_NEWER_STRUCTURE:
        rtu_gfxr_d3d12_read_snapshot(capture, type == META_D3D12_NEWER_STRUCTURE);
        break;
    case META_VULKAN_BUILDS:
        read_as_call(capture, rtu_gfxr_vulkan_restore_builds);
        break;
    case META_VULKAN_COPIES:
        read_as_call(capture, rtu_gfxr_vulkan_restore_copies);
        break;
    case META_OTHER_FILE:
        capture->may_lack_structures = true;
        rtu_gfxr_send_gap(capture, RTU_GAP_CALL, 0,
                          "blocks that lie in a separate asset file are left out");
        break;
    default:
        break;
    }
}
