/* Clone and compact: a fixed number of waves loop over the bytes, 16 to a lane. */
#pragma once

#include "encode.cuh"

struct CopyJob {
    const uint8_t *source;
    uint8_t *dest;
    uint64_t *stamp;
};

DEVICE void copy_range(uint4 *to, const uint4 *from, uint32_t size_bytes)
{
    // path: copy_step
#pragma unroll 1
    for (uint32_t i = thread_index(); i < (size_bytes + 15) / 16; i += grid_threads())
        to[i] = from[i];
    // path ends
}

/* The first thread has copied the first 16 bytes itself, so its patch comes after them. */
DEVICE void patch_address(uint8_t *dest, uint32_t metadata_bytes)
{
    if (thread_index() == 0)
        *(rtu_metadata *)dest = {(uint64_t)dest + metadata_bytes, metadata_bytes, {}};
}

__global__ void __launch_bounds__(WIDE_GROUP) clone_kernel(CopyJob job)
{
    stamp_time(job.stamp);
    // path: read_sizes
    const rtu_header *header = header_of((uint64_t)job.source);
    uint32_t metadata_bytes = header->metadata_bytes;
    copy_range((uint4 *)job.dest, (const uint4 *)job.source, 4 * header->total_size_by_4);
    patch_address(job.dest, metadata_bytes);
    // path ends
}

/* The ends of the compacted structure's sections, from its start. */
struct Sections {
    uint32_t padding;
    uint32_t leaf_links;
    uint32_t metadata;
    uint32_t boxes;
    uint32_t leaves;
    uint32_t geometries;
    uint32_t total;
};

DEVICE Sections compacted_sections(const rtu_header &header)
{
    uint32_t box_bytes = 128 * header.box32_count + 64 * header.box16_count;
    uint32_t leaf_bytes = 64 * header.leaf_count;
    Sections ends;
    ends.metadata = (uint32_t)rtu_align_up(256 + (box_bytes + leaf_bytes) / 16, 128);
    ends.leaf_links = ends.metadata - box_bytes / 16;
    ends.padding = ends.leaf_links - leaf_bytes / 16;
    ends.boxes = ends.metadata + RTU_HEADER_BYTES + box_bytes;
    ends.leaves = ends.boxes + leaf_bytes;
    ends.geometries = ends.leaves + header.desc_count * sizeof(rtu_geometry_node);
    ends.total = ends.geometries + 4 * header.primitives;
    return ends;
}

DEVICE uint32_t shifted(uint32_t pointer, uint32_t leaf_shift)
{
    return pointer == RTU_NO_NODE || rtu_pointer_is_box(pointer) ? pointer : pointer - leaf_shift;
}

/* For a BLAS. gap is the unused room after the source's boxes, and tail that after its leaves. */
__global__ void __launch_bounds__(WIDE_GROUP) compact_kernel(CopyJob job)
{
    stamp_time(job.stamp);
    // path: compact_start
    rtu_header header = load_record<rtu_header>(header_of((uint64_t)job.source));
    Sections ends = compacted_sections(header);
    const uint8_t *source = job.source + header.metadata_bytes - ends.metadata;
    uint32_t gap = 4 * header.leaves_offset_by_4 - (ends.boxes - ends.metadata);
    uint32_t tail = 4 * header.geometries_offset_by_4 - (ends.leaves - ends.metadata);

    // path: compact_step
#pragma unroll 1
    for (uint32_t at = 16 * thread_index(); at < ends.total; at += 16 * grid_threads()) {
        uint4 words = {0, 0, 0, 0};
        if (at >= ends.metadata) {
            words = *(const uint4 *)(source + at +
                                     (at >= ends.leaves  ? tail
                                      : at >= ends.boxes ? gap
                                                         : 0));
        } else {
            // path ends
            /* The two kinds of link meet at any multiple of four bytes. */
            uint32_t links[4];
            for (uint32_t i = 0; i < 4; i++) {
                uint32_t own = at + 4 * i;
                const uint8_t *link = source + own - (own < ends.leaf_links ? gap / 16 : 0);
                links[i] = own >= ends.padding ? *(const uint32_t *)link : 0;
            }
            words = uint4{links[0], links[1], links[2], links[3]};
        }

        // path: compact_step
        uint32_t offset = at - ends.metadata;
        bool may_start_box =
            at >= ends.metadata + RTU_HEADER_BYTES && at < ends.boxes && offset % 64 == 0;
        bool starts_box = may_start_box && *(const uint32_t *)(source + ends.metadata -
                                                               rtu_link_distance(offset / 8)) != 0;
        words.x = shifted(words.x, starts_box || at >= ends.geometries ? gap / 8 : 0);
        words.y = shifted(words.y, starts_box || at + 4 >= ends.geometries ? gap / 8 : 0);
        words.z = shifted(words.z, starts_box || at + 8 >= ends.geometries ? gap / 8 : 0);
        words.w = shifted(words.w, starts_box || at + 12 >= ends.geometries ? gap / 8 : 0);
        if (offset >= RTU_HEADER_BYTES)
            *(uint4 *)(job.dest + at) = words;
    }

    // path ends

    patch_address(job.dest, ends.metadata);
    if (thread_index() == 0) {
        header.metadata_bytes = ends.metadata;
        header.total_size_by_4 = ends.total / 4;
        header.leaves_offset_by_4 = (ends.boxes - ends.metadata) / 4;
        header.geometries_offset_by_4 = (ends.leaves - ends.metadata) / 4;
        header.leaf_pointers_offset_by_4 = (ends.geometries - ends.metadata) / 4;
        header.is_compacted = true;
        store_record(job.dest + ends.metadata, header);
    }
}
