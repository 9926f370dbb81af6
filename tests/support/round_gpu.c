/* The parameters that round_gpu.h describes. */
#include "support/round_gpu.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const ini = "[gpu]\n"
                               "clock_mhz = 1000\n"
                               "compute_units = 10\n"
                               "shader_arrays = 2\n"
                               "simds_per_cu = 2\n"
                               "waves_per_simd = 10\n"
                               "valu_per_cycle = 1\n"
                               "scalar_per_cycle = 1\n"
                               "lds_per_cycle = 1\n"
                               "memory_per_cycle = 1\n"
                               "requests_per_cycle = 1\n"
                               "valu_latency_cycles = 8\n"
                               "scalar_latency_cycles = 4\n"
                               "lds_latency_cycles = 80\n"
                               "independent_instructions = 2\n"
                               "[l0]\n"
                               "latency_cycles = 100\n"
                               "bytes_per_cycle = 128\n"
                               "[l1]\n"
                               "latency_cycles = 150\n"
                               "bytes_per_cycle = 256\n"
                               "[l2]\n"
                               "size_kib = 1024\n"
                               "latency_cycles = 200\n"
                               "bytes_per_cycle = 512\n"
                               "[dram]\n"
                               "channels = 8\n"
                               "standard_channels = 8\n"
                               "channel_bits = 16\n"
                               "gbps_per_pin = 16\n"
                               "latency_ns = 400\n"
                               "[coherent]\n"
                               "loads_per_cycle = 16\n"
                               "stores_per_cycle = 4\n"
                               "transfers_per_cycle = 2\n"
                               "fence_cycles = 300\n"
                               "[atomics]\n"
                               "extra_latency_cycles = 50\n"
                               "scattered_per_cycle = 8\n"
                               "same_address_cycles = 2\n"
                               "[command]\n"
                               "issue_ns = 100\n"
                               "launch_ns = 400\n"
                               "barrier_ns = 2000\n"
                               "grid_sync_ns = 1000\n"
                               "grid_sync_group_ns = 0\n"
                               "group_launch_ns = 0\n"
                               "submit_ns = 5000\n"
                               "streams_per_queue = 32\n";

rtu_config test_round_gpu(void)
{
    rtu_config *loaded = rtu_config_create();
    cr_assert(loaded != NULL);
    rtu_error error = {{0}};
    cr_assert(rtu_config_load_ini(loaded, "round", ini, strlen(ini), &error), "%s", error.text);
    rtu_config config = *loaded;
    rtu_config_destroy(loaded);
    return config;
}
