/* What the twin's kernels are given, and the binary tree's nodes in scratch. */
#pragma once

#include "wave.cuh"

constexpr uint32_t NOBODY = 0xffffffffU;
constexpr uint32_t GROUP = 64;
constexpr uint32_t WIDE_GROUP = 256;
constexpr uint32_t END_FLAGS = WAVE;

struct Counters {
    uint32_t bounds[6]; /* As ordered_bits() of the minima and of the negated maxima. */
    uint32_t active;
    uint32_t root;
    uint32_t pair_roots;
    uint32_t absorbed;
    uint32_t box_units;
    uint32_t leaves;
    uint32_t queue_length;
    uint32_t arrivals;
    uint32_t cluster_counts[2];
    uint32_t padding[16];
    uint32_t collapse_ended[END_FLAGS][32]; /* A copy to a line, so that polling has no hot spot. */
};

/* One geometry, or instances. */
struct Input {
    uint32_t count;
    uint32_t vertex_format;
    uint32_t vertex_stride_bytes;
    const uint8_t *vertices;
    const uint32_t *indices;
    const float *transform;
    const rtu_box *aabbs;
    const rtu_instance_desc *instances;
    const rtu_instance_desc *const *instance_pointers;
};

struct Structure {
    uint8_t *start;
    uint8_t *nodes; /* The header. */
    uint32_t *leaf_pointers;
    uint32_t leaves_offset;
};

/* A leaf is an rtu_primitive, or once paired an rtu_triangle_node. An inner node has this form. */
struct InnerNode {
    float points[3][3];
    uint32_t children[2];
    uint32_t leaf_count;
    uint32_t unused[4];
};

struct Job {
    Input input;
    Structure dest;
    rtu_header header;
    bool pairs;
    uint32_t radius;

    Counters *counters;
    InnerNode *nodes; /* Inner nodes, and from input.count onwards the leaves. */
    uint32_t *arrival_flags;
    uint32_t *sorted;
    uint32_t *pair_roots; /* A parent << 1, and which of its children. */
    uint32_t *work;
    uint64_t *queue;
    uint64_t *stamp;
};

/* Unsigned integers that sort as the floats do. */
DEVICE uint32_t ordered_bits(float value)
{
    uint32_t bits = rtu_float_bits(value);
    return bits ^ ((uint32_t)((int32_t)bits >> 31) | 0x80000000U);
}

DEVICE float ordered_float(uint32_t bits)
{
    return rtu_bits_float(bits ^ (~(uint32_t)((int32_t)bits >> 31) | 0x80000000U));
}

DEVICE rtu_box scene_bounds(const Counters *counters)
{
    rtu_box box;
    for (uint32_t axis = 0; axis < 3; axis++) {
        box.min[axis] = ordered_float(counters->bounds[axis]);
        box.max[axis] = -ordered_float(counters->bounds[3 + axis]);
    }
    return box;
}

template <typename To, typename From> DEVICE To read_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "a scratch node has one size");
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

DEVICE bool is_pair(const InnerNode &node)
{
    return read_as<rtu_triangle_node>(node).id != 0;
}

DEVICE rtu_box box_of_point(const float point[3])
{
    return {{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
}

DEVICE rtu_box box_of_points(const float points[3][3])
{
    return rtu_box_merge(rtu_box_merge(box_of_point(points[0]), box_of_point(points[1])),
                         box_of_point(points[2]));
}

/* Of any node, once pairs may exist. */
DEVICE rtu_box box_of_node(const InnerNode &node)
{
    rtu_box box = box_of_points(node.points);
    rtu_triangle_node pair = read_as<rtu_triangle_node>(node);
    return is_pair(node) ? rtu_box_merge(box, box_of_point(pair.vertices[3])) : box;
}

DEVICE InnerNode make_inner_node(rtu_box box, uint32_t left, uint32_t right, uint32_t leaf_count)
{
    return {{{box.min[0], box.min[1], box.min[2]},
             {box.max[0], box.max[1], box.max[2]},
             {box.min[0], box.min[1], box.min[2]}},
            {left, right},
            leaf_count,
            {}};
}

/* The whole wave calls this, with sizes of 0 in the lanes that made no node. */
DEVICE void list_pair_roots(const Job &job, uint32_t parent, uint32_t left_size,
                            uint32_t right_size)
{
    bool is_large = left_size + right_size > RTU_MAX_PAIRING_TRIANGLES;
    bool left_is_root = is_large && left_size > 1 && left_size <= RTU_MAX_PAIRING_TRIANGLES;
    bool right_is_root = is_large && right_size > 1 && right_size <= RTU_MAX_PAIRING_TRIANGLES;
    uint32_t lefts = votes_for(left_is_root);
    uint32_t rights = votes_for(right_is_root);
    if ((lefts | rights) == 0)
        return;

    uint32_t first = 0;
    if (lane_index() == 0)
        first = atomic_add(&job.counters->pair_roots, count_bits(lefts) + count_bits(rights));
    uint32_t place = from_lane(first, 0) + lanes_below(lefts) + lanes_below(rights);
    if (left_is_root)
        job.pair_roots[place] = parent << 1;
    if (right_is_root)
        job.pair_roots[place + left_is_root] = parent << 1 | 1;
}

DEVICE uint32_t *link_of(const Structure &structure, uint32_t pointer)
{
    return (uint32_t *)(structure.nodes - rtu_link_distance(pointer));
}

/* The collapse waits for entries to appear, so the pass before it empties the queue. */
DEVICE void clear_queue_entry(const Job &job, uint32_t index)
{
    if (index <= 2 * job.input.count / 3)
        job.queue[index] = 0;
}
