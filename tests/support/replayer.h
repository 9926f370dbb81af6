/* A memory hierarchy with hand-made kernels to run through it. */
#ifndef RTU_TESTS_REPLAYER_H
#define RTU_TESTS_REPLAYER_H

#include "timing/hierarchy.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    REPLAYER_MOST_ENTRIES = 64
};

typedef struct {
    rtu_config *config;
    rtu_threads *threads;
    rtu_hierarchy *hierarchy;

    /* The batch being put together. traffic[] keeps the last batch's results. */
    size_t entry_count;
    rtu_replay_entry entries[REPLAYER_MOST_ENTRIES];
    rtu_kernel kernels[REPLAYER_MOST_ENTRIES];
    rtu_traffic traffic[REPLAYER_MOST_ENTRIES];
} replayer;

typedef enum {
    AFTER_BARRIER,
    AFTER_PREVIOUS,
    BESIDE_PREVIOUS
} replayer_order;

/* The default GPU, changed by settings such as "l0.size_kib=0 l2.ways=4". */
rtu_config *config_with(const char *settings);

replayer *replayer_create(const char *settings);
replayer *replayer_create_on(const char *settings, uint32_t thread_count, bool use_avx2);
void replayer_destroy(replayer *self);

/* Adds a kernel of one-wave groups that can fill the GPU. */
rtu_kernel *replayer_add_kernel(replayer *self, replayer_order order);

/* Adds the kernel's next waves. Their steps, and the lists in those, are copied. */
void kernel_add_chunk(rtu_kernel *kernel, uint32_t wave_count, const rtu_step *steps,
                      uint32_t step_count);

/* Adds a kernel in which each wave loads 512 bytes, stores 512, or both; NO_ADDRESS leaves one out.
 */
#define NO_ADDRESS UINT64_MAX
void replayer_add_stream(replayer *self, replayer_order order, uint64_t from, uint64_t to,
                         uint64_t size_bytes);

/* Adds a kernel of aligned accesses of access_bytes each, anywhere in a range. */
void replayer_add_scatter(replayer *self, replayer_order order, rtu_access access, uint64_t start,
                          uint64_t range_bytes, uint32_t access_bytes, uint32_t count);

/* Replays the batch and starts a new one. Returns the sum of its entries' traffic. */
rtu_traffic replayer_run(replayer *self, uint32_t sample_mask);

/* Replays one step, or one request of wave 0, as an exact batch with no barrier before it. */
rtu_traffic replayer_run_step(replayer *self, rtu_step step);
rtu_traffic replayer_touch(replayer *self, rtu_access access, uint32_t line, uint32_t pieces);

void traffic_add(rtu_traffic *sum, const rtu_traffic *more);

/* A repeatable number below limit. */
uint32_t random_below(uint64_t *state, uint32_t limit);

#endif
