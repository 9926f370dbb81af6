/* Vulkan's memory, buffers, structure objects, descriptor sets and names. */
#include "import/gfxr/calls.h"

enum {
    USAGE_SHADER_WRITES = 0x8 | 0x20 | 0x800 /* Storage texels, storage, transform feedback. */
};

uint64_t rtu_gfxr_vulkan_read_created(gfxr_params *params)
{
    rtu_gfxr_skip(params, "*48");
    uint64_t id = rtu_gfxr_pointed_u64(params);
    return (int32_t)rtu_gfxr_u32(params) >= 0 ? id : 0;
}

static void destroy(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_destroy(capture, rtu_gfxr_u64(params));
}

static void destroy_several(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "20");
    for (gfxr_params ids = rtu_gfxr_array(params, sizeof(uint64_t)); rtu_gfxr_has_more(&ids);)
        rtu_gfxr_destroy(capture, rtu_gfxr_u64(&ids));
}

/* Memory comes into being at its first use, so vkAllocateMemory and its extensions go unread. */
static void read_mapping(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_place place = rtu_gfxr_read_place(params);
    gfxr_object *object = rtu_gfxr_find_or_create(capture, place.object, GFXR_MEMORY);
    if (object)
        object->memory->mapped_offset = place.offset;
}

static void map(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    read_mapping(capture, params);
}

static void map_2(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_skip(params, "4");
    read_mapping(capture, params);
}

static void create_buffer(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    uint64_t usage = rtu_gfxr_vulkan_enter(params).usage;
    rtu_gfxr_skip(params, "4");
    rtu_buffer_command desc = {.size_bytes = rtu_gfxr_u64(params)};
    usage |= rtu_gfxr_u32(params);
    rtu_gfxr_skip(params, "8 *4");
    gfxr_object *object =
        rtu_gfxr_create_buffer(capture, rtu_gfxr_vulkan_read_created(params), desc);
    if (object)
        object->buffer.is_shader_writable = usage & USAGE_SHADER_WRITES;
}

static void read_binding(gfxr_capture *capture, gfxr_params *params)
{
    uint64_t buffer = rtu_gfxr_u64(params);
    gfxr_place place = rtu_gfxr_read_place(params);
    const gfxr_object *memory = rtu_gfxr_find_or_create(capture, place.object, GFXR_MEMORY);
    rtu_gfxr_bind(capture, rtu_gfxr_find(capture, buffer, GFXR_BUFFER), memory, place.offset);
}

static void bind(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    read_binding(capture, params);
}

static void bind_2(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "12");
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--) {
        rtu_gfxr_vulkan_read_head(params);
        read_binding(capture, params);
    }
}

static gfxr_object *read_addressed(gfxr_capture *capture, gfxr_params *params, gfxr_kind kind)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    return rtu_gfxr_find(capture, rtu_gfxr_u64(params), kind);
}

static void get_buffer_address(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_object *buffer = read_addressed(capture, params, GFXR_BUFFER);
    rtu_gfxr_set_address(capture, buffer, rtu_gfxr_u64(params));
}

/* It need not be the address of its place in its buffer. */
static void get_structure_address(gfxr_capture *capture, gfxr_params *params)
{
    gfxr_object *object = read_addressed(capture, params, GFXR_STRUCTURE);
    uint64_t address = rtu_gfxr_u64(params);
    if (!object || address == 0)
        return;
    object->structure.address = address;
    rtu_gfxr_link(capture, &capture->structure_addresses, rtu_gfxr_range(address, 1), object->id);
}

static void create_structure(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_skip(params, "4");
    gfxr_place place = rtu_gfxr_read_place(params);
    rtu_gfxr_skip(params, "20");
    gfxr_object *object =
        rtu_gfxr_create(capture, rtu_gfxr_vulkan_read_created(params), GFXR_STRUCTURE);
    if (object)
        object->structure.place = place;
}

static void set_name(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "8");
    rtu_gfxr_vulkan_enter(params);
    rtu_gfxr_skip(params, "4");
    uint64_t id = rtu_gfxr_u64(params);
    rtu_gfxr_rename(capture, id, rtu_gfxr_text(rtu_gfxr_array(params, 1), false).text);
}

/* Of a set only its TLAS is kept, to tell what a dispatch traces. */
static void update_descriptor_sets(gfxr_capture *capture, gfxr_params *params)
{
    rtu_gfxr_skip(params, "12");
    for (uint32_t count = rtu_gfxr_items(params, GFXR_HEAD_BYTES); count > 0; count--) {
        gfxr_params structures = rtu_gfxr_vulkan_read_head(params).structures;
        uint64_t id = rtu_gfxr_u64(params);
        rtu_gfxr_skip(params, "16 *20 *24 *8");
        gfxr_object *set = rtu_gfxr_has_more(&structures)
                               ? rtu_gfxr_find_or_create(capture, id, GFXR_DESCRIPTOR_SET)
                               : NULL;
        if (set)
            set->bound_structure = rtu_gfxr_u64(&structures);
    }
}

const gfxr_call rtu_gfxr_vulkan_object_calls[] = {
    {GFXR_VULKAN | 0x1016, "vkFreeMemory", destroy, ""},
    {GFXR_VULKAN | 0x1024, "vkDestroyFence", destroy, ""},
    {GFXR_VULKAN | 0x1029, "vkDestroySemaphore", destroy, ""},
    {GFXR_VULKAN | 0x1033, "vkDestroyBuffer", destroy, ""},
    {GFXR_VULKAN | 0x118f, "vkDestroyAccelerationStructureKHR", destroy, ""},
    {GFXR_VULKAN | 0x104e, "vkFreeDescriptorSets", destroy_several, ""},
    {GFXR_VULKAN | 0x1059, "vkFreeCommandBuffers", destroy_several, ""},
    {GFXR_VULKAN | 0x1017, "vkMapMemory", map, ""},
    {GFXR_VULKAN | 0x12fe, "vkMapMemory2", map_2, ""},
    {GFXR_VULKAN | 0x12c5, "vkMapMemory2KHR", map_2, ""},
    {GFXR_VULKAN | 0x1032, "vkCreateBuffer", create_buffer, ""},
    {GFXR_VULKAN | 0x101c, "vkBindBufferMemory", bind, ""},
    {GFXR_VULKAN | 0x108a, "vkBindBufferMemory2", bind_2, ""},
    {GFXR_VULKAN | 0x10f6, "vkBindBufferMemory2KHR", bind_2, ""},
    {GFXR_VULKAN | 0x1186, "vkGetBufferDeviceAddress", get_buffer_address, ""},
    {GFXR_VULKAN | 0x1178, "vkGetBufferDeviceAddressKHR", get_buffer_address, ""},
    {GFXR_VULKAN | 0x1157, "vkGetBufferDeviceAddressEXT", get_buffer_address, ""},
    {GFXR_VULKAN | 0x118e, "vkCreateAccelerationStructureKHR", create_structure, ""},
    {GFXR_VULKAN | 0x1200, "vkGetAccelerationStructureDeviceAddressKHR", get_structure_address, ""},
    {GFXR_VULKAN | 0x1123, "vkSetDebugUtilsObjectNameEXT", set_name, ""},
    {GFXR_VULKAN | 0x104f, "vkUpdateDescriptorSets", update_descriptor_sets, ""},
    {0},
};
