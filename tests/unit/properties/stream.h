/*
 * A random engine. It builds, updates, copies and frees structures on several queues, always in
 * buffers of exactly the size that DXR asks for and with few more barriers than it needs, and knows
 * what each structure should hold.
 */
#ifndef RTU_TESTS_PROPERTIES_STREAM_H
#define RTU_TESTS_PROPERTIES_STREAM_H

#include "geometry.h"
#include "rtusim/rtusim.h"

enum {
    STREAM_SLOTS = 8
};

typedef struct {
    rtu_address address; /* 0 in an empty slot. */
    uint64_t size_bytes;
    uint32_t flags;
    uint64_t form_seed;
    test_contents contents;
    bool is_being_written;
    bool is_being_read;
} stream_structure;

typedef struct {
    uint64_t seed;
    bool has_timing;
    bool is_sabotaged; /* Commands are dropped and damaged on their way to the device. */
} stream_options;

typedef struct {
    stream_options options;
    uint64_t random;
    rtu_profile_command profile;
    rtu_device *device;
    uint64_t command_count;
    uint64_t operations[RTU_OP_KIND_COUNT];
    rtu_address recent_buffers[16];

    uint32_t queue;
    uint64_t fence_value;
    bool owes_signal; /* The queue waits for a signal that the previous one has yet to be given. */
    uint32_t previous_queue;

    stream_structure structures[STREAM_SLOTS]; /* The first always holds the same BLAS. */
} stream;

/* The seed also picks the profile, the kind of sizes and the builder's settings. */
stream *stream_open(stream_options options);
rtu_totals stream_close(stream *self);

/* One random action. */
void stream_step(stream *self);

/* These put their result in the slot, in place of what it held. */
void stream_build(stream *self, stream_structure *slot);
void stream_copy(stream *self, stream_structure *source, stream_structure *slot);

/* Fails the test unless the structure's bytes and its decoded form hold its contents. */
void stream_verify(stream *self, stream_structure *structure);

/* stream_commands.c: what the actions are made of. */
uint32_t stream_below(stream *self, uint32_t limit);
uint64_t stream_execute(stream *self, rtu_command command);
rtu_address stream_buffer(stream *self, uint64_t size_bytes, uint32_t state);
rtu_address stream_upload(stream *self, const void *data, uint64_t size_bytes);
void stream_write(stream *self, rtu_address address, const void *data, uint64_t size_bytes);
void stream_read(stream *self, rtu_address address, void *data, uint64_t size_bytes);
void stream_free(stream *self, rtu_address buffer);
void stream_transition(stream *self, rtu_address buffer, uint32_t before, uint32_t after);
void stream_switch_queue(stream *self);
void stream_pay_signal(stream *self);

/* Orders the structure's earlier uses before the next command, if they conflict with it. */
void stream_prepare(stream *self, stream_structure *structure, bool writes);

/* sabotage.c: executes the command, now and then with a fault, or not at all. */
uint64_t stream_execute_sabotaged(stream *self, rtu_command command);

#endif
