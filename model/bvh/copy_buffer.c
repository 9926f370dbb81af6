/* CopyBufferRegion, as the streaming kernel. A copy queue's DMA engine is not modelled apart. */
#include "bvh/operations.h"
#include "bvh/stream.h"

void rtu_run_copy_buffer(rtu_runner *runner)
{
    const rtu_job *job = runner->job;
    rtu_stream stream = {.dest = job->dest, .source = job->source.bytes};

    rtu_stream_add(&stream, RTU_SEGMENT_COPY, (rtu_extent){0, job->dest.size_bytes}, NULL);
    rtu_stream_run(runner, &stream);
}
