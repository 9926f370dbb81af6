/* Vulkan's builds, copies and queries of structures, put into D3D12's terms. */
#include "import/gfxr/calls.h"

enum geometry_type {
    GEOMETRY_TRIANGLES,
    GEOMETRY_AABBS,
    GEOMETRY_INSTANCES
};

enum {
    MODE_UPDATE = 1,
    INDEX_U16 = 0,
    INDEX_NONE = 1000165000,
    RANGE_BYTES = 16,
    LEAST_BUILD_BYTES = 56,
    QUERY_COMPACTED_SIZE = 1000150000,
    QUERY_CURRENT_SIZE = 1000386001
};

/* A build reads three components at most, so their formats stand for those with a fourth. */
static uint32_t dxgi_format_of(uint32_t format)
{
    static const uint32_t pairs[][2] = {
        {16, RTU_FORMAT_R8G8_UNORM},         {17, RTU_FORMAT_R8G8_SNORM},
        {23, RTU_FORMAT_R8G8B8A8_UNORM},     {24, RTU_FORMAT_R8G8B8A8_SNORM},
        {37, RTU_FORMAT_R8G8B8A8_UNORM},     {38, RTU_FORMAT_R8G8B8A8_SNORM},
        {64, RTU_FORMAT_R10G10B10A2_UNORM},  {77, RTU_FORMAT_R16G16_UNORM},
        {78, RTU_FORMAT_R16G16_SNORM},       {83, RTU_FORMAT_R16G16_FLOAT},
        {84, RTU_FORMAT_R16G16B16A16_UNORM}, {85, RTU_FORMAT_R16G16B16A16_SNORM},
        {90, RTU_FORMAT_R16G16B16A16_FLOAT}, {91, RTU_FORMAT_R16G16B16A16_UNORM},
        {92, RTU_FORMAT_R16G16B16A16_SNORM}, {97, RTU_FORMAT_R16G16B16A16_FLOAT},
        {103, RTU_FORMAT_R32G32_FLOAT},      {106, RTU_FORMAT_R32G32B32_FLOAT},
        {109, RTU_FORMAT_R32G32B32_FLOAT}};
    for (size_t i = 0; i < RTU_COUNT_OF(pairs); i++) {
        if (pairs[i][0] == format)
            return pairs[i][1];
    }
    return RTU_FORMAT_UNKNOWN;
}

/* Until its range is applied, vertex_count holds the highest vertex. */
static void read_triangles(gfxr_params *params, rtu_triangles_desc *desc)
{
    desc->vertex_format = dxgi_format_of(rtu_gfxr_u32(params));
    desc->vertices.address = rtu_gfxr_u64(params);
    desc->vertices.stride_bytes = rtu_gfxr_u64(params);
    desc->vertex_count = rtu_gfxr_u32(params);
    uint32_t index_type = rtu_gfxr_u32(params);
    if (index_type != INDEX_NONE)
        desc->index_format = index_type == INDEX_U16 ? RTU_FORMAT_R16_UINT : RTU_FORMAT_R32_UINT;
    desc->indices = rtu_gfxr_u64(params);
    desc->transform = rtu_gfxr_u64(params);
}

static void read_geometry(gfxr_params *params, rtu_geometry_desc *desc, rtu_build_inputs *inputs)
{
    rtu_gfxr_vulkan_read_head(params);
    desc->type = rtu_gfxr_u32(params);
    rtu_gfxr_vulkan_read_head(params);
    if (desc->type == GEOMETRY_TRIANGLES) {
        read_triangles(params, &desc->triangles);
    } else if (desc->type == GEOMETRY_AABBS) {
        desc->aabbs.boxes.address = rtu_gfxr_u64(params);
        desc->aabbs.boxes.stride_bytes = rtu_gfxr_u64(params);
    } else if (desc->type == GEOMETRY_INSTANCES) {
        inputs->layout = rtu_gfxr_u32(params) ? RTU_LAYOUT_ARRAY_OF_POINTERS : RTU_LAYOUT_ARRAY;
        inputs->instances = rtu_gfxr_u64(params);
    } else {
        params->unknown_extension = desc->type;
        rtu_gfxr_give_up(params);
    }
    desc->flags = rtu_gfxr_u32(params);
}

/* Both an array and an array of pointers are always written, and at most one has items. */
static void read_geometries(gfxr_capture *capture, gfxr_params *params, gfxr_work *work,
                            bool are_pointers)
{
    uint32_t count = rtu_gfxr_items(params, GFXR_LEAST_GEOMETRY_BYTES);
    if (count == 0)
        return;
    free(work->items);
    gfxr_geometry *geometries = rtu_gfxr_allocate(capture, count, sizeof *geometries);
    work->items = geometries;
    work->item_count = geometries ? count : 0;
    for (uint32_t i = 0; i < work->item_count; i++) {
        if (!are_pointers || rtu_gfxr_items(params, 1))
            read_geometry(params, &geometries[i].desc, &work->build.inputs);
    }
}

static void read_build(gfxr_capture *capture, gfxr_params *params, gfxr_work *work)
{
    rtu_gfxr_vulkan_read_head(params);
    rtu_build_inputs *inputs = &work->build.inputs;
    inputs->type = rtu_gfxr_u32(params);
    inputs->flags = rtu_gfxr_u32(params) & (RTU_BUILD_PERFORM_UPDATE - 1);
    bool is_update = rtu_gfxr_u32(params) == MODE_UPDATE;
    uint64_t source = rtu_gfxr_u64(params);
    if (is_update) {
        inputs->flags |= RTU_BUILD_PERFORM_UPDATE;
        work->source.object = source;
    }
    work->dest.object = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, "4");
    read_geometries(capture, params, work, false);
    read_geometries(capture, params, work, true);
    work->build.scratch = rtu_gfxr_u64(params);
}

typedef struct {
    uint32_t count;
    uint32_t offset_bytes;
    uint32_t first_vertex;
    uint32_t transform_offset_bytes;
} build_range;

/* False if the model has no such format. */
static bool apply_to_triangles(rtu_triangles_desc *desc, build_range range)
{
    uint32_t corners = (uint32_t)rtu_gfxr_least((uint64_t)range.count * 3, UINT32_MAX);
    desc->vertices.address += range.first_vertex * desc->vertices.stride_bytes;
    if (desc->transform != 0)
        desc->transform += range.transform_offset_bytes;
    if (desc->index_format == RTU_FORMAT_UNKNOWN) {
        desc->vertices.address += range.offset_bytes;
        desc->vertex_count = corners;
        desc->indices = 0;
    } else {
        /* Programs differ on whether the highest vertex counts the first, so this is the most. */
        desc->vertex_count += desc->vertex_count < UINT32_MAX;
        desc->indices += range.offset_bytes;
        desc->index_count = corners;
    }
    if (corners == 0)
        *desc = (rtu_triangles_desc){.vertex_format = RTU_FORMAT_R32G32B32_FLOAT};
    return desc->vertex_format != RTU_FORMAT_UNKNOWN;
}

static void apply_ranges(gfxr_params ranges, gfxr_work *work)
{
    bool is_supported = true;
    for (uint32_t i = 0; i < work->item_count; i++) {
        build_range range = {0};
        const uint8_t *bytes = rtu_gfxr_bytes(&ranges, sizeof range);
        if (bytes)
            memcpy(&range, bytes, sizeof range);

        rtu_geometry_desc *desc = &((gfxr_geometry *)work->items)[i].desc;
        if (desc->type == GEOMETRY_TRIANGLES) {
            is_supported &= apply_to_triangles(&desc->triangles, range);
        } else if (desc->type == GEOMETRY_AABBS) {
            desc->aabbs.count = range.count;
            desc->aabbs.boxes.address += range.offset_bytes;
        } else {
            work->build.inputs.count = range.count;
            work->build.inputs.instances += range.offset_bytes;
        }
    }
    if (!is_supported) {
        work->kind = GFXR_WORK_UNSUPPORTED;
        work->unsupported_call = "a build from a vertex format that DXR lacks";
    }
}

/* Records the builds, or without a list restores them. An indirect call has no ranges. */
static void read_builds(gfxr_capture *capture, gfxr_params *params, uint64_t list, bool has_ranges)
{
    uint32_t count = rtu_gfxr_items(params, LEAST_BUILD_BYTES);
    gfxr_work *works = rtu_gfxr_allocate(capture, count, sizeof *works);
    if (!works)
        return;
    for (uint32_t i = 0; i < count; i++)
        read_build(capture, params, &works[i]);
    if (has_ranges && rtu_gfxr_items(params, 4) != count)
        rtu_gfxr_give_up(params);

    for (uint32_t i = 0; i < count; i++) {
        gfxr_work *work = &works[i];
        work->kind = has_ranges ? GFXR_WORK_BUILD : GFXR_WORK_UNSUPPORTED;
        if (has_ranges)
            apply_ranges(rtu_gfxr_array(params, RANGE_BYTES), work);
        else
            work->unsupported_call = capture->call->name;

        if (list != 0) {
            rtu_gfxr_record(capture, list, *work);
        } else {
            if (work->kind == GFXR_WORK_BUILD)
                work->build.inputs.flags &= ~(uint32_t)RTU_BUILD_PERFORM_UPDATE;
            work->source.object = 0;
            rtu_gfxr_restore(capture, *work);
        }
    }
    free(works);
}

static uint64_t read_list_and_count(gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, "4");
    return list;
}

static void build(gfxr_capture *capture, gfxr_params *params)
{
    read_builds(capture, params, read_list_and_count(params), true);
}

static void build_indirect(gfxr_capture *capture, gfxr_params *params)
{
    read_builds(capture, params, read_list_and_count(params), false);
}

void rtu_gfxr_vulkan_restore_builds(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    read_builds(capture, params, 0, true);
}

/* Vulkan numbers its modes without decoding, which it lacks. A blob is named by its address. */
static gfxr_work read_copy(gfxr_params *params)
{
    uint64_t source = rtu_gfxr_u64(params);
    uint64_t dest = rtu_gfxr_u64(params);
    uint32_t mode = rtu_gfxr_u32(params);
    mode += mode > RTU_COPY_COMPACT && mode < UINT32_MAX;
    return (gfxr_work){
        .kind = GFXR_WORK_COPY,
        .dest = mode == RTU_COPY_SERIALIZE ? rtu_gfxr_at(dest) : (gfxr_place){dest, 0},
        .source = mode == RTU_COPY_DESERIALIZE ? rtu_gfxr_at(source) : (gfxr_place){source, 0},
        .copy_mode = mode};
}

static void copy(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = rtu_gfxr_u64(params);
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_record(capture, list, read_copy(params));
}

void rtu_gfxr_vulkan_restore_copies(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--) {
        rtu_gfxr_vulkan_read_head(params);
        rtu_gfxr_restore(capture, read_copy(params));
    }
}

static void write_properties(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t list = read_list_and_count(params);
    gfxr_work work = {.kind = GFXR_WORK_EMIT, .postbuild_type = RTU_POSTBUILD_SERIALIZATION};
    rtu_gfxr_read_sources(capture, params, &work);
    uint32_t query = rtu_gfxr_u32(params);
    if (query == QUERY_COMPACTED_SIZE)
        work.postbuild_type = RTU_POSTBUILD_COMPACTED_SIZE;
    else if (query == QUERY_CURRENT_SIZE)
        work.postbuild_type = RTU_POSTBUILD_CURRENT_SIZE;
    rtu_gfxr_record(capture, list, work);
}

static void unsupported_command(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_record(
        capture, rtu_gfxr_u64(params),
        (gfxr_work){.kind = GFXR_WORK_UNSUPPORTED, .unsupported_call = capture->call->name});
}

static void unsupported_call(gfxr_capture *capture, gfxr_params *params)
{
    (void)params;
    rtu_gfxr_evaluate(
        capture,
        &(gfxr_work){.kind = GFXR_WORK_UNSUPPORTED, .unsupported_call = capture->call->name}, NULL);
}

const gfxr_call rtu_gfxr_vulkan_structure_calls[] = {
    {GFXR_VULKAN | 0x1192, "vkCmdBuildAccelerationStructuresKHR", build, ""},
    {GFXR_VULKAN | 0x1199, "vkCmdCopyAccelerationStructureKHR", copy, ""},
    {GFXR_VULKAN | 0x119a, "vkCmdCopyAccelerationStructureToMemoryKHR", copy, ""},
    {GFXR_VULKAN | 0x119b, "vkCmdCopyMemoryToAccelerationStructureKHR", copy, ""},
    {GFXR_VULKAN | 0x119f, "vkCmdWriteAccelerationStructuresPropertiesKHR", write_properties, ""},
    {GFXR_VULKAN | 0x1193, "vkCmdBuildAccelerationStructuresIndirectKHR", build_indirect, ""},
    {GFXR_VULKAN | 0x1194, "vkBuildAccelerationStructuresKHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x1195, "vkCopyAccelerationStructureKHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x1196, "vkCopyAccelerationStructureToMemoryKHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x1197, "vkCopyMemoryToAccelerationStructureKHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x1198, "vkWriteAccelerationStructuresPropertiesKHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x136a, "vkCreateAccelerationStructure2KHR", unsupported_call, ""},
    {GFXR_VULKAN | 0x1140, "vkCmdBuildAccelerationStructureNV", unsupported_command, ""},
    {GFXR_VULKAN | 0x1141, "vkCmdCopyAccelerationStructureNV", unsupported_command, ""},
    {GFXR_VULKAN | 0x1142, "vkCmdTraceRaysNV", unsupported_command, ""},
    {0},
};
