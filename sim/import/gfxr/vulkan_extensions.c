/*
 * Vulkan's chains of extension structures.
 *
 * A link holds its sType, the rest of the chain and then its own members, with no length. So each
 * type that may precede something of interest has to be known.
 */
#include "import/gfxr/calls.h"

enum structure_type {
    WRITE_DESCRIPTOR_STRUCTURES = 1000150007,
    SEMAPHORE_TYPE = 1000207002,
    TIMELINE_SUBMIT = 1000207003,
    BUFFER_USAGE_2 = 1000470006
};

enum {
    MAX_CHAIN_LENGTH = 32,
    SEMAPHORE_TYPE_TIMELINE = 1
};

static const struct {
    uint32_t type;
    const char *members;
} skipped_types[] = {
    {1000026001, "4"},                    /* VkDedicatedAllocationBufferCreateInfoNV */
    {1000060005, "4 *4 4 *4 4 *4"},       /* VkDeviceGroupSubmitInfo */
    {1000060013, "4 *4"},                 /* VkBindBufferMemoryDeviceGroupInfo */
    {1000072000, "4"},                    /* VkExternalMemoryBufferCreateInfo */
    {1000077000, "4"},                    /* VkExportSemaphoreCreateInfo */
    {1000116003, "4"},                    /* VkPerformanceQuerySubmitInfoKHR */
    {1000138002, "4 *1"},                 /* VkWriteDescriptorSetInlineUniformBlock */
    {1000145000, "4"},                    /* VkProtectedSubmitInfo */
    {1000244002, "8"},                    /* VkBufferDeviceAddressCreateInfoEXT */
    {1000257002, "8"},                    /* VkBufferOpaqueCaptureAddressCreateInfo */
    {1000375001, "4 8 4 *8 4 *8 8 8 *1"}, /* VkFrameBoundaryEXT */
    {1000453000, "4"},                    /* VkExternalMemoryAcquireUnmodifiedEXT */
    {1000505005, "8"},                    /* VkLatencySubmissionPresentIdNV */
    {1000545002, "*4"},                   /* VkBindMemoryStatus */
};

static void skip_members(gfxr_params *params, uint32_t type)
{
    for (size_t i = 0; i < RTU_COUNT_OF(skipped_types); i++) {
        if (skipped_types[i].type == type) {
            rtu_gfxr_skip(params, skipped_types[i].members);
            return;
        }
    }
    if (!params->is_unsound)
        params->unknown_extension = type;
    rtu_gfxr_give_up(params);
}

static void read_members(gfxr_params *params, uint32_t type, gfxr_extensions *found)
{
    if (type == WRITE_DESCRIPTOR_STRUCTURES) {
        found->structures = rtu_gfxr_counted_u64s(params);
    } else if (type == SEMAPHORE_TYPE) {
        found->is_timeline = rtu_gfxr_u32(params) == SEMAPHORE_TYPE_TIMELINE;
        found->first_value = rtu_gfxr_u64(params);
    } else if (type == TIMELINE_SUBMIT) {
        found->waited_values = rtu_gfxr_counted_u64s(params);
        found->signalled_values = rtu_gfxr_counted_u64s(params);
    } else if (type == BUFFER_USAGE_2) {
        found->usage = rtu_gfxr_u64(params);
    } else {
        skip_members(params, type);
    }
}

gfxr_extensions rtu_gfxr_vulkan_read_head(gfxr_params *params)
{
    uint32_t types[MAX_CHAIN_LENGTH];
    size_t length = 0;
    rtu_gfxr_skip(params, "4");
    while (rtu_gfxr_items(params, GFXR_HEAD_BYTES)) {
        if (length < MAX_CHAIN_LENGTH)
            types[length++] = rtu_gfxr_u32(params);
        else
            rtu_gfxr_give_up(params);
    }

    gfxr_params none = rtu_gfxr_params(params->end, 0);
    gfxr_extensions found = {.waited_values = none, .signalled_values = none, .structures = none};
    while (length > 0)
        read_members(params, types[--length], &found);
    return found;
}

gfxr_extensions rtu_gfxr_vulkan_enter(gfxr_params *params)
{
    if (!rtu_gfxr_items(params, GFXR_HEAD_BYTES))
        rtu_gfxr_give_up(params);
    return rtu_gfxr_vulkan_read_head(params);
}
