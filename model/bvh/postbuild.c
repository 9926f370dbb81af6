/* Postbuild info: records of sizes, written by an emit or by the end of a build. */
#include "bvh/blob.h"
#include "bvh/exchange.h"
#include "bvh/operations.h"
#include "bvh/stream.h"

uint64_t rtu_postbuild_record_bytes(uint32_t type)
{
    return (type == RTU_POSTBUILD_SERIALIZATION ? 2 : 1) * sizeof(uint64_t);
}

static void write_record(uint8_t *dest, uint32_t type, const rtu_descriptor *structure)
{
    static const uint32_t copy_measured[RTU_POSTBUILD_TYPES] = {
        [RTU_POSTBUILD_COMPACTED_SIZE] = RTU_COPY_COMPACT,
        [RTU_POSTBUILD_TOOLS_VISUALIZATION] = RTU_COPY_DECODE,
        [RTU_POSTBUILD_SERIALIZATION] = RTU_COPY_SERIALIZE,
        [RTU_POSTBUILD_CURRENT_SIZE] = RTU_COPY_CLONE,
    };
    uint64_t record[2] = {rtu_copy_dest_bytes(copy_measured[type], structure),
                          rtu_blob_pointer_count(structure)};
    memcpy(dest, record, rtu_postbuild_record_bytes(type));
}

/* Each structure gets a dispatch of one wave, in which one lane works. */
static void emit_records(void *context, const rtu_chunk *chunk)
{
    const rtu_job *job = context;
    const rtu_job_postbuild *request = &job->postbuilds[0];
    uint64_t record_bytes = rtu_postbuild_record_bytes(request->type);
    uint64_t first = chunk->first / RTU_WAVE_LANES;
    uint32_t count = chunk->count / RTU_WAVE_LANES;
    uint32_t threads[RTU_CHUNK_THREADS / RTU_WAVE_LANES];
    uint32_t metadata[RTU_CHUNK_THREADS / RTU_WAVE_LANES];
    uint32_t headers[RTU_CHUNK_THREADS / RTU_WAVE_LANES];

    for (uint32_t i = 0; i < count; i++) {
        const rtu_job_source *source = &job->emit_sources[first + i];
        write_record(request->dest.bytes + (first + i) * record_bytes, request->type,
                     source->descriptor);
        threads[i] = i * RTU_WAVE_LANES;
        metadata[i] = rtu_piece_of(source->bytes.physical);
        headers[i] = rtu_piece_of(rtu_structure_open(source->bytes).nodes_physical);
    }
    if (!chunk->meter)
        return;

    rtu_meter_run_threads(chunk->meter, &rtu_path_emit_record, threads, count);
    rtu_meter_gather(chunk->meter, RTU_LOAD, rtu_pieces(sizeof(rtu_metadata)),
                     (rtu_lanes){count, metadata, threads, 0});
    rtu_meter_gather(chunk->meter, RTU_LOAD, rtu_pieces(RTU_HEADER_BYTES),
                     (rtu_lanes){count, headers, threads, 0});
    rtu_meter_sweep(chunk->meter, RTU_STORE, request->dest.physical + first * record_bytes,
                    count * record_bytes);
}

/* The lane that finishes a build has the sizes at hand, and only stores them. */
static void store_own_records(void *context, const rtu_chunk *chunk)
{
    const rtu_job *job = context;
    for (uint32_t i = 0; i < job->postbuild_count; i++) {
        const rtu_job_postbuild *request = &job->postbuilds[i];
        write_record(request->dest.bytes, request->type, &job->descriptor);
        if (chunk->meter) {
            rtu_meter_run(chunk->meter, &rtu_path_store_record);
            rtu_meter_sweep(chunk->meter, RTU_STORE, request->dest.physical,
                            rtu_postbuild_record_bytes(request->type));
        }
    }
}

void rtu_run_postbuild(rtu_runner *runner)
{
    rtu_job *job = runner->job;
    if (job->kind == RTU_OP_EMIT) {
        rtu_kernel_shape shape = {.phase = RTU_PHASE_EMIT,
                                  .threads = (uint64_t)job->count * RTU_WAVE_LANES,
                                  .dispatches = job->count,
                                  .group_threads = RTU_WAVE_LANES};
        rtu_run_kernel(runner, shape, emit_records, job);
    } else {
        rtu_kernel_shape shape = {
            .phase = RTU_PHASE_EMIT, .launch = RTU_LAUNCH_DATAFLOW, .threads = 1};
        rtu_run_kernel(runner, shape, store_own_records, job);
    }
}
