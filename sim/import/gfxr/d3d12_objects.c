/* D3D12's heaps, buffers, mappings, names and lifetimes. Textures are not kept. */
#include "import/gfxr/calls.h"

enum {
    GUID_BYTES = 36,
    DIMENSION_BUFFER = 1,
    ARGUMENT_BYTES = 16,
    ARGUMENT_CONSTANT = 5,
    ARGUMENT_DISPATCH_RAYS = 9,
    RAY_SIZE_OFFSET = 88, /* In D3D12_DISPATCH_RAYS_DESC. */
    CREATED_BYTES = GUID_BYTES + 24,
    KNOWN_RESOURCE_FLAGS = RTU_RESOURCE_ALLOW_UNORDERED_ACCESS | RTU_RESOURCE_ACCELERATION_STRUCTURE
};

/* It is read from the end, which spares knowing the fields between. A failed call's is shorter. */
uint64_t rtu_gfxr_d3d12_read_created(gfxr_params *params)
{
    if (params->end - params->next < CREATED_BYTES)
        return 0;
    gfxr_params tail = rtu_gfxr_params(params->end - 12, 12);
    uint64_t id = rtu_gfxr_u64(&tail);
    return rtu_gfxr_u32(&tail) == 0 ? id : 0;
}

static uint32_t read_heap_type(gfxr_params *params)
{
    uint32_t type = rtu_gfxr_u32(params);
    rtu_gfxr_skip(params, "16");
    return type;
}

/* The newest create calls take a layout, which buffers do not have, in place of a state. */
static gfxr_object *create_buffer(gfxr_capture *capture, gfxr_params *params, uint32_t heap)
{
    if (!rtu_gfxr_items(params, 1) || rtu_gfxr_u32(params) != DIMENSION_BUFFER)
        return NULL;
    rtu_buffer_command desc = {.heap = heap, .has_flags = true};
    rtu_gfxr_skip(params, "8");
    desc.size_bytes = rtu_gfxr_u64(params);
    rtu_gfxr_skip(params, "24");
    desc.flags = rtu_gfxr_u32(params) & KNOWN_RESOURCE_FLAGS;
    rtu_gfxr_skip(params, capture->call->skipped);
    if (rtu_gfxr_u32(params) == RTU_STATE_ACCELERATION_STRUCTURE)
        desc.state = RTU_STATE_ACCELERATION_STRUCTURE;

    gfxr_object *object =
        rtu_gfxr_create_buffer(capture, rtu_gfxr_d3d12_read_created(params), desc);
    if (object)
        object->buffer.is_shader_writable = desc.flags & RTU_RESOURCE_ALLOW_UNORDERED_ACCESS;
    return object;
}

static void create_committed(gfxr_capture *capture, gfxr_params *params)
{
    uint32_t heap = rtu_gfxr_items(params, 1) ? read_heap_type(params) : 0;
    rtu_gfxr_skip(params, "4");
    rtu_gfxr_bind(capture, create_buffer(capture, params, heap), NULL, 0);
}

static void create_placed(gfxr_capture *capture, gfxr_params *params)
{
    const gfxr_object *heap = rtu_gfxr_find(capture, rtu_gfxr_u64(params), GFXR_MEMORY);
    uint64_t offset = rtu_gfxr_u64(params);
    rtu_gfxr_bind(capture, create_buffer(capture, params, heap ? heap->memory->heap : 0), heap,
                  offset);
}

static void create_reserved(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_bind(capture, create_buffer(capture, params, RTU_HEAP_DEFAULT), NULL, 0);
}

static void create_heap(gfxr_capture *capture, gfxr_params *params)
{
    if (!rtu_gfxr_items(params, 1))
        return;
    rtu_gfxr_skip(params, "8");
    uint32_t type = read_heap_type(params);
    gfxr_object *heap = rtu_gfxr_create(capture, rtu_gfxr_d3d12_read_created(params), GFXR_MEMORY);
    if (heap)
        heap->memory->heap = type;
}

static void get_address(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_set_address(capture, rtu_gfxr_find(capture, capture->self, GFXR_BUFFER),
                         rtu_gfxr_u64(params));
}

/* Writes name only the pointer, and may come after an inner Unmap, so the latest Map decides. */
static void map(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "4 *16");
    uint64_t pointer = rtu_gfxr_pointed_u64(params);
    bool is_buffer = rtu_gfxr_find(capture, capture->self, GFXR_BUFFER);
    if (pointer != 0)
        rtu_gfxr_link(capture, &capture->mapped_pointers, rtu_gfxr_range(pointer, 1),
                      is_buffer ? capture->self : 0);
}

static void set_name(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_rename(capture, capture->self, rtu_gfxr_text(rtu_gfxr_array(params, 2), true).text);
}

static void release(gfxr_capture *capture, gfxr_params *params)
{
    if (rtu_gfxr_u32(params) == 0 && rtu_gfxr_is_sound(capture))
        rtu_gfxr_destroy(capture, capture->self);
}

/* Only root constants and root views, each an address, can come before a dispatch of rays. */
static void create_signature(gfxr_capture *capture, gfxr_params *params)
{
    if (!rtu_gfxr_items(params, 1))
        return;
    gfxr_signature signature = {.stride_bytes = rtu_gfxr_u32(params),
                                .rays_offset = RAY_SIZE_OFFSET};
    rtu_gfxr_skip(params, "4");
    for (gfxr_params items = rtu_gfxr_array(params, ARGUMENT_BYTES); rtu_gfxr_has_more(&items);) {
        uint32_t type = rtu_gfxr_u32(&items);
        rtu_gfxr_skip(&items, "8");
        uint64_t constant_bytes = rtu_gfxr_u32(&items) * sizeof(uint32_t);
        if (type == ARGUMENT_DISPATCH_RAYS)
            signature.dispatches_rays = true;
        else
            signature.rays_offset += type == ARGUMENT_CONSTANT ? constant_bytes : sizeof(uint64_t);
    }
    gfxr_object *object =
        rtu_gfxr_create(capture, rtu_gfxr_d3d12_read_created(params), GFXR_SIGNATURE);
    if (object)
        object->signature = signature;
}

/* A D3D12_RESOURCE_DESC1 has 12 more bytes. */
const gfxr_call rtu_gfxr_d3d12_object_calls[] = {
    {GFXR_D3D12 | 0x107a, "CreateCommittedResource", create_committed, ""},
    {GFXR_D3D12 | 0x109d, "CreateCommittedResource1", create_committed, ""},
    {GFXR_D3D12 | 0x10c0, "CreateCommittedResource2", create_committed, "12"},
    {GFXR_D3D12 | 0x112a, "CreateCommittedResource3", create_committed, "12"},
    {GFXR_D3D12 | 0x107c, "CreatePlacedResource", create_placed, ""},
    {GFXR_D3D12 | 0x10c1, "CreatePlacedResource1", create_placed, "12"},
    {GFXR_D3D12 | 0x112b, "CreatePlacedResource2", create_placed, "12"},
    {GFXR_D3D12 | 0x107d, "CreateReservedResource", create_reserved, ""},
    {GFXR_D3D12 | 0x109f, "CreateReservedResource1", create_reserved, ""},
    {GFXR_D3D12 | 0x112c, "CreateReservedResource2", create_reserved, ""},
    {GFXR_D3D12 | 0x107b, "CreateHeap", create_heap, ""},
    {GFXR_D3D12 | 0x109e, "CreateHeap1", create_heap, ""},
    {GFXR_D3D12 | 0x1013, "GetGPUVirtualAddress", get_address, ""},
    {GFXR_D3D12 | 0x1010, "Map", map, ""},
    {GFXR_D3D12 | 0x100a, "SetName", set_name, ""},
    {GFXR_D3D12 | 0x1088, "CreateCommandSignature", create_signature, ""},
    {GFXR_DXGI | 0x109b, "Release", release, ""},
    {0},
};
