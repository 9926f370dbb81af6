#include "bvh/stream.h"

#include <assert.h>

enum {
    UNTIMED_CHUNK_BYTES = 64 << 10
};

typedef struct {
    const rtu_stream *stream;
    uint64_t size_bytes;
    uint64_t bytes_per_thread;
} stream_kernel;

void rtu_stream_add(rtu_stream *stream, rtu_segment_type type, rtu_extent extent,
                    rtu_rewrite *rewrite)
{
    assert(stream->segment_count < RTU_STREAM_SEGMENTS && extent.begin <= extent.end);
    if (extent.begin < extent.end)
        stream->segments[stream->segment_count++] = (rtu_segment){type, extent, rewrite};
}

static void meter_load(const rtu_stream *stream, rtu_meter *meter, rtu_extent load)
{
    rtu_meter_sweep(meter, RTU_LOAD, stream->source.physical + load.begin, rtu_extent_bytes(load));
}

/* Segments that lie next to each other in the source are one load. */
static void extend_load(const rtu_stream *stream, rtu_meter *meter, rtu_extent *load,
                        rtu_extent part)
{
    if (load->end != part.begin) {
        meter_load(stream, meter, *load);
        load->begin = part.begin;
    }
    load->end = part.end;
}

static void move_part(const rtu_stream *stream, const rtu_segment *segment, uint8_t *bytes,
                      rtu_extent part, rtu_meter *meter)
{
    if (segment->type == RTU_SEGMENT_COPY)
        memcpy(bytes, stream->source.bytes + part.begin, rtu_extent_bytes(part));
    else
        memset(bytes, 0, rtu_extent_bytes(part));
    if (segment->rewrite)
        segment->rewrite(stream->context, bytes, part, meter);
}

static void move_chunk(void *context, const rtu_chunk *chunk)
{
    const stream_kernel *kernel = context;
    const rtu_stream *stream = kernel->stream;
    rtu_meter *meter = chunk->meter;
    rtu_extent own = {
        chunk->first * kernel->bytes_per_thread,
        rtu_min((chunk->first + chunk->count) * kernel->bytes_per_thread, kernel->size_bytes)};
    rtu_extent load = {0};
    uint64_t start = 0;

    for (uint32_t i = 0; i < stream->segment_count; i++) {
        const rtu_segment *segment = &stream->segments[i];
        uint64_t begin = rtu_max(own.begin, start);
        uint64_t end = rtu_min(own.end, start + rtu_extent_bytes(segment->extent));
        if (begin < end) {
            rtu_extent part = {segment->extent.begin + (begin - start),
                               segment->extent.begin + (end - start)};
            move_part(stream, segment, stream->dest.bytes + begin, part, meter);
            if (meter && segment->type != RTU_SEGMENT_NEW)
                extend_load(stream, meter, &load, part);
        }
        start += rtu_extent_bytes(segment->extent);
    }
    if (!meter)
        return;

    if (stream->start_path && chunk->index == 0)
        rtu_meter_run(meter, stream->start_path);
    rtu_meter_run(meter, stream->step_path ? stream->step_path : &rtu_path_copy_step);
    meter_load(stream, meter, load);
    rtu_meter_sweep(meter, RTU_STORE, stream->dest.physical + own.begin, rtu_extent_bytes(own));
}

static uint64_t stream_bytes(const rtu_stream *stream)
{
    uint64_t size_bytes = 0;
    for (uint32_t i = 0; i < stream->segment_count; i++)
        size_bytes += rtu_extent_bytes(stream->segments[i].extent);
    assert(size_bytes <= stream->dest.size_bytes);
    return size_bytes;
}

void rtu_stream_run_untimed(rtu_runner *runner, const rtu_stream *stream)
{
    stream_kernel kernel = {stream, stream_bytes(stream), 1};
    rtu_run_untimed(runner, kernel.size_bytes, UNTIMED_CHUNK_BYTES, move_chunk, &kernel);
}

void rtu_stream_run(rtu_runner *runner, const rtu_stream *stream)
{
    stream_kernel kernel = {stream, stream_bytes(stream), runner->config->copy_bytes_per_lane};
    rtu_kernel_shape shape = {
        .phase = RTU_PHASE_COPY,
        .threads = rtu_div_up(kernel.size_bytes, kernel.bytes_per_thread),
        .waves_per_simd = (uint32_t)runner->config->copy_waves_per_simd,
        .group_threads = RTU_WIDE_GROUP_THREADS,
        .width = RTU_WIDTH_FULL,
    };
    rtu_run_kernel(runner, shape, move_chunk, &kernel);
}
