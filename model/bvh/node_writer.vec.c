/* The collapse's output: box nodes, leaves, parent links and leaf pointers, as real bytes. */
#include <stddef.h>

#include "bvh/binary_tree.h"
#include "bvh/collapse.h"

enum {
    PARTNER_MASK = (1 << RTU_PARTNER_BITS) - 1,
    LINK_BYTES = 4
};

static void queue_child_boxes(const rtu_build *build, const rtu_collapse_chunk *work,
                              rtu_collapse_task *queue, uint32_t *pointers)
{
    const rtu_structure_view view = build->view;
    const rtu_binary_node *nodes = build->nodes;
    uint32_t active = build->active;
    uint32_t count = work->inner.count;
    uint64_t offset = work->box_offset;

    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &nodes[work->inner.nodes[rtu_min32(i + RTU_PREFETCH_DISTANCE, count - 1)]]);
        uint32_t node = work->inner.nodes[i];
        uint32_t slot = work->inner.slots[i];
        bool is_fp32 = !work->takes_fp16[i];
        uint32_t pointer = rtu_node_pointer(offset, RTU_NODE_BOX16 + (uint32_t)is_fp32);

        queue[i] = (rtu_collapse_task){nodes[node].inner.left, nodes[node].inner.right,
                                       node - active, pointer};
        pointers[slot] = pointer;
        rtu_set_link(&view, pointer, work->tasks[slot / RTU_BOX_CHILDREN].pointer, is_fp32);
        offset += sizeof(rtu_box16_node) << is_fp32;
    }
}

/* Writes a leaf and the pointer to its second primitive. Returns the type that its parent names. */
RTU_INLINE uint32_t write_triangles(const rtu_primitive *primitives, uint32_t *leaf_pointers,
                                    const rtu_binary_node *leaf, void *to, uint64_t offset)
{
    const rtu_primitive *first = &primitives[leaf->leaf.primitive];
    uint32_t partner = leaf->leaf.partner;
    if (partner == RTU_NO_PARTNER) {
        rtu_encode_triangle(to, first);
        return RTU_NODE_TRIANGLE;
    }

    uint32_t rotations = partner >> RTU_PARTNER_BITS;
    rtu_encode_pair(to, first, rotations & 3U, &primitives[partner & PARTNER_MASK], rotations >> 2);
    leaf_pointers[partner & PARTNER_MASK] = rtu_node_pointer(offset, RTU_NODE_TRIANGLE_PAIR);
    return RTU_NODE_TRIANGLE_PAIR;
}

RTU_INLINE void write_leaves(const rtu_build *build, const rtu_collapse_chunk *work,
                             uint32_t *pointers, rtu_primitive_kind kind)
{
    const rtu_structure_view view = build->view;
    const rtu_binary_node *nodes = build->nodes;
    const rtu_primitive *primitives = build->primitives;
    const uint32_t *leaves = work->leaves.nodes;
    uint32_t count = work->leaves.count;
    uint64_t offset = work->leaf_offset;
    bool is_instance = kind == RTU_INSTANCES;

    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(&nodes[leaves[rtu_min32(i + 2 * RTU_PREFETCH_DISTANCE, count - 1)]]);
        const rtu_binary_node *ahead =
            &nodes[leaves[rtu_min32(i + RTU_PREFETCH_DISTANCE, count - 1)]];
        __builtin_prefetch(&view.leaf_pointers[ahead->leaf.primitive]);
        if (is_instance) {
            __builtin_prefetch(build->input.job->instances[ahead->leaf.primitive].desc);
        } else {
            __builtin_prefetch(&primitives[ahead->leaf.primitive]);
            __builtin_prefetch(&primitives[rtu_either(ahead->leaf.partner != RTU_NO_PARTNER,
                                                      ahead->leaf.partner & PARTNER_MASK, 0)]);
        }

        const rtu_binary_node *leaf = &nodes[leaves[i]];
        uint32_t primitive = leaf->leaf.primitive;
        void *to = view.nodes + offset;
        uint32_t type = is_instance ? RTU_NODE_INSTANCE : RTU_NODE_PROCEDURAL;
        if (is_instance)
            rtu_write_instance_node(to, build->input.job, primitive);
        else if (kind == RTU_AABBS)
            rtu_encode_procedural(to, &primitives[primitive]);
        else
            type = write_triangles(primitives, view.leaf_pointers, leaf, to, offset);

        uint32_t slot = work->leaves.slots[i];
        uint32_t pointer = rtu_node_pointer(offset, type);
        pointers[slot] = pointer;
        view.leaf_pointers[primitive] =
            kind == RTU_TRIANGLES ? rtu_node_pointer(offset, RTU_NODE_TRIANGLE) : pointer;
        rtu_set_link(&view, pointer, work->tasks[slot / RTU_BOX_CHILDREN].pointer, is_instance);
        offset += (uint64_t)RTU_NODE_UNIT_BYTES << is_instance;
    }
}

static double write_boxes(const rtu_build *build, const rtu_collapse_chunk *work,
                          const uint32_t *pointers)
{
    const rtu_structure_view view = build->view;
    const rtu_binary_node *nodes = build->nodes;
    const uint32_t flags_and_spares[4] = {view.header->box_flags * 0x01010101U};
    float scale = build->area_scale;
    uint32_t count = work->task_count;
    double cost = 0.0;

    for (uint32_t i = 0; i < count; i++) {
        rtu_wide_box boxes[RTU_BOX_CHILDREN];
        for (uint32_t slot = 0; slot < RTU_BOX_CHILDREN; slot++)
            boxes[slot] = nodes[work->children[RTU_BOX_CHILDREN * i + slot]].box;
        rtu_i32x4 children;
        memcpy(&children, &pointers[RTU_BOX_CHILDREN * i], sizeof children);

        uint32_t pointer = work->tasks[i].pointer;
        uint8_t *node = rtu_node_at(&view, pointer);
        cost += rtu_store_box_node(node, pointer, children, boxes, scale);
        if (rtu_pointer_type(pointer) == RTU_NODE_BOX32)
            memcpy(node + offsetof(rtu_box32_node, flags), flags_and_spares,
                   sizeof flags_and_spares);
    }
    return cost;
}

double rtu_write_nodes(const rtu_build *build, const rtu_collapse_chunk *work,
                       rtu_collapse_task *queue)
{
    uint32_t pointers[RTU_COLLAPSE_SLOTS];
    memset(pointers, 0xff, RTU_BOX_CHILDREN * work->task_count * sizeof *pointers);

    queue_child_boxes(build, work, queue + work->queue_place, pointers);
    if (build->input.kind == RTU_TRIANGLES)
        write_leaves(build, work, pointers, RTU_TRIANGLES);
    else
        write_leaves(build, work, pointers, build->input.kind);
    return write_boxes(build, work, pointers);
}

static void meter_links(const rtu_build *build, rtu_meter *meter, uint64_t offset,
                        uint64_t node_bytes)
{
    uint64_t link_bytes = node_bytes / RTU_NODE_UNIT_BYTES * LINK_BYTES;
    uint64_t first_link =
        build->view.nodes_physical - rtu_link_distance(rtu_node_pointer(offset, 0));
    rtu_meter_sweep(meter, RTU_STORE, first_link + LINK_BYTES - link_bytes, link_bytes);
}

/* A wave writes leaves for as long as any of its lanes has one left. */
static void meter_leaf_loop(rtu_meter *meter, const rtu_effort *path, const rtu_build *build,
                            const rtu_collapse_chunk *work)
{
    uint64_t wave_runs = 0;
    uint32_t longest = 0;
    for (uint32_t first = 0; first < work->task_count; first += RTU_WAVE_LANES) {
        uint32_t slots_with_leaves = 0;
        uint32_t end = RTU_BOX_CHILDREN * rtu_min32(first + RTU_WAVE_LANES, work->task_count);
        for (uint32_t slot = RTU_BOX_CHILDREN * first; slot < end; slot += RTU_LANES) {
            rtu_i32x8 children = (rtu_i32x8)rtu_load_u32x8(work->children + slot);
            slots_with_leaves |= rtu_lane_bits(children < (int32_t)build->active);
        }
        uint32_t runs = rtu_lane_count((slots_with_leaves | slots_with_leaves >> 4) & 0xfU);
        wave_runs += runs;
        longest = rtu_max32(longest, runs);
    }
    rtu_meter_run_some(meter, path, wave_runs, work->leaves.count, longest);
}

/* The primitives of the chunk's leaves, second triangles included, and the threads that write them.
 */
static rtu_lanes list_primitives(const rtu_build *build, const rtu_collapse_chunk *work,
                                 uint32_t *primitives, uint32_t *threads)
{
    const rtu_binary_node *nodes = build->nodes;
    uint32_t leaf_count = work->leaves.count;
    uint32_t count = 0;

    for (uint32_t i = 0; i < leaf_count; i++) {
        const rtu_binary_node *leaf = &nodes[work->leaves.nodes[i]];
        primitives[count] = leaf->leaf.primitive;
        primitives[count + 1] = leaf->leaf.partner & PARTNER_MASK;
        threads[count] = threads[count + 1] = work->leaves.slots[i] / RTU_BOX_CHILDREN;
        count += 1U + (leaf->leaf.partner != RTU_NO_PARTNER);
    }
    return (rtu_lanes){count, primitives, threads, 0};
}

void rtu_meter_node_writes(const rtu_build *build, rtu_meter *meter, const rtu_collapse_chunk *work)
{
    const rtu_structure_view *view = &build->view;
    bool is_instance = build->input.kind == RTU_INSTANCES;
    uint32_t primitives[2 * RTU_COLLAPSE_SLOTS + 1];
    uint32_t threads[2 * RTU_COLLAPSE_SLOTS + 1];
    rtu_lanes lanes = list_primitives(build, work, primitives, threads);

    /* The scratch leaf of an instance, and a lean one, hold only a box. */
    meter_leaf_loop(meter, is_instance ? &rtu_path_write_instance : &rtu_path_write_leaf, build,
                    work);
    if (is_instance || build->plan.lean_scratch)
        rtu_meter_refetch(&build->input, meter, build->primitives, lanes);

    uint64_t leaf_bytes =
        (uint64_t)work->leaves.count * rtu_leaf_bytes(rtu_header_type(view->header));
    uint64_t leaf_pointers =
        view->nodes_physical + 4 * (uint64_t)view->header->leaf_pointers_offset_by_4;
    rtu_meter_sweep(meter, RTU_STORE, view->nodes_physical + work->leaf_offset, leaf_bytes);
    meter_links(build, meter, work->leaf_offset, leaf_bytes);
    rtu_meter_gather(meter, RTU_STORE, rtu_words(leaf_pointers), lanes);

    uint32_t last_box = work->tasks[work->task_count - 1].pointer;
    uint64_t boxes_start = rtu_pointer_offset(work->tasks[0].pointer);
    uint64_t boxes_end = rtu_pointer_offset(last_box) +
                         (sizeof(rtu_box16_node) << (rtu_pointer_type(last_box) == RTU_NODE_BOX32));
    rtu_meter_run(meter, &rtu_path_collapse_write_box);
    rtu_meter_sweep(meter, RTU_STORE, view->nodes_physical + boxes_start, boxes_end - boxes_start);
    meter_links(build, meter, work->box_offset, rtu_child_box_bytes(work));
    rtu_meter_sweep(meter, RTU_STORE,
                    build->scratch.work_area +
                        (uint64_t)work->queue_place * RTU_COLLAPSE_TASK_BYTES,
                    (uint64_t)work->inner.count * RTU_COLLAPSE_TASK_BYTES);
}
