/* Pairing: a thread takes a subtree of at most eight triangles. Its lists are in LDS. */
#pragma once

#include "job.cuh"

constexpr uint32_t MOST_LEAVES = RTU_MAX_PAIRING_TRIANGLES;

/* A column for each thread. A link is a parent << 1, and which of its children. */
struct Subtrees {
    uint32_t inner[MOST_LEAVES - 1][GROUP];
    uint32_t inner_links[MOST_LEAVES - 1][GROUP];
    uint32_t leaves[MOST_LEAVES][GROUP];
    uint32_t leaf_links[MOST_LEAVES][GROUP];
    uint32_t hashes[MOST_LEAVES][3][GROUP];
};

DEVICE uint32_t *child_at(const Job &job, uint32_t link)
{
    return &job.nodes[link >> 1].children[link & 1];
}

/* Breadth first, as the model does. Returns the number of leaves. */
DEVICE uint32_t walk_subtree(const Job &job, Subtrees *trees, uint32_t root_link)
{
    // path: pair_start
    uint32_t own = thread_in_group();
    uint32_t inner_count = 1;
    uint32_t leaf_count = 0;
    trees->inner[0][own] = *child_at(job, root_link);
    trees->inner_links[0][own] = root_link;

    // path: pair_visit
#pragma unroll 1
    for (uint32_t i = 0; i < inner_count; i++) {
        uint32_t node = trees->inner[i][own];
        uint32_t children[2] = {job.nodes[node].children[0], job.nodes[node].children[1]};
        for (uint32_t side = 0; side < 2; side++) {
            bool is_leaf = children[side] >= job.input.count;
            (is_leaf ? trees->leaves[leaf_count] : trees->inner[inner_count])[own] = children[side];
            (is_leaf ? trees->leaf_links[leaf_count] : trees->inner_links[inner_count])[own] =
                node << 1 | side;
            leaf_count += is_leaf;
            inner_count += !is_leaf;
        }
    }
    // path ends
    return leaf_count;
}

DEVICE void hash_vertices(const Job &job, Subtrees *trees, uint32_t leaf_count)
{
    // path: pair_load_triangle
    uint32_t own = thread_in_group();
#pragma unroll 1
    for (uint32_t i = 0; i < leaf_count; i++) {
        rtu_primitive triangle = load_record<rtu_primitive>(&job.nodes[trees->leaves[i][own]]);
        for (uint32_t corner = 0; corner < 3; corner++)
            trees->hashes[i][corner][own] = rtu_position_hash(triangle.points[corner]);
    }
    // path ends
}

/* Bit 3e + f: edge e of a may be edge f of b. */
DEVICE uint32_t matching_edges(const Subtrees *trees, const uint32_t a_hashes[3], uint32_t b)
{
    uint32_t edge_bits = 0;
#pragma unroll
    for (uint32_t edges = 0; edges < 9; edges++) {
        uint32_t e = edges / 3;
        uint32_t f = edges % 3;
        bool matches = a_hashes[e] == trees->hashes[b][rtu_next_corner(f)][thread_in_group()] &&
                       a_hashes[rtu_next_corner(e)] == trees->hashes[b][f][thread_in_group()];
        edge_bits |= (uint32_t)matches << edges;
    }
    return edge_bits;
}

/* Brings a corner to the front by selects; indexing the points would put them in memory. */
DEVICE rtu_primitive turned(rtu_primitive triangle, uint32_t corner)
{
    rtu_primitive result = triangle;
    for (uint32_t k = 0; k < 9; k++) {
        const float(*points)[3] = triangle.points;
        result.points[k / 3][k % 3] = corner == 0   ? points[k / 3][k % 3]
                                      : corner == 1 ? points[(k / 3 + 1) % 3][k % 3]
                                                    : points[(k / 3 + 2) % 3][k % 3];
    }
    return result;
}

DEVICE bool try_to_join(const Job &job, uint32_t a_node, uint32_t b_node, uint32_t edges)
{
    uint32_t a_rotation = rtu_first_rotation(edges / 3);
    uint32_t b_rotation = rtu_second_rotation(edges % 3);
    rtu_primitive a = turned(load_record<rtu_primitive>(&job.nodes[a_node]), a_rotation);
    rtu_primitive b = turned(load_record<rtu_primitive>(&job.nodes[b_node]), b_rotation);
    if (!rtu_can_pair(&a, 1, &b, 2, true))
        return false;

    rtu_triangle_node pair;
    rtu_encode_pair(&pair, &a, 0, &b, 0);
    pair.id = rtu_slot_id(a_rotation, a.geometry_word) | rtu_slot_id(b_rotation, a.geometry_word)
                                                             << 8;
    store_record(&job.nodes[a_node], pair);
    return true;
}

/* The search and the join are apart, so that the lanes of a wave do each together. */
DEVICE uint32_t pair_leaves(const Job &job, Subtrees *trees, uint32_t leaf_count)
{
    uint32_t own = thread_in_group();
    uint32_t single = (1U << leaf_count) - 1;
    uint32_t pairs = 0;

#pragma unroll 1
    while (single & (single - 1)) {
        // path: pair_pick
        uint32_t a = highest_bit(single);
        single ^= 1U << a;
        uint32_t a_hashes[3] = {trees->hashes[a][0][own], trees->hashes[a][1][own],
                                trees->hashes[a][2][own]};
        uint32_t b = 0;
        uint32_t edge_bits = 0;

        // path: pair_compare
#pragma unroll 1
        for (uint32_t left = single; left && !edge_bits; left ^= 1U << b) {
            b = highest_bit(left);
            edge_bits = matching_edges(trees, a_hashes, b);
        }

        // path: pair_join
        if (edge_bits &&
            try_to_join(job, trees->leaves[a][own], trees->leaves[b][own], lowest_bit(edge_bits))) {
            *child_at(job, trees->leaf_links[b][own]) = NOBODY;
            single ^= 1U << b;
            pairs++;
        }
        // path ends
    }
    return pairs;
}

DEVICE void refit_subtree(const Job &job, const Subtrees *trees, uint32_t inner_count)
{
    // path: pair_refit
    uint32_t own = thread_in_group();
#pragma unroll 1
    for (uint32_t i = inner_count; i-- > 0;) {
        uint32_t node = trees->inner[i][own];
        uint32_t left = job.nodes[node].children[0];
        uint32_t right = job.nodes[node].children[1];
        if (left == NOBODY || right == NOBODY) {
            *child_at(job, trees->inner_links[i][own]) = rtu_min32(left, right);
            continue;
        }
        rtu_box box = rtu_box_merge(box_of_node(load_record<InnerNode>(&job.nodes[left])),
                                    box_of_node(load_record<InnerNode>(&job.nodes[right])));
        if (i > 0)
            store_record(&job.nodes[node], make_inner_node(box, left, right, 0));
    }
    // path ends
}

__global__ void __launch_bounds__(GROUP) pair_kernel(Job job)
{
    __shared__ Subtrees trees;
    stamp_time(job.stamp);

    uint32_t root_count = job.counters->pair_roots;
    uint32_t pairs = 0;
#pragma unroll 1
    for (uint32_t root = thread_index(); root < root_count; root += grid_threads()) {
        uint32_t leaf_count = walk_subtree(job, &trees, job.pair_roots[root]);
        hash_vertices(job, &trees, leaf_count);
        uint32_t joined = pair_leaves(job, &trees, leaf_count);
        if (joined > 0)
            refit_subtree(job, &trees, leaf_count - 1);
        pairs += joined;
    }

    pairs = wave_sum(pairs);
    if (lane_index() == 0 && pairs > 0)
        atomic_add(&job.counters->absorbed, pairs);
}
