#include "bvh/exchange.h"

#include "bvh/blob.h"
#include "bvh/decode.h"
#include "bvh/layout.h"

uint64_t rtu_copy_dest_bytes(uint32_t mode, const rtu_descriptor *source)
{
    switch (mode) {
    case RTU_COPY_COMPACT:
        return source->info.compacted_bytes;
    case RTU_COPY_DECODE:
        return rtu_decoded_bytes(source);
    case RTU_COPY_SERIALIZE:
        return rtu_blob_layout_for(source).total_bytes;
    default:
        return source->info.result_bytes;
    }
}

rtu_address rtu_tlas_blas_address(const uint8_t *tlas, uint32_t instance)
{
    const rtu_header *header = rtu_header_of(tlas);
    const uint32_t *words = (const uint32_t *)header;
    uint32_t leaf = words[(uint64_t)header->leaf_pointers_offset_by_4 + instance];
    if (leaf == RTU_NO_NODE)
        return 0;

    const uint8_t *node = (const uint8_t *)header + rtu_pointer_offset(leaf);
    return ((const rtu_instance_node *)node)->blas_address;
}
