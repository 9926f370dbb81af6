/*
 * D3D12's barrier structures, in their exact layouts, so that an engine can pass its own.
 *
 * They name a resource by the engine's pointer, which an rtu_resolver turns into an address.
 */
#ifndef RTUSIM_BARRIER_H
#define RTUSIM_BARRIER_H

#include "rtusim/dxr.h"

/* address_of gives a buffer's GPU address, or 0 for a resource that the model does not hold. */
typedef struct {
    rtu_address (*address_of)(void *context, void *resource);
    void *context;
} rtu_resolver;

enum rtu_resource_barrier_type {
    RTU_BARRIER_TRANSITION = 0,
    RTU_BARRIER_ALIASING = 1,
    RTU_BARRIER_UAV = 2
};

enum rtu_barrier_group_type {
    RTU_BARRIER_GROUP_GLOBAL = 0,
    RTU_BARRIER_GROUP_TEXTURE = 1,
    RTU_BARRIER_GROUP_BUFFER = 2
};

/* D3D12_RESOURCE_TRANSITION_BARRIER */
typedef struct {
    void *resource;
    uint32_t subresource; /* Ignored: a buffer has only one. */
    uint32_t before;
    uint32_t after;
} rtu_transition_barrier;

/* D3D12_RESOURCE_ALIASING_BARRIER */
typedef struct {
    void *before;
    void *after;
} rtu_aliasing_barrier;

/* D3D12_RESOURCE_UAV_BARRIER */
typedef struct {
    void *resource;
} rtu_uav_barrier;

/* D3D12_RESOURCE_BARRIER */
typedef struct {
    uint32_t type;
    uint32_t split;
    union {
        rtu_transition_barrier transition;
        rtu_aliasing_barrier aliasing;
        rtu_uav_barrier uav;
    };
} rtu_resource_barrier;

/* D3D12_GLOBAL_BARRIER */
typedef struct {
    uint32_t sync_before;
    uint32_t sync_after;
    uint32_t access_before;
    uint32_t access_after;
} rtu_global_barrier;

/* D3D12_BUFFER_BARRIER. D3D12 requires the range to be the whole buffer, so it is ignored. */
typedef struct {
    rtu_global_barrier scope;
    void *resource;
    uint64_t offset_bytes;
    uint64_t size_bytes;
} rtu_buffer_barrier;

/* D3D12_BARRIER_GROUP */
typedef struct {
    uint32_t type;
    uint32_t count;
    union {
        const rtu_global_barrier *globals;
        const void *textures;
        const rtu_buffer_barrier *buffers;
    };
} rtu_barrier_group;

#endif
