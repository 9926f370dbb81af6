/* LBVH in one bottom-up pass. A flag holds the node that arrived first, plus one. */
#pragma once

#include "job.cuh"

struct Climber {
    uint32_t node;
    uint32_t first;
    uint32_t last;
    rtu_box box;

    /* After an arrival. */
    uint32_t split;
    uint32_t sibling;
};

/* Returns whether it came second. */
DEVICE bool arrive(const Job &job, const uint32_t *keys, uint32_t active, Climber *own)
{
    uint32_t before = RTU_FARTHEST;
    uint32_t after = RTU_FARTHEST;
    if (own->first > 0)
        before = rtu_key_distance(keys[own->first - 1], keys[own->first], own->first - 1);
    if (own->last + 1 < active)
        after = rtu_key_distance(keys[own->last], keys[own->last + 1], own->last);

    if (before == after) {
        job.counters->root = own->node;
        return false;
    }
    own->split = after < before ? own->last : own->first - 1;
    own->sibling = atomic_swap(&job.arrival_flags[own->split], own->node + 1) - 1;
    return own->sibling != NOBODY;
}

__global__ void __launch_bounds__(GROUP) lbvh_kernel(Job job, const uint32_t *__restrict__ keys)
{
    stamp_time(job.stamp);

    // path: lbvh_start_and_arrive
    uint32_t active = job.counters->active;
    Climber own = {};
    own.first = own.last = thread_index();
    clear_queue_entry(job, own.first);
    bool is_climbing = own.first < active;
    if (is_climbing) {
        own.node = job.input.count + job.sorted[own.first];
        is_climbing = arrive(job, keys, active, &own);
    }
    if (is_climbing)
        own.box = box_of_points(load_record<InnerNode>(&job.nodes[own.node]).points);

        // path: lbvh_merge_and_arrive
#pragma unroll 1
    while (votes_for(is_climbing)) {
        if (is_climbing) {
            InnerNode sibling = load_record<InnerNode, true>(&job.nodes[own.sibling]);
            uint32_t sibling_size = own.sibling < job.input.count ? sibling.leaf_count : 1;
            bool is_left = own.split == own.last;
            own.first -= is_left ? 0 : sibling_size;
            own.last += is_left ? sibling_size : 0;
            own.box = rtu_box_merge(own.box, box_of_points(sibling.points));

            store_record(&job.nodes[own.split],
                         make_inner_node(own.box, is_left ? own.node : own.sibling,
                                         is_left ? own.sibling : own.node,
                                         own.last + 1 - own.first));
            own.node = own.split;
            fence();
            is_climbing = arrive(job, keys, active, &own);
        }
    }
    // path ends
}
