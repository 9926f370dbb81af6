/* The shader for given rays: each thread loads its ray, traces it, and stores a hit record. */
#include "bvh/leaf.h"
#include "ray/dispatch.h"

enum {
    LOW_24_BITS = 0xffffff
};

RTU_INLINE void write_record(const rtu_tracer *tracer, uint32_t lane, rtu_hit *record)
{
    *record = (rtu_hit){
        .t = tracer->lanes[lane].t_max,
        .instance = RTU_NO_INDEX,
        .geometry = RTU_NO_INDEX,
        .primitive = RTU_NO_INDEX,
        .any_hit_calls = tracer->any_hit_calls[lane],
        .instance_id = RTU_NO_INDEX,
        .hit_group = RTU_NO_INDEX,
    };
    if (!(tracer->waves[lane / RTU_WAVE_LANES].hit & rtu_lane_bit(lane)))
        return;

    const rtu_lane_hit *hit = &tracer->hits[lane];
    const rtu_instance_node *instance = rtu_tracer_instance(tracer, hit->instance);
    if (hit->kind == RTU_HIT_PROCEDURAL) {
        const rtu_procedural_node *leaf = hit->leaf;
        record->geometry = leaf->geometry_word & RTU_GEOMETRY_INDEX_MASK;
        record->primitive = leaf->primitive;
    } else {
        const rtu_triangle_node *leaf = hit->leaf;
        record->geometry = leaf->geometry_word & RTU_GEOMETRY_INDEX_MASK;
        record->primitive = leaf->primitives[hit->slot];
    }
    record->u = hit->u;
    record->v = hit->v;
    record->kind = hit->kind;
    record->instance = instance->instance_index;
    record->instance_id = instance->id_and_mask & LOW_24_BITS;
    record->hit_group = (instance->hit_group_and_flags & LOW_24_BITS) + record->geometry;
}

RTU_INLINE void prefetch_hits(uint8_t *hits, uint32_t count)
{
    const size_t host_line_bytes = 64;
    for (size_t offset = 0; offset < count * sizeof(rtu_hit); offset += host_line_bytes)
        __builtin_prefetch(hits + offset, 1, 2);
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
        if (job->dest.bytes)
            prefetch_hits(job->dest.bytes + first * sizeof(rtu_hit), count);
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
        rtu_hit *records = (rtu_hit *)job->dest.bytes + waves->indices[wave] * RTU_WAVE_LANES;
        RTU_EACH_LANE(lane, wave, masks[wave])
            write_record(tracer, lane, &records[lane % RTU_WAVE_LANES]);
        rtu_tracer_note(tracer, wave, RTU_RAY_PATH_STORE_HIT, rtu_lane_count(masks[wave]));
    }
    if (meter)
        rtu_meter_sweep(meter, RTU_STORE, job->dest.physical + first_ray * sizeof(rtu_hit),
                        ray_count * sizeof(rtu_hit));
}

void RTU_VEC(rtu_check_rays)(void *job, const rtu_chunk *chunk)
{
    const rtu_ray *rays = (const rtu_ray *)((const rtu_job *)job)->rays.bytes;
    for (uint64_t i = chunk->first; i < chunk->first + chunk->count; i++) {
        rtu_i32x8 sizes = (rtu_i32x8)rtu_load_f32x8(rays[i].origin) & INT32_MAX;
        bool has_nan = rtu_lane_bits(sizes > (int32_t)rtu_float_bits(RTU_INFINITY));
        if (has_nan || rays[i].t_min < 0 || rays[i].t_min > rays[i].t_max)
            rtu_note_finding(
                &chunk->worker->findings[has_nan ? RTU_FOUND_RAY_NAN : RTU_FOUND_RAY_EXTENT],
                (rtu_finding){.count = 1, .primitive = (uint32_t)i});
    }
}
