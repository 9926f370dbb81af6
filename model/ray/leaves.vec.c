/* Leaves: the tests, then DXR's culling, opacity and any-hit for each candidate, and the commit. */
#include "ray/leaf_test.h"
#include "ray/tracer.h"

enum {
    FORCED_OPACITY = RTU_RAY_FORCE_OPAQUE | RTU_RAY_FORCE_NON_OPAQUE
};

/* How many of a wave's lanes took the candidates' branches. */
typedef struct {
    uint32_t opacity_loads;
    uint32_t any_hit_calls;
} candidate_counts;

RTU_INLINE uint32_t instance_flags_of(const rtu_tracer *tracer, uint32_t lane)
{
    return rtu_tracer_instance(tracer, tracer->instance[lane])->hit_group_and_flags >> 24;
}

/* The ray's flags beat the instance's, which beat the geometry's. */
RTU_INLINE bool is_opaque(const rtu_tracer *tracer, uint32_t lane, uint32_t leaf_id,
                          candidate_counts *counts)
{
    if (tracer->settings.flags & FORCED_OPACITY)
        return tracer->settings.flags & RTU_RAY_FORCE_OPAQUE;

    uint32_t instance_flags = instance_flags_of(tracer, lane);
    if (instance_flags & (RTU_INSTANCE_FORCE_OPAQUE | RTU_INSTANCE_FORCE_NON_OPAQUE))
        return instance_flags & RTU_INSTANCE_FORCE_OPAQUE;

    counts->opacity_loads++;
    return leaf_id & RTU_ID_OPAQUE;
}

/* Commits a candidate, unless its opacity is culled or the any-hit shader ignores it. */
RTU_INLINE void offer(rtu_tracer *tracer, uint32_t lane, uint32_t leaf_id, rtu_crossing crossing,
                      rtu_lane_hit hit, candidate_counts *counts)
{
    bool opaque = is_opaque(tracer, lane, leaf_id, counts);
    if (tracer->settings.flags & (opaque ? RTU_RAY_CULL_OPAQUE : RTU_RAY_CULL_NON_OPAQUE))
        return;
    if (!opaque) {
        counts->any_hit_calls++;
        tracer->any_hit_calls[lane]++;
        if (tracer->settings.any_hit_ignores)
            return;
    }

    hit.leaf = rtu_tracer_node(tracer, lane);
    hit.leaf_unit = tracer->header_units[lane] + (tracer->current[lane] >> 3);
    hit.instance = tracer->instance[lane];
    hit.u = crossing.u;
    hit.v = crossing.v;
    tracer->hits[lane] = hit;
    tracer->lanes[lane].t_max = crossing.t;

    rtu_wave *wave = &tracer->waves[lane / RTU_WAVE_LANES];
    wave->hit |= rtu_lane_bit(lane);
    if (tracer->settings.flags & RTU_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH)
        wave->active &= ~rtu_lane_bit(lane);
}

RTU_INLINE void offer_triangle(rtu_tracer *tracer, uint32_t lane, const rtu_projection *seen,
                               candidate_counts *counts)
{
    const rtu_lane *ray = &tracer->lanes[lane];
    const rtu_triangle_node *node = rtu_tracer_node(tracer, lane);
    uint32_t slot = rtu_pointer_type(tracer->current[lane]);
    uint32_t id = node->id >> 8 * slot;
    rtu_crossing crossing;
    if (!rtu_cross_triangle(&tracer->shears[lane], seen, id, &crossing) ||
        !(crossing.t > ray->t_min && crossing.t < ray->t_max))
        return;

    uint32_t instance_flags = instance_flags_of(tracer, lane);
    bool is_reversed = instance_flags & RTU_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE;
    bool is_front = crossing.is_front != is_reversed;
    uint32_t cull_flag = rtu_either(is_front, RTU_RAY_CULL_FRONT_FACING_TRIANGLES,
                                    RTU_RAY_CULL_BACK_FACING_TRIANGLES);
    if ((tracer->settings.flags & cull_flag) &&
        !(instance_flags & RTU_INSTANCE_TRIANGLE_CULL_DISABLE))
        return;

    rtu_lane_hit hit = {.kind = (uint8_t)rtu_either(is_front, RTU_HIT_FRONT, RTU_HIT_BACK),
                        .slot = (uint8_t)slot};
    offer(tracer, lane, id, crossing, hit, counts);
}

RTU_INLINE void note_candidates(rtu_tracer *tracer, uint32_t wave, candidate_counts counts)
{
    rtu_tracer_note(tracer, wave, RTU_RAY_PATH_LOAD_OPACITY, counts.opacity_loads);
    rtu_tracer_note(tracer, wave, RTU_RAY_PATH_ANY_HIT, counts.any_hit_calls);
}

void rtu_visit_triangles(rtu_tracer *tracer, const rtu_lane_list *list)
{
    uint32_t count = list->count;
    rtu_projection seen[RTU_TRACER_LANES];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lane = list->lanes[i];
        rtu_project(&tracer->shears[lane], (const rtu_triangle_node *)tracer->next_nodes[lane],
                    rtu_pointer_type(tracer->current[lane]), &seen[i]);
    }

    uint32_t candidates[RTU_TRACER_LANES];
    uint32_t candidate_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        candidates[candidate_count] = i;
        candidate_count += rtu_may_cross(&seen[i]);

        uint32_t lane = list->lanes[i];
        rtu_lane *ray = &tracer->lanes[lane];
        uint32_t pointer = tracer->current[lane];
        uint32_t slot = rtu_pointer_type(pointer);
        /* Slot 1 goes on to slot 0, which pops. */
        uint32_t popped = tracer->stacks[lane].entries[ray->stack_top - 1];
        ray->stack_top -= 1 - slot;
        rtu_tracer_go_to(tracer, lane, rtu_either(slot, pointer - 1, popped));
    }
    if (candidate_count == 0 || (tracer->settings.flags & RTU_RAY_SKIP_TRIANGLES))
        return;

    candidate_counts counts[RTU_TRACER_WAVES] = {{0}};
    for (uint32_t i = 0; i < candidate_count; i++) {
        uint32_t lane = list->lanes[candidates[i]];
        offer_triangle(tracer, lane, &seen[candidates[i]], &counts[lane / RTU_WAVE_LANES]);
    }
    for (uint32_t wave = 0; wave < RTU_TRACER_WAVES; wave++)
        note_candidates(tracer, wave, counts[wave]);
}

void rtu_visit_procedurals(rtu_tracer *tracer, uint32_t wave, uint32_t mask)
{
    bool is_skipped = tracer->settings.flags & RTU_RAY_SKIP_PROCEDURAL_PRIMITIVES;
    candidate_counts counts = {0};

    RTU_EACH_LANE(lane, wave, mask) {
        const rtu_procedural_node *node = rtu_tracer_node(tracer, lane);
        rtu_crossing crossing;
        if (!is_skipped && rtu_cross_box(&tracer->lanes[lane], &node->box, &crossing))
            offer(tracer, lane, node->id, crossing,
                  (rtu_lane_hit){.kind = RTU_HIT_PROCEDURAL, .slot = crossing.axis}, &counts);
        rtu_tracer_pop(tracer, lane);
    }
    rtu_tracer_note(tracer, wave, RTU_RAY_PATH_PROCEDURAL, is_skipped ? 0 : rtu_lane_count(mask));
    note_candidates(tracer, wave, counts);
}
