/*
 * One GDDR6 channel under saturating traffic, beside Ramulator 2.1 and DRAMsim3.
 *
 * docs/accuracy-rdna2.md gives their settings. The requests go straight to the DRAM model, so that
 * no cache changes their order.
 */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "rtusim/support.h"
#include "support/replayer.h"
#include "timing/dram.h"

enum {
    REQUEST_COUNT = 60000,
    PEER_QUEUE_BYTES = 32 * RTU_PIECE_BYTES, /* Their queues hold 32 bursts each way. */
    RANGE_LINES = 1 << 22,
    SLACK_POINTS = 5
};

typedef struct {
    const char *name;
    bool is_random;
    uint32_t request_bytes;
    const char *directions; /* Repeats: r reads and w writes. */
    double ramulator_percent;
    double dramsim_percent;
} load_case;

static const load_case CASES[] = {
    {"Stream of reads", false, 128, "r", 72.9, 85.2},
    {"Stream of writes", false, 128, "w", 76.4, 87.7},
    {"Stream, 2 reads to 1 write", false, 128, "rrw", 51.0, 58.1},
    {"Stream, 1 to 1", false, 128, "rw", 47.0, 51.2},
    {"Random 32 B", true, 32, "r", 22.9, 22.7},
    {"Random 64 B", true, 64, "r", 43.8, 45.0},
    {"Random 128 B", true, 128, "r", 65.7, 81.1},
    {"Random 128 B, 2 to 1", true, 128, "rrw", 44.9, 55.6},
    {"Random 128 B, 1 to 1", true, 128, "rw", 38.4, 54.7},
};

static void fill_packet(rtu_packet *packet, const load_case *load)
{
    uint32_t pieces = (1U << load->request_bytes / RTU_PIECE_BYTES) - 1;
    uint32_t next_lines[2] = {0, RANGE_LINES};
    uint64_t state = 1;

    cr_assert(rtu_requests_reserve(&packet->spare, REQUEST_COUNT));
    rtu_requests requests = packet->spare;
    for (; requests.count < REQUEST_COUNT; requests.count++) {
        bool writes = load->directions[requests.count % strlen(load->directions)] == 'w';
        uint32_t access = writes ? RTU_STORE : RTU_LOAD;
        requests.lines[requests.count] =
            load->is_random ? random_below(&state, RANGE_LINES) : next_lines[writes]++;
        requests.details[requests.count] = pieces | access << RTU_ACCESS_SHIFT;
    }
    rtu_packet_advance(packet, requests);
}

static double percent_of_peak(const load_case *load, const char *settings)
{
    rtu_config *config = config_with(settings);
    config->dram_channels = config->dram_standard_channels = 1;
    rtu_traffic traffic = {0};
    rtu_packet packet = {.owners = &(rtu_owner){&traffic},
                         .launch = {&(rtu_replay_entry){.traffic = &traffic}, 1},
                         .scale = 1,
                         .ends_launch = true};
    rtu_dram dram;

    cr_assert(rtu_dram_init(&dram, config));
    fill_packet(&packet, load);
    RTU_VEC(rtu_dram_serve)(&dram, &packet);

    packet.owners = NULL;
    rtu_packet_free(&packet);
    rtu_dram_free(&dram);
    rtu_config_destroy(config);
    return 100.0 * REQUEST_COUNT * load->request_bytes / (double)traffic.dram.occupancy_bytes;
}

Test(published, dram_efficiency_lies_between_the_peers_or_within_5_points_of_one)
{
    printf("\n%-28s %8s %10s %9s %16s\n", "DRAM, % of peak", "rtusim", "Ramulator", "DRAMsim3",
           "rtusim, default");
    for (const load_case *load = CASES; load < CASES + RTU_COUNT_OF(CASES); load++) {
        char as_the_peers[128];
        uint32_t depth = PEER_QUEUE_BYTES / load->request_bytes;
        snprintf(as_the_peers, sizeof as_the_peers,
                 "dram.lone_row_share=0.5 dram.read_window=%u dram.write_batch=%u", depth, depth);

        double percent = percent_of_peak(load, as_the_peers);
        printf("%-28s %8.1f %10.1f %9.1f %16.1f\n", load->name, percent, load->ramulator_percent,
               load->dramsim_percent, percent_of_peak(load, ""));
        cr_expect_geq(percent, fmin(load->ramulator_percent, load->dramsim_percent) - SLACK_POINTS,
                      "%s", load->name);
        cr_expect_leq(percent, fmax(load->ramulator_percent, load->dramsim_percent) + SLACK_POINTS,
                      "%s", load->name);
    }
}
