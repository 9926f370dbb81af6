/* An update of a structure with fp32 boxes and no pairs: new leaves, then a climb. */
#pragma once

#include "encode.cuh"

struct Parent {
    uint32_t pointer;
    uint32_t slot;
    uint32_t box_children;
};

DEVICE uint32_t *update_queue(const Job &job)
{
    return job.work;
}

DEVICE uint32_t *arrivals_at(const Job &job, uint32_t pointer)
{
    return job.work + (job.input.count + 1) / 2 + ((pointer >> 3) - (RTU_ROOT_POINTER >> 3));
}

/* Finds a node's slot in its parent. */
DEVICE Parent find_parent(const Job &job, uint32_t pointer)
{
    Parent parent = {*link_of(job.dest, pointer), 0, 0};
    uint4 loaded = *(const uint4 *)(job.dest.nodes + rtu_pointer_offset(parent.pointer));
    uint32_t children[RTU_BOX_CHILDREN] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        parent.slot = children[slot] == pointer ? slot : parent.slot;
        parent.box_children += rtu_pointer_is_box(children[slot]);
    }
    return parent;
}

DEVICE void store_in_parent(const Job &job, const Parent &parent, const rtu_box &box)
{
    rtu_box32_node *node = (rtu_box32_node *)(job.dest.nodes + rtu_pointer_offset(parent.pointer));
    uint64_t parts[3];
    __builtin_memcpy(parts, &box, sizeof parts);
    for (uint32_t i = 0; i < 3; i++)
        ((uint64_t *)&node->boxes[parent.slot])[i] = parts[i];
}

template <bool instances> __global__ void __launch_bounds__(GROUP) update_encode_kernel(Job job)
{
    stamp_time(job.stamp);

    // path: update_leaf
    uint32_t index = thread_index();
    Parent parent = {0, 1, 0};
    if (index < job.input.count) {
        uint32_t leaf = job.dest.leaf_pointers[index];
        rtu_primitive primitive = fetch_primitive<instances>(job.input, index);
        uint8_t *node = job.dest.nodes + rtu_pointer_offset(leaf);
        parent = find_parent(job, leaf);

        if (instances) {
            // path: write_instance
            rtu_instance_desc desc = load_instance(job.input, index);
            rtu_instance_node instance;
            rtu_encode_instance(&instance, &desc, index, header_of(desc.blas));
            store_record(node, instance);
        } else {
            // path: update_leaf
            rtu_triangle_node triangle;
            rtu_encode_triangle(&triangle, &primitive);
            triangle.id = ((const rtu_triangle_node *)node)->id;
            store_record(node, triangle);
        }
        store_in_parent(job, parent, box_of_points(primitive.points));

        uint32_t counters = 2 * ((const rtu_header *)job.dest.nodes)->box32_count - 1;
        for (uint32_t i = index; i < counters; i += job.input.count)
            arrivals_at(job, RTU_ROOT_POINTER)[i] = 0;
    }

    bool queues_parent = parent.slot == 0 && parent.box_children == 0;
    uint32_t place = wave_append(&job.counters->queue_length, queues_parent);
    if (queues_parent)
        update_queue(job)[place] = parent.pointer;
    // path ends
}

/* Returns the parent if this lane was the last to arrive there, or NOBODY. */
DEVICE uint32_t refit_box(const Job &job, uint32_t pointer)
{
    // path: refit_box
    rtu_box32_node node =
        load_record<rtu_box32_node, true>(job.dest.nodes + rtu_pointer_offset(pointer));
    rtu_box box = rtu_box_merge(rtu_box_merge(node.boxes[0], node.boxes[1]),
                                rtu_box_merge(node.boxes[2], node.boxes[3]));
    if (pointer == RTU_ROOT_POINTER) {
        // path ends
        ((rtu_header *)job.dest.nodes)->root_box = box;
        job.counters->queue_length = 0;
        return NOBODY;
    }

    // path: refit_box
    Parent parent = find_parent(job, pointer);
    store_in_parent(job, parent, box);
    fence();
    return atomic_add(arrivals_at(job, parent.pointer), 1) + 1 == parent.box_children
               ? parent.pointer
               : NOBODY;
    // path ends
}

__global__ void __launch_bounds__(GROUP) refit_kernel(Job job)
{
    stamp_time(job.stamp);
    uint32_t queue_length = job.counters->queue_length;
#pragma unroll 1
    for (uint32_t first = thread_index() - lane_index(); first < queue_length;
         first += grid_threads()) {
        uint32_t place = first + lane_index();
        uint32_t pointer = place < queue_length ? update_queue(job)[place] : NOBODY;
#pragma unroll 1
        while (votes_for(pointer != NOBODY)) {
            if (pointer != NOBODY)
                pointer = refit_box(job, pointer);
        }
    }
}
