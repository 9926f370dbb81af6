/*
 * Command records: what every input form turns into, and what a device executes.
 *
 * The device copies whatever it keeps, so a record and all that it points at may be reused as soon
 * as the call returns. Buffers are named by address; zero is the default of every field.
 */
#ifndef RTUSIM_COMMAND_H
#define RTUSIM_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "rtusim/dxr.h"
#include "rtusim/ray.h"

typedef enum {
#define RTU_COMMAND(id, ...) RTU_CMD_##id,
#include "rtusim/commands.def"
#undef RTU_COMMAND
    RTU_CMD_COUNT
} rtu_command_type;

enum rtu_profile {
    RTU_PROFILE_XBOX,
    RTU_PROFILE_WINDOWS,
    RTU_PROFILE_VULKAN
};

enum rtu_sizes {
    RTU_SIZES_NATIVE,
    RTU_SIZES_FOREIGN /* Another driver sized the buffers. */
};

enum rtu_memory_pool {
    RTU_POOL_FAST,
    RTU_POOL_STANDARD
};

/* What a recording lacks. */
enum rtu_gap {
    RTU_GAP_CUT,      /* Its end. */
    RTU_GAP_CALL,     /* A call that has no command. */
    RTU_GAP_STRUCTURE /* The build of a structure that it uses. */
};

typedef struct {
    uint32_t profile;
    uint32_t sizes;
    uint64_t sized_by; /* An rtu_device_sizing_id, or 0. For readers; a device ignores it. */
} rtu_profile_command;

/* The buffer takes the command's name. The answer is its address. */
typedef struct {
    uint64_t size_bytes;
    uint32_t state;
    uint32_t heap; /* 0 stands for RTU_HEAP_DEFAULT. */
    uint32_t flags;
    bool has_flags; /* Otherwise it gets all that the heap allows. */
    uint32_t pool;
    rtu_address at;    /* Its address; 0 lets the device choose. */
    rtu_address alias; /* Place it over the memory at this address. */
} rtu_buffer_command;

typedef struct {
    rtu_address address;
} rtu_address_command;

typedef struct {
    rtu_address address;
    const void *data;
    uint64_t size_bytes;
} rtu_write_command;

/* The answer is 1 if the bytes were read. Otherwise a diagnostic says why, and data is zeroed. */
typedef struct {
    rtu_address address;
    void *data;
    uint64_t size_bytes;
    const char *fence; /* NULL waits for all work. */
    uint64_t fence_value;
} rtu_read_command;

typedef struct {
    bool holds;
    const char *text; /* The comparison and its values, for the diagnostic. */
} rtu_expect_command;

typedef struct {
    uint32_t kind; /* rtu_gap */
    const char *text;
    rtu_address structure; /* Is unknown from here on, so work on it is skipped. May be null. */
} rtu_gap_command;

typedef struct {
    rtu_build_desc desc;
    uint32_t postbuild_count;
    const rtu_postbuild_desc *postbuilds;
    uint64_t unknown_bytes; /* Of its inputs, those that only stand in for a shader's output. */
} rtu_build_command;

typedef struct {
    rtu_address dest;
    rtu_address source;
    uint32_t mode;
} rtu_copy_command;

typedef struct {
    rtu_postbuild_desc desc;
    uint32_t source_count;
    const rtu_address *sources;
} rtu_emit_command;

typedef struct {
    rtu_address dest;
    rtu_address source;
    uint64_t size_bytes;
} rtu_copy_buffer_command;

typedef struct {
    rtu_address buffer;
    uint32_t before;
    uint32_t after;
    uint32_t split;
} rtu_transition_command;

typedef struct {
    rtu_address before;
    rtu_address after;
} rtu_aliasing_command;

typedef struct {
    rtu_address buffer; /* 0 makes it global. */
    uint32_t sync_before;
    uint32_t sync_after;
    uint32_t access_before;
    uint32_t access_after;
} rtu_enhanced_command;

typedef struct {
    uint32_t read_count;
    const rtu_address *reads;
    uint32_t write_count;
    const rtu_address *writes;
    double time_us; /* Its time with the GPU to itself. */
    uint64_t dram_bytes;
} rtu_shader_command;

typedef struct {
    uint32_t type;
    const char *queue; /* NULL is the type's own queue. */
} rtu_list_command;

typedef struct {
    const char *fence;
    uint64_t value;
} rtu_fence_command;

typedef struct {
    const char *text;
} rtu_marker_command;

typedef struct {
    rtu_command_type type;
    uint64_t line;    /* Returned in results: a trace's line, a packet number, or 0. */
    const char *name; /* UTF-8. NULL names an operation KIND:DEST. */
    union {
        rtu_profile_command profile;
        rtu_buffer_command buffer;
        rtu_address_command free;
        rtu_address_command release;
        rtu_write_command write;
        rtu_read_command read;
        rtu_address_command identify; /* The answer is an rtu_identifier_status. */
        rtu_expect_command expect;
        rtu_gap_command gap;
        rtu_build_command build;
        rtu_copy_command copy;
        rtu_emit_command emit;
        rtu_copy_buffer_command copy_buffer;
        rtu_address_command uav; /* Null covers all buffers. */
        rtu_transition_command transition;
        rtu_aliasing_command aliasing;
        rtu_enhanced_command enhanced;
        rtu_dispatch_rays_command dispatch_rays;
        rtu_shader_command shader;
        rtu_list_command list;
        rtu_fence_command fence;
        rtu_marker_command marker;
    };
} rtu_command;

#endif
