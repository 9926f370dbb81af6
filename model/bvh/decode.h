/* The size of DXR's visualization form. */
#ifndef RTU_BVH_DECODE_H
#define RTU_BVH_DECODE_H

#include "bvh/descriptor.h"

uint64_t rtu_decoded_bytes(const rtu_descriptor *structure);

#endif
