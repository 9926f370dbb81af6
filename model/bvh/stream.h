/*
 * The streaming kernel that every bulk copy shares: it fills dest, front to back, from segments.
 *
 * A real copy is a fixed number of waves in a loop. Here each iteration is a wave of its own, and
 * copy.waves_per_simd caps how many are in flight, which gives the same latency and bandwidth.
 */
#ifndef RTU_BVH_STREAM_H
#define RTU_BVH_STREAM_H

#include "bvh/layout.h"
#include "bvh/runner.h"

enum {
    RTU_STREAM_SEGMENTS = 12
};

/* Bytes begin to end of something, end left out. */
typedef struct {
    uint64_t begin;
    uint64_t end;
} rtu_extent;

typedef enum {
    RTU_SEGMENT_COPY,
    RTU_SEGMENT_UNUSED, /* The GPU copies it; the host writes zeros, so that no stale byte moves. */
    RTU_SEGMENT_NEW     /* Stored without a load. The host writes zeros, for the caller to fill. */
} rtu_segment_type;

/* Changes a part of a segment that was just copied to bytes. meter is NULL with timing off. */
typedef void rtu_rewrite(const void *context, uint8_t *bytes, rtu_extent part, rtu_meter *meter);

typedef struct {
    rtu_segment_type type;
    rtu_extent extent;    /* Of the source. */
    rtu_rewrite *rewrite; /* May be NULL. Parts are cut at multiples of 1 KiB of dest. */
} rtu_segment;

typedef struct {
    rtu_span dest;
    rtu_span source;
    const rtu_path *start_path; /* If the sizes have to be read from the source first. */
    const rtu_path *step_path;  /* NULL for a plain copy. */
    const void *context;        /* For the rewrites. */
    uint32_t segment_count;
    rtu_segment segments[RTU_STREAM_SEGMENTS];
} rtu_stream;

static inline uint64_t rtu_extent_bytes(rtu_extent extent)
{
    return extent.end - extent.begin;
}

static inline rtu_span rtu_span_from(rtu_span span, uint64_t offset)
{
    return (rtu_span){span.bytes + offset, span.physical + offset, span.size_bytes - offset};
}

void rtu_stream_add(rtu_stream *stream, rtu_segment_type type, rtu_extent extent,
                    rtu_rewrite *rewrite);

/* As the job's first kernel, or on the host alone. */
void rtu_stream_run(rtu_runner *runner, const rtu_stream *stream);
void rtu_stream_run_untimed(rtu_runner *runner, const rtu_stream *stream);

#endif
