/*
 * LBVH in one bottom-up pass (Apetrei, 2014).
 *
 * On the GPU a thread starts at each leaf, and swaps its range into the arrival flag of the split
 * whose keys are nearer. The first to arrive stops; the second makes the node and climbs on. Here
 * the taller child always arrives last, so the nodes of one height are made in one step: those
 * whose split is nearer than both of its neighbours. Inner node k splits after sorted position k.
 *
 * A chunk climbs as far as its own leaves allow; a second kernel finishes what the chunks left.
 */
#include "bvh/binary_tree.h"
#include "bvh/morton.h"

enum {
    HEIGHT_SHIFT = 24,
    THREAD_MASK = (1 << HEIGHT_SHIFT) - 1,
    /* A round looks two entries back, and whole vectors forward. */
    MARGIN = RTU_LANES,
    LIST_ARRAYS = 4,
    MERGE_ARRAYS = 5,
    CLIMB_ARRAYS = 2 * LIST_ARRAYS + MERGE_ARRAYS,
    /* What is left of a chunk is a rising and a falling flank, with a subtree for each key bit. */
    MOST_LEFT_BY_A_CHUNK = 2 * (RTU_MORTON_BITS + RTU_PARTNER_BITS + 1)
};

/* Subtrees in sorted order. */
typedef struct {
    uint32_t *nodes;
    uint32_t *splits;    /* The position of its last leaf. */
    uint32_t *distances; /* To the next subtree. Entry -1 is to the one before the list. */
    uint32_t *climbers;  /* Its height << HEIGHT_SHIFT, and the thread that carries it. */
    uint32_t count;
} subtree_list;

typedef struct {
    uint32_t *parents;
    uint32_t *lefts;
    uint32_t *rights;
    uint32_t *siblings; /* The child that arrived first. */
    uint32_t *threads;
    uint32_t count;
} merge_list;

typedef struct {
    subtree_list list;
    subtree_list next;
    merge_list merges;
} climb;

typedef struct {
    rtu_build *build;
    rtu_turn turn;
    climb top;
} lbvh_pass;

#define ARRAY_WORDS(subtrees) ((size_t)(subtrees) + 2 * MARGIN)

static climb carve_climb(uint32_t *words, uint32_t subtrees)
{
    uint32_t *arrays[CLIMB_ARRAYS];
    for (size_t i = 0; i < CLIMB_ARRAYS; i++) {
        memset(words + i * ARRAY_WORDS(subtrees), 0, MARGIN * sizeof *words);
        arrays[i] = words + i * ARRAY_WORDS(subtrees) + MARGIN;
    }
    return (climb){{arrays[0], arrays[1], arrays[2], arrays[3], 0},
                   {arrays[4], arrays[5], arrays[6], arrays[7], 0},
                   {arrays[8], arrays[9], arrays[10], arrays[11], arrays[12], 0}};
}

/* Whether each subtree merges with the one after it. */
RTU_INLINE rtu_i32x8 merges_with_next(const uint32_t *distances)
{
    rtu_u32x8 distance = rtu_load_u32x8(distances);
    return (distance < rtu_load_u32x8(distances - 1)) & (distance < rtu_load_u32x8(distances + 1));
}

/* A merged subtree takes over its right child's entry. Climbers are kept only for the meter. */
RTU_INLINE void find_merges(climb *state, uint32_t first_inner, bool keep_climbers)
{
    subtree_list list = state->list;
    subtree_list next = state->next;
    merge_list merges = state->merges;
    next.count = 0;
    merges.count = 0;

    /* Zeros before and after the two outer distances keep those from merging. */
    rtu_store_u32x8(list.distances + list.count, rtu_splat(0));
    next.distances[-1] = list.distances[-1];

    for (uint32_t i = 0; i < list.count; i += RTU_LANES) {
        uint32_t present = rtu_first_lanes(list.count - i);
        rtu_i32x8 is_right = merges_with_next(list.distances + i - 1);
        uint32_t merged = rtu_lane_bits(is_right) & present;
        uint32_t kept = ~rtu_lane_bits(merges_with_next(list.distances + i)) & present;
        rtu_u32x8 pack_merged = rtu_packing(merged);
        rtu_u32x8 pack_kept = rtu_packing(kept);

        rtu_u32x8 left = rtu_load_u32x8(list.nodes + i - 1);
        rtu_u32x8 right = rtu_load_u32x8(list.nodes + i);
        rtu_u32x8 parent = rtu_load_u32x8(list.splits + i - 1) + first_inner;
        rtu_store_packed(merges.parents + merges.count, parent, pack_merged);
        rtu_store_packed(merges.lefts + merges.count, left, pack_merged);
        rtu_store_packed(merges.rights + merges.count, right, pack_merged);
        rtu_store_packed(next.nodes + next.count, rtu_select(is_right, parent, right), pack_kept);
        rtu_store_packed(next.splits + next.count, rtu_load_u32x8(list.splits + i), pack_kept);
        rtu_store_packed(next.distances + next.count, rtu_load_u32x8(list.distances + i),
                         pack_kept);

        if (keep_climbers) {
            rtu_u32x8 left_climber = rtu_load_u32x8(list.climbers + i - 1);
            rtu_u32x8 right_climber = rtu_load_u32x8(list.climbers + i);
            rtu_i32x8 left_is_last = (rtu_i32x8)left_climber > (rtu_i32x8)right_climber;
            rtu_u32x8 last = rtu_select(left_is_last, left_climber, right_climber);
            rtu_store_packed(merges.siblings + merges.count, rtu_select(left_is_last, right, left),
                             pack_merged);
            rtu_store_packed(merges.threads + merges.count, last & THREAD_MASK, pack_merged);
            rtu_store_packed(next.climbers + next.count,
                             rtu_select(is_right, last + (1U << HEIGHT_SHIFT), right_climber),
                             pack_kept);
        }
        merges.count += rtu_lane_count(merged);
        next.count += rtu_lane_count(kept);
    }

    state->list = next;
    state->next = list;
    state->merges = merges;
}

/* Uses up the merge list. */
static void meter_merges(const rtu_build *build, rtu_meter *meter, merge_list merges,
                         bool between_leaves)
{
    rtu_lanes lanes = {merges.count, merges.parents, merges.threads, 0};
    for (uint32_t i = 0; i < merges.count; i++)
        merges.parents[i] -= build->active;

    rtu_meter_run_threads(meter, &rtu_path_lbvh_merge_and_arrive, merges.threads, merges.count);
    rtu_meter_gather(meter, RTU_ATOMIC, rtu_words(build->scratch.arrival_flags), lanes);

    /* A climber still has its own box in registers, unless it has only just left its leaf. */
    if (between_leaves) {
        rtu_meter_nodes(build, meter, RTU_LOAD, rtu_scratch_boxes(build),
                        (rtu_lanes){merges.count, merges.rights, merges.threads, 0}, merges.rights);
    }
    rtu_meter_nodes(build, meter, RTU_COHERENT_LOAD, rtu_scratch_boxes(build),
                    (rtu_lanes){merges.count, merges.siblings, merges.threads, 0}, merges.siblings);
    rtu_meter_gather(meter, RTU_STORE, rtu_scratch_nodes(build), lanes);
}

/* Above the chunks, each climber is the last of its wave. */
static void give_each_a_wave(merge_list merges)
{
    for (uint32_t i = 0; i < merges.count; i++)
        merges.threads[i] *= RTU_WAVE_LANES;
}

static void climb_all(const rtu_build *build, rtu_meter *meter, climb *state, bool from_leaves)
{
    for (uint32_t round = 0; state->list.count > 1; round++) {
        if (meter)
            find_merges(state, build->active, true);
        else
            find_merges(state, build->active, false);

        merge_list merges = state->merges;
        if (merges.count == 0)
            return;
        rtu_make_parents(build, merges.parents, merges.lefts, merges.rights, merges.count);

        if (meter && !from_leaves)
            give_each_a_wave(merges);
        if (meter)
            meter_merges(build, meter, merges, from_leaves && round == 0);
    }
}

RTU_INLINE uint32_t distance_after(const uint64_t *sorted, uint32_t position)
{
    return rtu_key_distance((uint32_t)(sorted[position] >> 32),
                            (uint32_t)(sorted[position + 1] >> 32), position);
}

static void list_leaves(const rtu_build *build, const rtu_chunk *chunk, subtree_list *list)
{
    const uint64_t *sorted = build->sorted;
    uint32_t first = (uint32_t)chunk->first;
    uint32_t count = chunk->count;
    uint32_t *distances = list->distances;

    for (uint32_t i = 0; i < count; i += RTU_LANES) {
        rtu_store_u32x8(list->nodes + i, RTU_LANE_INDICES + first + i);
        rtu_store_u32x8(list->splits + i, RTU_LANE_INDICES + first + i);
        rtu_store_u32x8(list->climbers + i, RTU_LANE_INDICES + i);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        distances[i] =
            rtu_key_distance((uint32_t)(sorted[first + i] >> 32),
                             (uint32_t)(sorted[first + i + 1] >> 32), first + (uint32_t)i);
    }

    uint32_t last = first + count - 1;
    distances[-1] = first > 0 ? distance_after(sorted, first - 1) : RTU_FARTHEST;
    distances[count - 1] = last + 1 < build->active ? distance_after(sorted, last) : RTU_FARTHEST;
    list->count = count;
}

static void append_to_top(subtree_list *top, subtree_list rest)
{
    for (uint32_t i = 0; i < rest.count; i++) {
        uint32_t place = top->count++;
        top->nodes[place] = rest.nodes[i];
        top->splits[place] = rest.splits[i];
        top->distances[place] = rest.distances[i];
        top->climbers[place] = (rest.climbers[i] & ~(uint32_t)THREAD_MASK) | place;
    }
}

/* Each flag sees one first arrival, wherever it comes from, so together those are a sweep. */
static void meter_start(const rtu_build *build, const rtu_chunk *chunk)
{
    rtu_meter *meter = chunk->meter;
    rtu_meter_run(meter, &rtu_path_lbvh_start_and_arrive);
    rtu_meter_queue_clearing(build, chunk);
    rtu_meter_stream(meter, RTU_LOAD, build->scratch.sorted_indices, sizeof(uint32_t));
    rtu_meter_stream(meter, RTU_LOAD, build->scratch.work_area, sizeof(uint32_t));
    rtu_meter_stream(meter, RTU_ATOMIC, build->scratch.arrival_flags, sizeof(uint32_t));
    meter->demand.atomics += chunk->count;
}

static void climb_from_leaves(void *context, const rtu_chunk *chunk)
{
    lbvh_pass *pass = context;
    uint32_t words[CLIMB_ARRAYS * ARRAY_WORDS(RTU_CHUNK_THREADS)];
    climb state = carve_climb(words, chunk->count);

    rtu_make_leaves(pass->build, (uint32_t)chunk->first, chunk->count);
    list_leaves(pass->build, chunk, &state.list);
    if (chunk->meter)
        meter_start(pass->build, chunk);
    climb_all(pass->build, chunk->meter, &state, true);

    rtu_turn_wait(&pass->turn, chunk->index);
    append_to_top(&pass->top.list, state.list);
    rtu_turn_pass(&pass->turn, chunk->index);
}

static uint32_t tallest(subtree_list list)
{
    uint32_t height = 0;
    for (uint32_t i = 0; i < list.count; i++)
        height = rtu_max32(height, list.climbers[i] >> HEIGHT_SHIFT);
    return height;
}

static void climb_to_root(void *context, const rtu_chunk *chunk)
{
    lbvh_pass *pass = context;
    uint32_t height_before = tallest(pass->top.list);
    climb_all(pass->build, chunk->meter, &pass->top, false);

    /* The GPU has no chunks: its longest chain is the root's height, part of which is counted. */
    if (chunk->meter) {
        chunk->meter->chain = (rtu_effort){0};
        rtu_meter_run_some(chunk->meter, &rtu_path_lbvh_merge_and_arrive, 0, 0,
                           tallest(pass->top.list) - height_before);
    }
}

void RTU_VEC(rtu_build_lbvh)(rtu_build *build)
{
    rtu_runner *runner = build->runner;
    uint32_t most_left =
        (uint32_t)rtu_div_up(build->active, RTU_CHUNK_THREADS) * MOST_LEFT_BY_A_CHUNK;
    uint32_t *words =
        rtu_working_array(runner, CLIMB_ARRAYS * ARRAY_WORDS(most_left), sizeof *words);
    if (!words)
        return;

    lbvh_pass pass = {.build = build, .top = carve_climb(words, most_left)};
    pass.top.list.distances[-1] = RTU_FARTHEST;
    rtu_run_kernel(runner, (rtu_kernel_shape){.phase = RTU_PHASE_LBVH, .threads = build->active},
                   climb_from_leaves, &pass);

    if (pass.top.list.count > 1) {
        uint32_t threads = pass.top.list.count * RTU_WAVE_LANES;
        rtu_kernel_shape shape = {.phase = RTU_PHASE_LBVH,
                                  .launch = RTU_LAUNCH_DATAFLOW,
                                  .threads = threads,
                                  .chunk_threads = threads,
                                  .width = RTU_WIDTH_RESIDENT};
        rtu_run_kernel(runner, shape, climb_to_root, &pass);
    }
    build->root = pass.top.list.nodes[0];
}
