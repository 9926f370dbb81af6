/* What DRAM's windows and launches cost. dram_serve.vec.c fills the windows. */
#include "timing/dram.h"

#include <stdlib.h>

enum {
    SLOTS_PER_WAITING_REQUEST = 4,
    WINDOW_SALT_STEP = 0x61c88647 /* Odd, and far from any small difference between two rows. */
};

static double longer(double a, double b)
{
    return a > b ? a : b;
}

static void set_timings(rtu_dram *dram, const rtu_config *config)
{
    double bytes_per_ns = (double)config->dram_channel_bits * config->dram_gbps_per_pin / 8;
    double refresh_share =
        (config->dram_refresh_ns + config->dram_row_switch_ns) / config->dram_refresh_interval_ns;

    dram->activate_gap_bytes = config->dram_activate_gap_ns * bytes_per_ns;
    dram->row_cycle_bytes = config->dram_row_cycle_ns * bytes_per_ns;
    dram->row_switch_bytes = config->dram_row_switch_ns * bytes_per_ns;
    dram->row_switch_share = config->dram_row_switch_ns < config->dram_row_cycle_ns
                                 ? config->dram_row_switch_ns / config->dram_row_cycle_ns
                                 : 1;
    dram->lone_row_share = config->dram_lone_row_share;
    dram->turnaround_bytes = config->dram_turnaround_ns * bytes_per_ns;
    dram->standard_stretch = (double)config->dram_channels / (double)rtu_standard_channels(config);
    dram->lost_stretch = 1 / ((1 - refresh_share) * (1 - config->dram_cpu_percent / 100));
}

static uint32_t empty_load(uint32_t room)
{
    return RTU_LOAD_FULL - (room << RTU_LOAD_REQUESTS_SHIFT);
}

bool rtu_dram_init(rtu_dram *dram, const rtu_config *config)
{
    uint32_t group_bits = rtu_group_bits(config);
    size_t channels = config->dram_channels;
    uint64_t deepest = rtu_max(config->dram_read_window, config->dram_write_batch);

    *dram = (rtu_dram){
        .shape = {.group_bits = group_bits,
                  .fast_channels = rtu_divisor_of((uint32_t)channels >> group_bits),
                  .standard_channels =
                      rtu_divisor_of((uint32_t)rtu_standard_channels(config) >> group_bits),
                  .banks = rtu_divisor_of((uint32_t)config->dram_banks),
                  .row_block_bits = rtu_bit_width(config->dram_row_bytes / RTU_BLOCK_BYTES - 1)},
        .channel_count = (uint32_t)channels,
        .depths = {(uint32_t)config->dram_read_window, (uint32_t)config->dram_write_batch},
        .slot_bits = rtu_bit_width(deepest * SLOTS_PER_WAITING_REQUEST - 1)};
    set_timings(dram, config);

    dram->queues = calloc(2 * channels, sizeof *dram->queues);
    dram->channels = calloc(channels, sizeof *dram->channels);
    dram->open_rows = calloc(channels * config->dram_banks, sizeof *dram->open_rows);
    dram->activations = calloc(2 * channels * config->dram_banks, sizeof *dram->activations);
    dram->waiting_rows = calloc(2 * channels << dram->slot_bits, sizeof *dram->waiting_rows);
    if (!dram->queues || !dram->channels || !dram->open_rows || !dram->activations ||
        !dram->waiting_rows)
        return false;

    for (size_t i = 0; i < 2 * channels; i++)
        dram->queues[i].load = empty_load(dram->depths[i % 2]);
    for (size_t i = 0; i < channels; i++)
        dram->channels[i].reads_seen = dram->queues[2 * i];
    return true;
}

void rtu_dram_free(rtu_dram *dram)
{
    free(dram->queues);
    free(dram->channels);
    free(dram->open_rows);
    free(dram->activations);
    free(dram->waiting_rows);
}

/* The rows that a queue's banks have to open. */
typedef struct {
    uint32_t total;
    uint32_t most;    /* In one bank. */
    uint32_t waiting; /* Requests that keep their places in the queue meanwhile. */
} row_counts;

/* Lets every bank go through some row cycles, and counts what is left. */
static row_counts cycle_banks(rtu_dram *dram, uint32_t queue_index, uint32_t cycles)
{
    uint32_t banks = dram->shape.banks.value;
    uint32_t *activations = dram->activations + (size_t)queue_index * banks;
    row_counts rows = {0};
    uint32_t busy_banks = 0;

    for (uint32_t bank = 0; bank < banks; bank++) {
        uint32_t left = activations[bank] - rtu_min32(activations[bank], cycles);
        activations[bank] = left;
        rows.total += left;
        rows.most = rtu_max32(rows.most, left);
        busy_banks += left > 0;
    }

    /* A bank's first request leaves once its row is open, part of the way through the cycle. */
    rows.waiting = rows.total - busy_banks + (uint32_t)(busy_banks * dram->row_switch_share);
    return rows;
}

/* The banks work while a window of reads holds the bus. Returns the rows that stay behind. */
static row_counts overlap_banks(rtu_dram *dram, uint32_t queue_index, uint32_t most_rows,
                                double *held_bytes)
{
    double *spent_bytes = &dram->channels[queue_index / 2].row_cycle_spent_bytes;
    *spent_bytes += *held_bytes;
    if (*spent_bytes >= most_rows * dram->row_cycle_bytes) {
        *spent_bytes = 0;
        return cycle_banks(dram, queue_index, most_rows);
    }

    uint32_t cycles = (uint32_t)(*spent_bytes / dram->row_cycle_bytes);
    *spent_bytes = longer(*spent_bytes - cycles * dram->row_cycle_bytes, 0);
    row_counts left = cycle_banks(dram, queue_index, cycles);

    /* While the queue is full of reads for busy banks, the bus idles. */
    while (left.waiting >= dram->depths[0]) {
        *held_bytes += dram->row_cycle_bytes - *spent_bytes;
        *spent_bytes = 0;
        left = cycle_banks(dram, queue_index, 1);
    }
    return left;
}

/* Returns whether the bus has just been turned round for this queue. */
static bool turn_bus(rtu_dram *dram, uint32_t queue_index)
{
    rtu_dram_channel *channel = &dram->channels[queue_index / 2];
    if (queue_index % 2 == 0) {
        bool has_turned = channel->has_turned;
        channel->has_turned = false;
        return has_turned;
    }

    rtu_dram_queue reads = dram->queues[queue_index - 1];
    bool interrupts_reads =
        reads.load != channel->reads_seen.load || reads.salt != channel->reads_seen.salt;
    channel->reads_seen = reads;
    channel->has_turned |= interrupts_reads;
    return interrupts_reads;
}

/*
 * Other rows' data hides a row switch. If a window opens a single row, only the row before it can,
 * at the rate of one row; and after a turn, nothing does.
 */
static double exposed_switch_bytes(const rtu_dram *dram, bool has_turned)
{
    return dram->row_switch_bytes * (has_turned ? 1 : 1 - dram->lone_row_share);
}

static void serve_window(rtu_dram *dram, uint32_t queue_index, bool ends_launch)
{
    rtu_dram_queue *queue = &dram->queues[queue_index];
    rtu_dram_channel *channel = &dram->channels[queue_index / 2];
    bool writes = queue_index % 2;
    double pieces = queue->load & RTU_LOAD_COUNT_MASK;
    double standard_pieces = queue->load >> RTU_LOAD_STANDARD_SHIFT & RTU_LOAD_COUNT_MASK;
    if (pieces > 0)
        channel->pool_stretch = 1 + standard_pieces / pieces * (dram->standard_stretch - 1);

    row_counts rows = cycle_banks(dram, queue_index, 0);
    uint32_t new_rows = rows.total - (writes ? 0 : channel->left_over_rows);
    bool has_turned = turn_bus(dram, queue_index);
    double held_bytes = longer(pieces * RTU_PIECE_BYTES, new_rows * dram->activate_gap_bytes);
    if (new_rows == 1 && rows.total == 1)
        held_bytes += exposed_switch_bytes(dram, has_turned);

    if (writes || ends_launch) {
        /* A bank's last cycle overlaps what follows. */
        held_bytes = longer(held_bytes, ((double)rows.most - 1) * dram->row_cycle_bytes);
        rows = cycle_banks(dram, queue_index, rows.most);
    } else {
        rows = overlap_banks(dram, queue_index, rows.most, &held_bytes);
    }
    if (!writes)
        channel->left_over_rows = rows.total;

    uint32_t turnarounds = writes && has_turned ? 2 : 0;
    dram->held_bytes += (held_bytes + turnarounds * dram->turnaround_bytes) * channel->pool_stretch;
    dram->turnarounds += turnarounds;
    queue->load = empty_load(dram->depths[writes] - rows.waiting);
    queue->salt += WINDOW_SALT_STEP;
}

void rtu_dram_drain(rtu_dram *dram, uint32_t queue_index)
{
    serve_window(dram, queue_index, false);
}

/* Hands out a whole number in proportion to weights, losing nothing to rounding. */
typedef struct {
    double total;
    double total_weight;
    double weight_so_far;
    uint64_t given;
} sharing;

static uint64_t take_share(sharing *shared, double weight)
{
    if (weight == 0)
        return 0;

    uint64_t before = shared->given;
    shared->weight_so_far += weight;
    shared->given =
        (uint64_t)(shared->total * (shared->weight_so_far / shared->total_weight) + 0.5);
    return shared->given - before;
}

/* How long an entry would hold the channels if nothing but its data and its rows counted. */
static double demand_bytes(const rtu_dram *dram, const rtu_dram_traffic *traffic)
{
    return longer((double)(traffic->read_bytes + traffic->write_bytes),
                  (double)(traffic->requests - traffic->row_hits) * dram->activate_gap_bytes);
}

static void share_among_entries(const rtu_dram *dram, rtu_launch_entries launch, uint32_t scale)
{
    sharing stalls = {.total = dram->held_bytes * dram->lost_stretch * scale};
    sharing turnarounds = {.total = (double)(dram->turnarounds * scale)};
    uint64_t moved_bytes = 0;

    for (size_t i = 0; i <= launch.count; i++) {
        const rtu_dram_traffic *traffic =
            i < launch.count ? &launch.entries[i].traffic->dram : &dram->uncounted;
        moved_bytes += traffic->read_bytes + traffic->write_bytes;
        stalls.total_weight += demand_bytes(dram, traffic);
        turnarounds.total_weight += (double)traffic->write_bytes;
    }
    stalls.total = longer(stalls.total - (double)moved_bytes, 0);

    for (size_t i = 0; i < launch.count; i++) {
        rtu_dram_traffic *traffic = &launch.entries[i].traffic->dram;
        traffic->turnarounds = take_share(&turnarounds, (double)traffic->write_bytes);
        traffic->occupancy_bytes = traffic->read_bytes + traffic->write_bytes +
                                   take_share(&stalls, demand_bytes(dram, traffic));
    }
}

void rtu_dram_end_launch(rtu_dram *dram, rtu_launch_entries launch, uint32_t scale)
{
    if (dram->request_count == 0)
        return;

    for (uint32_t i = 0; i < dram->channel_count; i++) {
        const rtu_dram_queue *queues = &dram->queues[2 * i];
        if (queues[0].load & RTU_LOAD_COUNT_MASK || dram->channels[i].left_over_rows > 0)
            serve_window(dram, 2 * i, true);
        if (queues[1].load & RTU_LOAD_COUNT_MASK)
            serve_window(dram, 2 * i + 1, true);
        dram->channels[i] = (rtu_dram_channel){.reads_seen = queues[0]};
    }
    share_among_entries(dram, launch, scale);
    dram->request_count = 0;
    dram->turnarounds = 0;
    dram->held_bytes = 0;
    dram->uncounted = (rtu_dram_traffic){0};
}
