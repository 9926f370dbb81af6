/* D3D12's build inputs, which both the build call and newer snapshots hold. */
#include "import/gfxr/calls.h"

enum {
    TYPE_MICROMAP_ARRAY = 2,
    GEOMETRY_MICROMAP_TRIANGLES = 2,
    MICROMAP_BUILD_FLAGS = 0xc0
};

static rtu_strided_address read_strided(gfxr_params *params)
{
    rtu_strided_address data = {.address = rtu_gfxr_u64(params)};
    data.stride_bytes = rtu_gfxr_u64(params);
    return data;
}

static void read_triangles(gfxr_params *params, rtu_triangles_desc *desc)
{
    desc->transform = rtu_gfxr_u64(params);
    desc->index_format = rtu_gfxr_u32(params);
    desc->vertex_format = rtu_gfxr_u32(params);
    desc->index_count = rtu_gfxr_u32(params);
    desc->vertex_count = rtu_gfxr_u32(params);
    desc->indices = rtu_gfxr_u64(params);
    desc->vertices = read_strided(params);
}

/* The bytes of the micromap indices of a geometry with that many triangles. */
static uint64_t read_micromap_link(gfxr_params *params, uint64_t triangles)
{
    if (!rtu_gfxr_items(params, 1))
        return 0;
    rtu_strided_address indices = read_strided(params);
    uint32_t format = rtu_gfxr_u32(params);
    rtu_gfxr_skip(params, "12");
    if (indices.stride_bytes == 0 && format != RTU_FORMAT_UNKNOWN)
        indices.stride_bytes =
            format == RTU_FORMAT_R32_UINT ? 4 : 1 + (format == RTU_FORMAT_R16_UINT);
    return indices.address ? triangles * (uint32_t)indices.stride_bytes : 0;
}

/* Triangles with a micromap are built as plain ones. */
static void read_geometry(gfxr_params *params, gfxr_geometry *geometry)
{
    rtu_geometry_desc *desc = &geometry->desc;
    desc->type = rtu_gfxr_u32(params);
    desc->flags = rtu_gfxr_u32(params);
    if (desc->type == RTU_GEOMETRY_TRIANGLES) {
        read_triangles(params, &desc->triangles);
    } else if (desc->type == RTU_GEOMETRY_AABBS) {
        desc->aabbs.count = rtu_gfxr_u64(params);
        desc->aabbs.boxes = read_strided(params);
    } else if (desc->type == GEOMETRY_MICROMAP_TRIANGLES) {
        const rtu_triangles_desc *triangles = &desc->triangles;
        desc->type = RTU_GEOMETRY_TRIANGLES;
        if (rtu_gfxr_items(params, 1))
            read_triangles(params, &desc->triangles);
        geometry->micromap_index_bytes = read_micromap_link(
            params,
            (triangles->index_count ? triangles->index_count : triangles->vertex_count) / 3);
    } else {
        params->unknown_extension = desc->type;
        rtu_gfxr_give_up(params);
    }
}

static void skip_micromaps(gfxr_params *params)
{
    for (uint32_t count = rtu_gfxr_items(params, 1); count > 0 && !params->is_unsound; count--)
        rtu_gfxr_skip(params, "4 *12 24");
}

void rtu_gfxr_d3d12_read_inputs(gfxr_capture *capture, gfxr_params *params, gfxr_work *work)
{
    rtu_build_inputs *inputs = &work->build.inputs;
    inputs->type = rtu_gfxr_u32(params);
    inputs->flags = rtu_gfxr_u32(params) & ~(uint32_t)MICROMAP_BUILD_FLAGS;
    inputs->count = rtu_gfxr_u32(params);
    inputs->layout = rtu_gfxr_u32(params);
    if (inputs->type == RTU_TOP_LEVEL) {
        inputs->instances = rtu_gfxr_u64(params);
        return;
    }
    if (inputs->type != RTU_BOTTOM_LEVEL) {
        work->kind = GFXR_WORK_UNSUPPORTED;
        work->unsupported_call = inputs->type == TYPE_MICROMAP_ARRAY
                                     ? "the build of an opacity micromap array"
                                     : "the build of an unknown type of structure";
        if (inputs->type == TYPE_MICROMAP_ARRAY)
            skip_micromaps(params);
        return;
    }

    uint32_t count = rtu_gfxr_items(params, GFXR_LEAST_GEOMETRY_BYTES);
    gfxr_geometry *geometries = rtu_gfxr_allocate(capture, count, sizeof *geometries);
    work->items = geometries;
    work->item_count = geometries ? count : 0;
    for (uint32_t i = 0; i < work->item_count; i++) {
        if (inputs->layout == RTU_LAYOUT_ARRAY || rtu_gfxr_items(params, 1))
            read_geometry(params, &geometries[i]);
    }
}
