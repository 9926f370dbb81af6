/* The size of a vertex. */
#ifndef RTU_IMPORT_VERTEX_FORMAT_H
#define RTU_IMPORT_VERTEX_FORMAT_H

#include "rtusim/dxr.h"

/* DXGI numbers its formats from the largest to the smallest. */
static inline uint64_t rtu_vertex_bytes(uint32_t format)
{
    if (format <= RTU_FORMAT_R32G32B32_FLOAT)
        return 12;
    if (format <= RTU_FORMAT_R32G32_FLOAT)
        return 8;
    return format <= RTU_FORMAT_R32_UINT ? 4 : 2;
}

#endif
