/* The parameters that calls of both APIs have in common. */
#include "import/gfxr/calls.h"

gfxr_place rtu_gfxr_read_place(gfxr_params *params)
{
    gfxr_place place = {.object = rtu_gfxr_u64(params)};
    place.offset = rtu_gfxr_u64(params);
    return place;
}

gfxr_work rtu_gfxr_read_rays(gfxr_params *params)
{
    gfxr_work work = {.kind = GFXR_WORK_RAYS};
    for (size_t i = 0; i < RTU_COUNT_OF(work.ray_size); i++)
        work.ray_size[i] = rtu_gfxr_u32(params);
    return work;
}

void rtu_gfxr_read_sources(gfxr_capture *capture, gfxr_params *params, gfxr_work *work)
{
    uint32_t count = rtu_gfxr_items(params, sizeof(uint64_t));
    gfxr_place *places = rtu_gfxr_allocate(capture, count, sizeof *places);
    work->items = places;
    work->item_count = places ? count : 0;
    for (uint32_t i = 0; i < work->item_count; i++) {
        uint64_t source = rtu_gfxr_u64(params);
        places[i] = capture->is_vulkan ? (gfxr_place){source, 0} : rtu_gfxr_at(source);
    }
}
