/* The calls of a small D3D12 program. A buffer's address and mapped pointer follow from its id. */
#ifndef RTU_TESTS_GFXR_D3D12_PROGRAM_H
#define RTU_TESTS_GFXR_D3D12_PROGRAM_H

#include "writer.h"

/* What d3d12_start creates. */
enum {
    DEVICE = 1,
    DIRECT,
    COMPUTE,
    FENCE,
    LIST,
    UPLOAD,
    VERTICES, /* Shaders can write it. */
    SCRATCH,
    BLAS,
    TLAS,
    FIRST_FREE_ID
};

#define ADDRESS_OF(buffer) ((uint64_t)(buffer) << 32)
#define POINTER_TO(buffer) (0x7000 + (uint64_t)(buffer))
#define CREATED "zPqu" /* Takes 36, the id and 0. */

writer *d3d12_start(uint32_t codec);

/* Creates it, asks for its address and, in an upload heap, maps it. */
void d3d12_buffer(writer *self, uint64_t id, uint32_t heap, uint32_t state, uint64_t size_bytes,
                  uint64_t address);
void d3d12_release(writer *self, uint64_t id);

/* These are recorded in LIST. */
void d3d12_build_blas(writer *self, uint64_t vertices);
void d3d12_build_tlas(writer *self, uint64_t dest, uint64_t instances, uint32_t layout);
void d3d12_copy(writer *self, uint64_t dest, uint64_t source, uint64_t source_offset);
void d3d12_transition(writer *self, uint64_t buffer, uint32_t before, uint32_t after);
void d3d12_dispatch(writer *self);
void d3d12_dispatch_rays(writer *self);

/* Executes LIST, and resets it at once. */
void d3d12_submit(writer *self, uint64_t queue);
void d3d12_signal(writer *self, uint64_t queue, uint64_t value);
void d3d12_wait(writer *self, uint64_t queue, uint64_t value);

#endif
