/*
 * The choices that shape a tree: PLOC's neighbour, a triangle's partner, the child to open, fp16.
 *
 * Ranks are integers that carry their own tie-break, so a plain minimum or maximum decides. Those
 * that are macros also take vectors.
 */
#ifndef RTU_BVH_CHOICE_H
#define RTU_BVH_CHOICE_H

#include "bvh/leaf.h"

enum {
    RTU_MAX_PLOC_RADIUS = 32,
    RTU_LOOKS_FORWARD = 1, /* Added to a rank by the earlier of its two clusters. */
    RTU_MAX_PAIRING_TRIANGLES = 8
};

/*
 * Of merging the cluster at position with the one distance after it; the lowest wins. Among equal
 * areas the nearer wins and then the even position, so that identical boxes pair off in one round.
 */
#define RTU_NEIGHBOUR_RANK(area_bits, position, distance)                                          \
    (((area_bits) & ~127U) | ((distance)-1U) << 2 | ((position)&1U) << 1)
#define RTU_RANK_DISTANCE(rank) ((((rank) >> 2) & 31U) + 1U)

/*
 * Steadily widening gaps make everyone choose the same way, and one pair merges in each round.
 * After a round that stalled, clusters pair off in order, which bounds the rounds by a logarithm.
 */
RTU_INLINE bool rtu_ploc_stalled(uint32_t clusters, uint32_t merges)
{
    return merges < clusters / 32;
}

/* Of opening an inner node while collapsing; the highest wins, and among equals the first slot. */
#define RTU_OPENING_RANK(area_bits, slot) (((area_bits)&0x7ffffffc) | (3 - (slot)))

RTU_INLINE bool rtu_same_vertex(const rtu_primitive *a, uint32_t a_corner, const rtu_primitive *b,
                                uint32_t b_corner, bool by_position)
{
    if (!by_position)
        return a->vertices[a_corner] == b->vertices[b_corner];

    uint32_t difference = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        difference |=
            rtu_float_bits(a->points[a_corner][axis]) ^ rtu_float_bits(b->points[b_corner][axis]);
    return difference == 0;
}

/* Equal for equal positions, so it rules out most candidates cheaply. */
RTU_INLINE uint32_t rtu_position_hash(const float point[3])
{
    uint32_t y = rtu_float_bits(point[1]);
    uint32_t z = rtu_float_bits(point[2]);
    return rtu_float_bits(point[0]) + (y << 11 | y >> 21) + (z << 22 | z >> 10);
}

RTU_INLINE uint32_t rtu_next_corner(uint32_t corner)
{
    return (1U << corner) & 3U;
}

/* Edge e runs from corner e to the next. The two must run opposite ways, to keep both windings. */
RTU_INLINE bool rtu_can_pair(const rtu_primitive *a, uint32_t a_edge, const rtu_primitive *b,
                             uint32_t b_edge, bool by_position)
{
    return a->geometry_word == b->geometry_word &&
           rtu_same_vertex(a, a_edge, b, rtu_next_corner(b_edge), by_position) &&
           rtu_same_vertex(a, rtu_next_corner(a_edge), b, b_edge, by_position);
}

/* For rtu_encode_pair(), from each triangle's shared edge. */
RTU_INLINE uint32_t rtu_first_rotation(uint32_t edge)
{
    return rtu_next_corner(rtu_next_corner(edge));
}

RTU_INLINE uint32_t rtu_second_rotation(uint32_t edge)
{
    return rtu_next_corner(edge);
}

/* A box beyond fp16's range rounds to an area that is infinite or NaN. */
RTU_INLINE bool rtu_takes_fp16(float area, float rounded_area, float max_growth, bool forced)
{
    return rounded_area <= (forced ? RTU_FLOAT_MAX : area * max_growth);
}

#endif
