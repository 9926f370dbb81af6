/* The shader for given rays: each thread loads its ray, traces it, and stores a hit record. */
#include "bvh/leaf.h"
#include "ray/dispatch.h"

enum {
    LOW_24_BITS = 0xffffff
};

RTU_INLINE rtu_hit record_of(const rtu_tracer *tracer, uint32_t lane)
{
    rtu_hit record = {
        .t = tracer->lanes[lane].t_max,
        .instance = RTU_NO_INDEX,
        .geometry = RTU_NO_INDEX,
        .primitive = RTU_NO_INDEX,
        .any_hit_calls = tracer->any_hit_calls[lane],
        .instance_id = RTU_NO_INDEX,
        .hit_group = RTU_NO_INDEX,
    };
    if (!(tracer->waves[lane / RTU_WAVE_LANES].hit & rtu_lane_bit(lane)))
        return record;

    const rtu_lane_hit *hit = &tracer->hits[lane];
    const rtu_instance_node *instance = rtu_tracer_instance(tracer, hit->instance);
    if (hit->kind == RTU_HIT_PROCEDURAL) {
        const rtu_procedural_node *leaf = hit->leaf;
        record.geometry = leaf->geometry_word & RTU_GEOMETRY_INDEX_MASK;
        record.primitive = leaf->primitive;
    } else {
        const rtu_triangle_node *leaf = hit->leaf;
        record.geometry = leaf->geometry_word & RTU_GEOMETRY_INDEX_MASK;
        record.primitive = leaf->primitives[hit->slot];
    }
    record.u = hit->u;
    record.v = hit->v;
    record.kind = hit->kind;
    record.instance = instance->instance_index;
    record.instance_id = instance->id_and_mask & LOW_24_BITS;
    record.hit_group = (instance->hit_group_and_flags & LOW_24_BITS) + record.geometry;
    return record;
}

void RTU_VEC(rtu_shade_given)(const rtu_dispatch *dispatch, const rtu_wave_list *waves,
                              rtu_tracer *tracer)
{
    const rtu_job *job = dispatch->job;
    rtu_meter *meter = tracer->settings.meter;
    uint32_t masks[RTU_TRACER_WAVES] = {0};
    uint64_t first_ray = waves->indices[0] * RTU_WAVE_LANES;
    uint64_t ray_count = 0;

    for (uint32_t wave = 0; wave < waves->count; wave++) {
        uint64_t first = waves->indices[wave] * RTU_WAVE_LANES;
        uint32_t count = (uint32_t)rtu_min(dispatch->grid.width - first, RTU_WAVE_LANES);
        memcpy(&tracer->rays[RTU_WAVE_LANES * wave], job->rays.bytes + first * sizeof(rtu_ray),
               count * sizeof(rtu_ray));
        masks[wave] = (uint32_t)((UINT64_C(1) << count) - 1);
        ray_count += count;
        rtu_tracer_note(tracer, wave, RTU_RAY_PATH_LOAD_RAY, count);
    }
    if (meter)
        rtu_meter_sweep(meter, RTU_LOAD, job->rays.physical + first_ray * sizeof(rtu_ray),
                        ray_count * sizeof(rtu_ray));

    memset(tracer->any_hit_calls, 0, sizeof tracer->any_hit_calls);
    rtu_trace(tracer, masks);
    if (!job->dest.bytes)
        return;

    for (uint32_t wave = 0; wave < waves->count; wave++) {
        uint8_t *to = job->dest.bytes + waves->indices[wave] * RTU_WAVE_LANES * sizeof(rtu_hit);
        RTU_EACH_LANE(lane, wave, masks[wave]) {
            rtu_hit record = record_of(tracer, lane);
            memcpy(to + lane % RTU_WAVE_LANES * sizeof record, &record, sizeof record);
        }
        rtu_tracer_note(tracer, wave, RTU_RAY_PATH_STORE_HIT, rtu_lane_count(masks[wave]));
    }
    if (meter)
        rtu_meter_sweep(meter, RTU_STORE, job->dest.physical + first_ray * sizeof(rtu_hit),
                        ray_count * sizeof(rtu_hit));
}
