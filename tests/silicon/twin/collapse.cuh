/* The collapse: resident waves take 32 queue entries at a time, and spin until they appear. */
#pragma once

#include "encode.cuh"

struct Child {
    uint32_t node; /* NOBODY in an empty slot. */
    uint32_t children[2];
    bool is_pair;
    rtu_box box;
};

struct WideBox {
    Child slots[RTU_BOX_CHILDREN];
};

DEVICE Child load_child(const Job &job, uint32_t node)
{
    InnerNode loaded = load_record<InnerNode>(&job.nodes[node]);
    return {node, {loaded.children[0], loaded.children[1]}, is_pair(loaded), box_of_node(loaded)};
}

/* Field by field; a conditional store would move the slots from registers to memory. */
DEVICE Child choose(bool takes_first, Child first, Child second)
{
    second.node = takes_first ? first.node : second.node;
    second.is_pair = takes_first ? first.is_pair : second.is_pair;
    for (uint32_t side = 0; side < 2; side++)
        second.children[side] = takes_first ? first.children[side] : second.children[side];
    for (uint32_t axis = 0; axis < 3; axis++) {
        second.box.min[axis] = takes_first ? first.box.min[axis] : second.box.min[axis];
        second.box.max[axis] = takes_first ? first.box.max[axis] : second.box.max[axis];
    }
    return second;
}

template <uint32_t filled> DEVICE void open_largest(const Job &job, WideBox *wide, float scale)
{
    int32_t best = -1;
    uint32_t children[2] = {0, 0};
#pragma unroll
    for (uint32_t slot = 0; slot < filled; slot++) {
        const Child &child = wide->slots[slot];
        int32_t rank = RTU_OPENING_RANK(rtu_float_bits(rtu_box_area(child.box, scale)), slot);
        if (child.node < job.input.count && rank > best) {
            best = rank;
            children[0] = child.children[0];
            children[1] = child.children[1];
        }
    }
    if (best < 0)
        return;

    Child left = load_child(job, children[0]);
    wide->slots[filled] = load_child(job, children[1]);
#pragma unroll
    for (uint32_t slot = 0; slot < filled; slot++)
        wide->slots[slot] = choose(slot == 3 - (best & 3), left, wide->slots[slot]);
}

DEVICE rtu_box to_halves(rtu_box box, uint16_t halves[6])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        halves[axis] = rtu_half_round(box.min[axis], false);
        halves[3 + axis] = rtu_half_round(box.max[axis], true);
        box.min[axis] = rtu_half_to_float(halves[axis]);
        box.max[axis] = rtu_half_to_float(halves[3 + axis]);
    }
    return box;
}

template <bool instances>
DEVICE void write_leaf(const Job &job, const Child &child, uint32_t pointer)
{
    uint32_t primitive = child.node - job.input.count;
    uint8_t *to = job.dest.nodes + rtu_pointer_offset(pointer);
    job.dest.leaf_pointers[primitive] = pointer - child.is_pair;

    if (instances) {
        // path: write_instance, 4 copies
        rtu_instance_desc desc = load_instance(job.input, primitive);
        rtu_instance_node node;
        rtu_encode_instance(&node, &desc, primitive, header_of(desc.blas));
        store_record(to, node);
        link_of(job.dest, pointer)[-1] = 0;
    } else {
        // path: write_leaf, 4 copies
        rtu_primitive leaf = load_record<rtu_primitive>(&job.nodes[child.node]);
        rtu_triangle_node node = read_as<rtu_triangle_node>(leaf);
        if (child.is_pair)
            job.dest.leaf_pointers[node.primitives[1]] = pointer;
        else
            rtu_encode_triangle(&node, &leaf);
        store_record(to, node);
    }
    // path ends
}

DEVICE void write_box(const Job &job, const WideBox &wide, const uint32_t *pointers, uint32_t own,
                      uint16_t (*halves)[6])
{
    uint8_t *to = job.dest.nodes + rtu_pointer_offset(own);
    rtu_box32_node full = {};
    rtu_box16_node half;
#pragma unroll
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        full.children[slot] = half.children[slot] = pointers[slot];
        full.boxes[slot] = wide.slots[slot].box;
        full.flags[slot] = (uint8_t)job.header.box_flags;
        for (uint32_t k = 0; k < 6; k++)
            half.boxes[slot][k] = halves[slot][k];
    }
    if (rtu_pointer_type(own) == RTU_NODE_BOX16)
        store_record(to, half);
    else
        store_record(to, full);
}

/* What a lane needs of each list, ten bits each, and then where its share starts. */
struct Room {
    uint32_t box_unit;
    uint32_t leaf;
    uint32_t queue_place;
};

/* Whoever takes the last leaf tells the waiting waves that no entry will come. */
DEVICE Room reserve_room(const Job &job, Room needed, uint32_t all_leaves)
{
    uint32_t packed = needed.box_unit | needed.leaf << 10 | needed.queue_place << 20;
    uint32_t before = wave_prefix(packed);
    uint32_t total = from_lane(before + packed, WAVE - 1);

    uint32_t first = 0;
    if (lane_index() < 3)
        first =
            atomic_add(&job.counters->box_units + lane_index(), total >> 10 * lane_index() & 1023);
    if (from_lane(first, 1) + (total >> 10 & 1023) == all_leaves)
        publish(&job.counters->collapse_ended[lane_index()][0], 1U);
    return {from_lane(first, 0) + (before & 1023), from_lane(first, 1) + (before >> 10 & 1023),
            from_lane(first, 2) + (before >> 20)};
}

/* The whole wave calls this. A task is a pointer << 32 and a binary node; 0 is none. */
template <bool instances, bool fp16>
DEVICE void make_boxes(const Job &job, uint64_t task, float scale, uint32_t all_leaves)
{
    // path: collapse_start
    uint32_t own = (uint32_t)(task >> 32);
    WideBox wide;
#pragma unroll
    for (Child &child : wide.slots)
        child = {NOBODY, {0, 0}, false, rtu_box_empty()};
    if (task) {
        const InnerNode *node = &job.nodes[(uint32_t)task];
        wide.slots[0] = load_child(job, node->children[0]);
        wide.slots[1] = load_child(job, node->children[1]);
    }
    // path: collapse_open, 2 copies
    open_largest<2>(job, &wide, scale);
    open_largest<3>(job, &wide, scale);

    // path: collapse_write_box
    uint16_t halves[RTU_BOX_CHILDREN][6] = {};
    uint32_t units[RTU_BOX_CHILDREN];
    Room needed = {0, 0, 0};
#pragma unroll
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        const Child &child = wide.slots[slot];
        bool is_inner = child.node < job.input.count;
        units[slot] = is_inner ? 2 : 0;
        if (fp16) {
            // path: collapse_try_fp16
            float rounded_area = rtu_box_area(to_halves(child.box, halves[slot]), scale);
            if (rtu_takes_fp16(rtu_box_area(child.box, scale), rounded_area, 1.1F, false))
                units[slot] /= 2;
        }
        // path: collapse_write_box
        needed.box_unit += units[slot];
        needed.queue_place += is_inner;
        needed.leaf += !is_inner && child.node != NOBODY;
    }
    Room room = reserve_room(job, needed, all_leaves);

    /* The queue comes first, since other waves are waiting for it. */
    uint32_t pointers[RTU_BOX_CHILDREN];
#pragma unroll
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        const Child &child = wide.slots[slot];
        pointers[slot] = NOBODY;
        if (units[slot] > 0) {
            pointers[slot] = rtu_node_pointer((4 + (uint64_t)room.box_unit) * RTU_NODE_UNIT_BYTES,
                                              RTU_NODE_BOX16 + units[slot] - 1);
            publish(&job.queue[1 + room.queue_place++],
                    (uint64_t)pointers[slot] << 32 | child.node);
            room.box_unit += units[slot];
            link_of(job.dest, pointers[slot])[1 - (int32_t)units[slot]] = 0;
        } else if (child.node != NOBODY) {
            uint64_t offset =
                job.dest.leaves_offset + ((uint64_t)room.leaf++ << (instances ? 7 : 6));
            pointers[slot] =
                rtu_node_pointer(offset, instances ? RTU_NODE_INSTANCE : child.is_pair);
        }
        if (child.node != NOBODY)
            *link_of(job.dest, pointers[slot]) = own;
    }
    if (task)
        write_box(job, wide, pointers, own, halves);
#pragma unroll
    for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++) {
        if (units[slot] == 0 && wide.slots[slot].node != NOBODY)
            write_leaf<instances>(job, wide.slots[slot], pointers[slot]);
    }
    // path ends
}

template <bool instances, bool fp16>
__global__ void __launch_bounds__(GROUP) collapse_kernel(Job job)
{
    stamp_time(job.stamp);
    float scale = rtu_area_scale(scene_bounds(job.counters));
    uint32_t all_leaves = job.counters->active - job.counters->absorbed;
    uint32_t most_boxes = 2 * job.input.count / 3 + 1;
    uint64_t root_task = (uint64_t)RTU_ROOT_POINTER << 32 | job.counters->root;
    const uint32_t *ended = job.counters->collapse_ended[thread_index() / WAVE % END_FLAGS];
    if (thread_index() == 0) {
        *link_of(job.dest, RTU_ROOT_POINTER) = RTU_NO_NODE;
        link_of(job.dest, RTU_ROOT_POINTER)[-1] = 0;
    }

#pragma unroll 1
    for (uint32_t entry = thread_index(); entry - lane_index() < most_boxes;
         entry += grid_threads()) {
        // path: collapse_start
        bool is_waiting = entry < most_boxes;
#pragma unroll 1
        while (votes_for(is_waiting)) {
            uint64_t task = is_waiting ? poll(&job.queue[entry]) : 0;
            task = is_waiting && entry == 0 ? root_task : task;
            if (votes_for(task != 0)) {
                make_boxes<instances, fp16>(job, task, scale, all_leaves);
                is_waiting &= task == 0;
                continue;
            }

            // path ends
            /* An idle wave watches one entry, not 32. */
            const uint64_t *next =
                &job.queue[entry - lane_index() + lowest_bit(votes_for(is_waiting))];
            for (bool has_come = false; !has_come; back_off()) {
                uint32_t has_ended = poll(ended);
                has_come = votes_for(poll(next) != 0);
                if (votes_for(has_ended))
                    return;
            }
        }
    }
}
