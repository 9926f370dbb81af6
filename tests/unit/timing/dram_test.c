/* Rows, turnarounds, refresh and the two pools. */
#include <criterion/criterion.h>

#include "memory/span.h"
#include "support/replayer.h"

/* One channel that moves a byte in a nanosecond, with one bank and no refresh. */
#define PLAIN_CHANNEL                                                                              \
    "l0.size_kib=0 l1.size_kib=0 l2.size_kib=8 l2.ways=1 l2.sector_bytes=32 dram.channels=1 "      \
    "dram.standard_channels=1 dram.channel_bits=8 dram.gbps_per_pin=1 dram.banks=1 "               \
    "dram.activate_gap_ns=0 dram.row_cycle_ns=0 dram.turnaround_ns=0 dram.refresh_ns=0 "           \
    "dram.row_switch_ns=0 "

static const uint64_t far_away = (uint64_t)1 << 30;

/* Reads one new piece from each of these rows, of 16 lines each, in turn. */
static rtu_dram_traffic read_rows(const char *settings, const char *rows)
{
    replayer *gpu = replayer_create(settings);
    rtu_request requests[16];
    rtu_step step = {.access = RTU_LOAD, .requests = requests};

    for (uint32_t i = 0; rows[i]; i++)
        requests[step.request_count++] = (rtu_request){(uint32_t)(rows[i] - '0') * 16 + i, 0x1};
    rtu_dram_traffic traffic = replayer_run_step(gpu, step).dram;
    replayer_destroy(gpu);
    return traffic;
}

static double share_of_peak(rtu_dram_traffic traffic)
{
    return (double)(traffic.read_bytes + traffic.write_bytes) / (double)traffic.occupancy_bytes;
}

Test(dram, an_open_row_hits_until_another_replaces_it)
{
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.read_window=1", "000110").row_hits, 3);
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.read_window=1", "01010101").row_hits, 0);
}

Test(dram, a_window_opens_each_of_its_rows_once)
{
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.read_window=4", "01010101").row_hits, 4);
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.read_window=8", "01010101").row_hits, 6);
}

Test(dram, a_window_takes_the_longest_of_data_activations_and_its_busiest_bank)
{
    cr_expect_eq(read_rows(PLAIN_CHANNEL, "0123").occupancy_bytes, 4 * 32);
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.activate_gap_ns=50", "0123").occupancy_bytes,
                 4 * 50);
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.row_cycle_ns=100", "0123").occupancy_bytes, 3 * 100);

    /* Consecutive rows lie in different banks. */
    rtu_dram_traffic spread = read_rows(PLAIN_CHANNEL "dram.row_cycle_ns=100 dram.banks=4", "0123");
    cr_expect_eq(spread.occupancy_bytes, 4 * 32);
}

Test(dram, reads_for_a_busy_bank_stay_behind_and_hold_up_later_windows)
{
    /* However they fall into windows, eight rows of one bank take seven row cycles, give or take
     * the data of the last window. */
    rtu_dram_traffic traffic =
        read_rows(PLAIN_CHANNEL "dram.row_cycle_ns=1000 dram.read_window=2", "01234567");
    cr_expect_geq(traffic.occupancy_bytes, 7 * 1000);
    cr_expect_leq(traffic.occupancy_bytes, 7 * 1000 + 2 * 32);
}

Test(dram, a_row_switch_shows_if_one_row_cannot_fill_the_bus)
{
    /* Two rows in windows of their own: half of each switch is hidden. Refresh takes a tenth. */
    const char *settings = PLAIN_CHANNEL "dram.row_switch_ns=100 dram.refresh_interval_ns=1000 "
                                         "dram.lone_row_share=0.5 dram.read_window=4";
    cr_expect_eq(read_rows(settings, "00001111").occupancy_bytes, 396); /* (256 + 100) / 0.9 */
}

Test(dram, refresh_and_the_cpu_stretch_all_time)
{
    const char *refresh = PLAIN_CHANNEL "dram.refresh_ns=150 dram.row_switch_ns=50 "
                                        "dram.refresh_interval_ns=1000";
    cr_expect_eq(read_rows(refresh, "0000").occupancy_bytes, 128 * 1000 / 800);
    cr_expect_eq(read_rows(PLAIN_CHANNEL "dram.cpu_percent=50", "0000").occupancy_bytes, 256);
}

Test(dram, each_batch_of_writes_among_reads_turns_the_bus_twice)
{
    replayer *gpu = replayer_create(PLAIN_CHANNEL "dram.turnaround_ns=10 dram.write_batch=16");

    /* The cache holds 64 lines: each of the later sweeps evicts 64 dirty ones. */
    replayer_add_stream(gpu, AFTER_BARRIER, NO_ADDRESS, 0, 8 * KIB);
    replayer_add_stream(gpu, AFTER_BARRIER, NO_ADDRESS, 8 * KIB, 8 * KIB);
    replayer_add_stream(gpu, AFTER_BARRIER, 16 * KIB, NO_ADDRESS, 8 * KIB);
    replayer_run(gpu, 0);
    cr_expect_eq(gpu->traffic[1].dram.turnarounds, 0);
    cr_expect_eq(gpu->traffic[1].dram.occupancy_bytes, 8 * KIB);
    cr_expect_eq(gpu->traffic[2].dram.turnarounds, 2 * 64 / 16);
    cr_expect_eq(gpu->traffic[2].dram.occupancy_bytes, 16 * KIB + 8 * 10);
    replayer_destroy(gpu);
}

Test(dram, a_launch_shares_its_stalls_among_its_entries)
{
    replayer *gpu = replayer_create(PLAIN_CHANNEL "dram.row_cycle_ns=1000");

    /* Three rows of one bank take two row cycles, though each alone would take none. */
    replayer_add_stream(gpu, AFTER_BARRIER, 0, NO_ADDRESS, 128);
    replayer_add_stream(gpu, BESIDE_PREVIOUS, 2 * KIB, NO_ADDRESS, 128);
    replayer_add_stream(gpu, BESIDE_PREVIOUS, 4 * KIB, NO_ADDRESS, 256);
    replayer_add_kernel(gpu, BESIDE_PREVIOUS);
    replayer_run(gpu, 0);
    cr_expect_eq(gpu->traffic[0].dram.occupancy_bytes, 500);
    cr_expect_eq(gpu->traffic[1].dram.occupancy_bytes, 500);
    cr_expect_eq(gpu->traffic[2].dram.occupancy_bytes, 1000);
    cr_expect_eq(gpu->traffic[3].dram.occupancy_bytes, 0);
    replayer_destroy(gpu);
}

Test(dram, a_long_copy_nears_the_peak_of_its_pool)
{
    replayer *gpu = replayer_create("");
    uint64_t standard = RTU_STANDARD_POOL_START;

    replayer_add_stream(gpu, AFTER_BARRIER, 0, far_away, 32 * MIB);
    replayer_add_stream(gpu, AFTER_BARRIER, standard, standard + far_away, 8 * MIB);
    replayer_add_stream(gpu, AFTER_BARRIER, standard, standard + far_away, 32 * MIB);
    replayer_run(gpu, 3);

    double fast_share = share_of_peak(gpu->traffic[0].dram);
    cr_expect_float_eq(fast_share, 0.85, 0.05);
    cr_expect_float_eq(share_of_peak(gpu->traffic[2].dram) / fast_share, 336.0 / 560, 0.01);
    replayer_destroy(gpu);
}
