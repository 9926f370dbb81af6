/*
 * A GPU of round numbers, for timing tests that derive their results by hand.
 *
 * A cycle is 1 ns. There are 10 CUs in 2 arrays, each with 2 SIMDs of 10 wave slots.
 *
 *     level   latency   bytes a cycle        instruction   adds to a wave's life
 *     L0      100       128 a CU             VALU          4
 *     L1      150       256 an array         scalar        2
 *     L2      200       512                  LDS           40
 *     DRAM    400       256                  memory        1
 *
 * A dispatch takes 100 to issue and 400 to launch. A barrier takes 2000, a grid sync 1000 and a
 * submit 5000. There are 8 scattered atomics a cycle, and one on the same address every 2 cycles.
 * L2 serves 16 loads, 4 stores or 2 transfers a cycle. An atomic adds 50 and a fence takes 300.
 */
#ifndef RTU_TESTS_ROUND_GPU_H
#define RTU_TESTS_ROUND_GPU_H

#include "config/config.h"

rtu_config test_round_gpu(void);

#endif
