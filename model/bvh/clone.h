/* Whole structures as streams, for the operations that copy one. */
#ifndef RTU_BVH_CLONE_H
#define RTU_BVH_CLONE_H

#include "bvh/stream.h"

/* The parts of a structure that hold data, in rising order, from the start of its metadata. */
typedef struct {
    rtu_extent leaf_links;
    rtu_extent box_links;
    rtu_extent header;
    rtu_extent boxes;
    rtu_extent leaves;
    rtu_extent tables; /* Geometry nodes and leaf pointers, to the structure's end. */
} rtu_used_parts;

/* The sections that a header's counts imply. */
rtu_sections rtu_sections_in(const rtu_header *header);

rtu_used_parts rtu_used_parts_of(const rtu_header *header);

/* Adds the whole structure at the start of the source. Its copy still has to be placed. */
void rtu_stream_add_structure(rtu_stream *stream);

/* Copies a structure to the job's dest, and gives it that address. */
rtu_structure_view rtu_copy_structure(rtu_runner *runner, rtu_span source, bool is_timed);

#endif
