/* For kernels with a thread for each primitive: the threads whose primitive has a leaf. */
#ifndef RTU_BVH_LEAF_LANES_H
#define RTU_BVH_LEAF_LANES_H

#include "bvh/layout.h"
#include "bvh/runner.h"

typedef struct {
    uint32_t count;
    uint32_t threads[RTU_CHUNK_THREADS];
    uint32_t units[RTU_CHUNK_THREADS]; /* Of their leaves. */
} rtu_leaf_lanes;

/* A node's offset from the header, in units of RTU_NODE_UNIT_BYTES. */
static inline uint32_t rtu_pointer_unit(uint32_t pointer)
{
    return pointer >> 3;
}

/* The same field of every node, as an array whose items are units. */
static inline rtu_array rtu_node_fields(const rtu_structure_view *view, uint32_t offset,
                                        uint32_t size_bytes)
{
    return (rtu_array){view->nodes_physical + offset, RTU_NODE_UNIT_BYTES, size_bytes};
}

static inline rtu_array rtu_blas_address_fields(const rtu_structure_view *view)
{
    return rtu_node_fields(view, offsetof(rtu_instance_node, blas_address), sizeof(rtu_address));
}

/* A blob's pointers are moved by the dispatch that streams it, a thread for each instance. */
static inline rtu_kernel_shape rtu_pointer_kernel_shape(const rtu_runner *runner, uint64_t count)
{
    return (rtu_kernel_shape){.phase = RTU_PHASE_PATCH,
                              .launch = RTU_LAUNCH_DATAFLOW,
                              .threads = count,
                              .waves_per_simd = (uint32_t)runner->config->copy_waves_per_simd};
}

static inline rtu_lanes rtu_lanes_at_leaves(const rtu_leaf_lanes *lanes)
{
    return (rtu_lanes){lanes->count, lanes->units, lanes->threads, 0};
}

/* Lists them, and meters the load of the chunk's leaf pointers. Only with timing on. */
static inline void rtu_load_leaf_pointers(const rtu_structure_view *view, const rtu_chunk *chunk,
                                          rtu_leaf_lanes *lanes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < chunk->count; i++) {
        uint32_t leaf = view->leaf_pointers[chunk->first + i];
        lanes->threads[count] = i;
        lanes->units[count] = rtu_pointer_unit(leaf);
        count += leaf != RTU_NO_NODE;
    }
    lanes->count = count;

    uint64_t offset = 4 * (uint64_t)view->header->leaf_pointers_offset_by_4;
    rtu_meter_stream(chunk->meter, RTU_LOAD, view->nodes_physical + offset, sizeof(uint32_t));
}

#endif
