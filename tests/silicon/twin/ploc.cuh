/* PLOC++ in one dispatch of resident groups, which wait for each other between rounds. */
#pragma once

#include "scan.cuh"

struct Cluster {
    uint32_t node; /* NOBODY in a thread that holds none. */
    uint32_t size;
    rtu_box box;
};

/* A group's clusters, a thread to each. */
struct Window {
    float min[3][WIDE_GROUP];
    float max[3][WIDE_GROUP];
    uint32_t nodes[WIDE_GROUP];
    uint32_t sizes[WIDE_GROUP];
    uint32_t choices[WIDE_GROUP];
    uint32_t totals[WIDE_GROUP / WAVE];
    Sums before;
};

struct Verdict {
    bool merges;
    bool stays;
    uint32_t partner;
    Sums within; /* Merges and survivors before this thread in the group. */
    Sums group;
};

DEVICE void put_cluster(Window *window, uint32_t place, const Cluster &cluster)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        window->min[axis][place] = cluster.box.min[axis];
        window->max[axis][place] = cluster.box.max[axis];
    }
    window->nodes[place] = cluster.node;
    window->sizes[place] = cluster.size;
}

DEVICE Cluster get_cluster(const Window *window, uint32_t place)
{
    Cluster cluster = {window->nodes[place], window->sizes[place], {}};
    for (uint32_t axis = 0; axis < 3; axis++) {
        cluster.box.min[axis] = window->min[axis][place];
        cluster.box.max[axis] = window->max[axis][place];
    }
    return cluster;
}

DEVICE Cluster load_cluster(const Job &job, const uint32_t *list, uint32_t position, uint32_t count)
{
    // path: ploc_load, 2 copies
    Cluster cluster = {NOBODY, 0, {}};
    if (position < count) {
        cluster.node = poll(&list[position]) + (list == job.sorted ? job.input.count : 0);
        InnerNode node = load_record<InnerNode, true>(&job.nodes[cluster.node]);
        cluster.box = box_of_points(node.points);
        cluster.size = cluster.node < job.input.count ? node.leaf_count : 1;
    }
    return cluster;
    // path ends
}

/* Each pair is ranked once, by its earlier cluster. end is where the window's clusters stop. */
DEVICE void choose_neighbours(Window *window, const Cluster &own, uint32_t end, uint32_t radius,
                              float scale, bool pairs_off)
{
    // path: ploc_scan_group, 2 copies
    uint32_t place = thread_in_group();
    uint32_t reach = own.node == NOBODY || pairs_off ? 0 : rtu_min32(radius, end - 1 - place);
    uint32_t best = NOBODY;
    if (pairs_off && own.node != NOBODY)
        best = RTU_NEIGHBOUR_RANK(0U, 0U, 1U) | (place % 2 == 0 ? RTU_LOOKS_FORWARD : 0);

        // path: ploc_distance, 2 copies
#pragma unroll 1
    for (uint32_t distance = 1; distance <= reach; distance++) {
        rtu_box both = rtu_box_merge(own.box, get_cluster(window, place + distance).box);
        uint32_t rank =
            RTU_NEIGHBOUR_RANK(rtu_float_bits(rtu_box_area(both, scale)), place, distance);
        atomic_min(&window->choices[place + distance], rank);
        best = rtu_min32(best, rank | RTU_LOOKS_FORWARD);
    }
    // path: ploc_scan_group, 2 copies
    atomic_min(&window->choices[place], best);
    group_barrier();
    // path ends
}

DEVICE Verdict find_mutual_choices(Window *window, bool is_own)
{
    // path: ploc_scan_group, 2 copies
    uint32_t place = thread_in_group();
    uint32_t choice = window->choices[place];
    bool looks_forward = choice & RTU_LOOKS_FORWARD;

    Verdict verdict;
    verdict.partner =
        looks_forward ? place + RTU_RANK_DISTANCE(choice) : place - RTU_RANK_DISTANCE(choice);
    bool is_mutual = is_own && (window->choices[verdict.partner] ^ choice) == RTU_LOOKS_FORWARD;
    verdict.merges = is_mutual && looks_forward;
    verdict.stays = is_own && (looks_forward || !is_mutual);

    uint32_t merging = votes_for(verdict.merges);
    uint32_t staying = votes_for(verdict.stays);
    Sums waves = sum_over_waves(count_bits(merging) | count_bits(staying) << 16, window->totals);
    verdict.within = {(waves.first & 0xffff) + lanes_below(merging),
                      (waves.first >> 16) + lanes_below(staying)};
    verdict.group = {waves.second & 0xffff, waves.second >> 16};
    return verdict;
    // path ends
}

DEVICE void merge(const Job &job, const Window *window, const Verdict &verdict, uint32_t first_node,
                  Cluster *own)
{
    // path: ploc_merge, 2 copies
    uint32_t sizes[2] = {0, 0};
    if (verdict.merges) {
        Cluster partner = get_cluster(window, verdict.partner);
        uint32_t parent = first_node + verdict.within.first;
        sizes[0] = own->size;
        sizes[1] = partner.size;
        own->box = rtu_box_merge(own->box, partner.box);
        own->size += partner.size;
        store_record(&job.nodes[parent],
                     make_inner_node(own->box, own->node, partner.node, own->size));
        own->node = parent;
    }
    // path: list_pair_roots, 2 copies
    if (job.pairs)
        list_pair_roots(job, own->node, sizes[0], sizes[1]);
    // path ends
}

struct Round {
    uint32_t index;
    uint32_t count;
    uint32_t first_node;
    bool pairs_off;
    const uint32_t *list;
    float scale;
};

DEVICE uint32_t *next_list(const Job &job, const Round &round)
{
    return job.work + (round.index + 1) % 2 * job.input.count;
}

DEVICE void advance(const Job &job, Round *round, uint32_t next_count)
{
    round->pairs_off = rtu_ploc_stalled(round->count, round->count - next_count);
    round->first_node += round->count - next_count;
    round->count = next_count;
    round->list = next_list(job, *round);
    round->index++;
}

/* A window overlaps its neighbours by twice the radius, and owns the clusters in between. */
DEVICE void run_tile(const Job &job, Window *window, const Round &round, uint32_t tile,
                     bool is_last)
{
    // path: ploc_load
    uint32_t margin = 2 * job.radius;
    uint32_t place = thread_in_group();
    uint32_t start = tile * (WIDE_GROUP - 2 * margin) - margin;
    Cluster own = load_cluster(job, round.list, start + place, round.count);
    bool is_own = own.node != NOBODY && place >= margin && place < WIDE_GROUP - margin;
    if (round.index == 0 && is_own)
        clear_queue_entry(job, start + place);
    put_cluster(window, place, own);
    window->choices[place] = NOBODY;
    group_barrier();

    choose_neighbours(window, own, rtu_min32(round.count - start, WIDE_GROUP), job.radius,
                      round.scale, round.pairs_off);
    Verdict verdict = find_mutual_choices(window, is_own);
    if (wave_in_group() == 0) {
        // path: look_back
        window->before =
            sums_before((uint64_t *)job.arrival_flags, tile, verdict.group, round.index + 1);
        if (is_last)
            job.counters->cluster_counts[round.index % 2] =
                window->before.second + verdict.group.second;
    }

    // path: ploc_load
    group_barrier();
    merge(job, window, verdict, round.first_node + window->before.first, &own);
    if (verdict.stays)
        next_list(job, round)[window->before.second + verdict.within.second] = own.node;
    group_barrier();
    // path ends
}

DEVICE void wait_for_groups(Counters *counters, uint32_t arrivals_due)
{
    group_barrier();
    if (thread_in_group() == 0) {
        fence();
        atomic_add(&counters->arrivals, 1);
        while (poll(&counters->arrivals) < arrivals_due)
            ;
    }
    group_barrier();
}

__global__ void __launch_bounds__(WIDE_GROUP) ploc_kernel(Job job)
{
    __shared__ Window window;
    stamp_time(job.stamp);

    Round round = {0,     job.counters->active, 0,
                   false, job.sorted,           rtu_area_scale(scene_bounds(job.counters))};
    uint32_t groups = grid_threads() / WIDE_GROUP;
    uint32_t arrivals_due = 0;
#pragma unroll 1
    while (round.count > WIDE_GROUP) {
        uint32_t tile_clusters = WIDE_GROUP - 4 * job.radius;
        uint32_t tiles = (round.count + tile_clusters - 1) / tile_clusters;
        if (group_index() >= tiles)
            return;
#pragma unroll 1
        for (uint32_t tile = group_index(); tile < tiles; tile += groups)
            run_tile(job, &window, round, tile, tile + 1 == tiles);

        arrivals_due += rtu_min32(tiles, groups);
        wait_for_groups(job.counters, arrivals_due);
        advance(job, &round, poll(&job.counters->cluster_counts[round.index % 2]));
    }
    if (group_index() > 0)
        return;

    /* One group keeps the rest in LDS. */
    uint32_t place = thread_in_group();
    Cluster own = load_cluster(job, round.list, place, round.count);
    if (round.index == 0)
        clear_queue_entry(job, place);
    put_cluster(&window, place, own);
#pragma unroll 1
    while (round.count > 1) {
        // path: ploc_repack
        window.choices[place] = NOBODY;
        group_barrier();
        own = get_cluster(&window, place);
        own.node = place < round.count ? own.node : NOBODY;

        choose_neighbours(&window, own, round.count, job.radius, round.scale, round.pairs_off);
        Verdict verdict = find_mutual_choices(&window, own.node != NOBODY);
        merge(job, &window, verdict, round.first_node, &own);
        group_barrier();
        if (verdict.stays)
            put_cluster(&window, verdict.within.second, own);
        advance(job, &round, verdict.group.second);
        // path ends
    }
    if (place == 0)
        job.counters->root = own.node;
}
