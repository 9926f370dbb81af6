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
    dram->turnaround_bytes = config->dram_turnaround_ns * bytes_per_ns;
    dram->standard_stretch = (double)config->dram_channels / (double)rtu_standard_channels(config);
    dram->lost_stretch = 1 / ((1 - refresh_share) * (1 - config->dram_cpu_percent / 100));
}

static uint32_t empty_load(uint64_t depth)
{
    return RTU_LOAD_FULL - ((uint32_t)depth << RTU_LOAD_REQUESTS_SHIFT);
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
        .empty_loads = {empty_load(config->dram_read_window), empty_load(config->dram_write_batch)},
        .slot_bits = rtu_bit_width(deepest * SLOTS_PER_WAITING_REQUEST - 1)};
    set_timings(dram, config);

    dram->queues = calloc(2 * channels, sizeof *dram->queues);
    dram->reads_seen = calloc(channels, sizeof *dram->reads_seen);
    dram->open_rows = calloc(channels * config->dram_banks, sizeof *dram->open_rows);
    dram->activations = calloc(2 * channels * config->dram_banks, sizeof *dram->activations);
    dram->waiting_rows = calloc(2 * channels << dram->slot_bits, sizeof *dram->waiting_rows);
    if (!dram->queues || !dram->reads_seen || !dram->open_rows || !dram->activations ||
        !dram->waiting_rows)
        return false;

    for (size_t i = 0; i < 2 * channels; i++)
        dram->queues[i].load = dram->empty_loads[i % 2];
    for (size_t i = 0; i < channels; i++)
        dram->reads_seen[i] = dram->queues[2 * i];
    return true;
}

void rtu_dram_free(rtu_dram *dram)
{
    free(dram->queues);
    free(dram->reads_seen);
    free(dram->open_rows);
    free(dram->activations);
    free(dram->waiting_rows);
}

/* How long a window's rows take to open. A bank's last cycle overlaps the next window. */
static double take_activations(rtu_dram *dram, uint32_t queue_index)
{
    uint32_t banks = dram->shape.banks.value;
    uint32_t *activations = dram->activations + (size_t)queue_index * banks;
    uint32_t total = 0;
    uint32_t most = 1;

    for (uint32_t bank = 0; bank < banks; bank++) {
        total += activations[bank];
        most = rtu_max32(most, activations[bank]);
        activations[bank] = 0;
    }
    return longer(total * dram->activate_gap_bytes, (most - 1) * dram->row_cycle_bytes);
}

static uint32_t take_turnarounds(rtu_dram *dram, uint32_t channel)
{
    rtu_dram_queue reads = dram->queues[2 * channel];
    rtu_dram_queue *seen = &dram->reads_seen[channel];
    bool interrupts_reads = reads.load != seen->load || reads.salt != seen->salt;

    *seen = reads;
    return interrupts_reads ? 2 : 0;
}

void rtu_dram_drain(rtu_dram *dram, uint32_t queue_index)
{
    rtu_dram_queue *queue = &dram->queues[queue_index];
    double pieces = queue->load & RTU_LOAD_COUNT_MASK;
    double standard_share = (queue->load >> RTU_LOAD_STANDARD_SHIFT & RTU_LOAD_COUNT_MASK) / pieces;
    uint32_t turnarounds = queue_index % 2 ? take_turnarounds(dram, queue_index / 2) : 0;
    double held_bytes = longer(pieces * RTU_PIECE_BYTES, take_activations(dram, queue_index)) +
                        turnarounds * dram->turnaround_bytes;

    dram->held_bytes += held_bytes * (1 + standard_share * (dram->standard_stretch - 1));
    dram->turnarounds += turnarounds;
    queue->load = dram->empty_loads[queue_index % 2];
    queue->salt += WINDOW_SALT_STEP;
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

    for (size_t i = 0; i < launch.count; i++) {
        const rtu_dram_traffic *traffic = &launch.entries[i].traffic->dram;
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

    for (uint32_t i = 0; i < 2 * dram->channel_count; i++) {
        if (dram->queues[i].load & RTU_LOAD_COUNT_MASK)
            rtu_dram_drain(dram, i);
        if (i % 2)
            dram->reads_seen[i / 2] = dram->queues[i - 1];
    }
    share_among_entries(dram, launch, scale);
    dram->request_count = 0;
    dram->turnarounds = 0;
    dram->held_bytes = 0;
}
