/* Postbuild records, asked for by an emit or with a build. */
#include <criterion/criterion.h>

#include "bvh/exchange.h"
#include "support/samples.h"

static rtu_job *emit(test_rig *rig, uint32_t type, const rtu_job_source *sources, uint32_t count)
{
    rtu_job *job = test_plain_job(rig, RTU_OP_EMIT, 0);
    job->count = count;
    job->emit_sources = sources;
    job->postbuild_count = 1;
    job->postbuilds[0] =
        (rtu_job_postbuild){type, test_span(rig, NULL, count * rtu_postbuild_record_bytes(type))};
    return test_run(rig, job);
}

static rtu_job_source as_source(const rtu_job *job)
{
    return (rtu_job_source){job->dest, &job->descriptor};
}

Test(postbuild, an_emit_packs_a_record_for_each_source)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source quad = test_sample_grid(rig, 1, 0);
    const rtu_job *blas = test_run(rig, test_blas_job(rig, &quad, 1, RTU_BUILD_ALLOW_COMPACTION));
    const rtu_instance_desc instances[2] = {{.blas = blas->dest_address}, {.blas = 0}};
    const rtu_job_source sources[] = {
        as_source(blas), as_source(test_copy(rig, RTU_COPY_COMPACT, blas)),
        as_source(test_run(rig, test_tlas_job(rig, instances, 2, 0)))};

    /* A blob adds 56 bytes in front, 32 + 8 behind, and pads the structure to 8. */
    const uint64_t expected[RTU_POSTBUILD_TYPES][6] = {
        [RTU_POSTBUILD_CURRENT_SIZE] = {916, 724, 1032},
        [RTU_POSTBUILD_COMPACTED_SIZE] = {724, 724, 384 + 128 + 128 + 128 + 8},
        [RTU_POSTBUILD_TOOLS_VISUALIZATION] = {8 + 56 + 2 * 36, 8 + 56 + 2 * 36, 8 + 2 * 64},
        [RTU_POSTBUILD_SERIALIZATION] = {96 + 920 + 64, 0, 96 + 728 + 64, 0, 96 + 16 + 1032 + 72,
                                         2},
    };
    for (uint32_t type = 0; type < RTU_POSTBUILD_TYPES; type++) {
        rtu_span records = emit(rig, type, sources, 3)->postbuilds[0].dest;
        cr_expect_eq(records.size_bytes, type == RTU_POSTBUILD_SERIALIZATION ? 48 : 24);
        cr_expect_arr_eq(records.bytes, expected[type], records.size_bytes, "type %u", type);
    }
    test_rig_destroy(rig);
}

Test(postbuild, an_emit_takes_a_dispatch_for_each_source)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_job_source sources[70];
    for (uint32_t i = 0; i < 70; i++) {
        rtu_geometry_source grid = test_sample_grid(rig, i % 3, 0);
        sources[i] = as_source(test_run(rig, test_blas_job(rig, &grid, 1, 0)));
    }

    const rtu_job *job = emit(rig, RTU_POSTBUILD_CURRENT_SIZE, sources, 70);
    rtu_span records = job->postbuilds[0].dest;
    for (uint32_t i = 0; i < 70; i++)
        cr_expect_eq(((const uint64_t *)records.bytes)[i], sources[i].bytes.size_bytes);
    cr_assert_eq(job->recording.kernel_count, 1);
    cr_expect_eq(job->recording.kernels[0].dispatches, 70);
    cr_expect_eq(test_swept_bytes(job, RTU_STORE, records), 70 * 8);
    cr_expect_eq(emit(rig, RTU_POSTBUILD_CURRENT_SIZE, sources, 0)->recording.kernel_count, 0);
    test_rig_destroy(rig);
}

Test(postbuild, a_build_writes_its_records_without_another_dispatch)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source quad = test_sample_grid(rig, 1, 0);
    rtu_job *job = test_blas_job(rig, &quad, 1, RTU_BUILD_ALLOW_COMPACTION);
    job->postbuild_count = 2;
    job->postbuilds[0] = (rtu_job_postbuild){RTU_POSTBUILD_CURRENT_SIZE, test_span(rig, NULL, 8)};
    job->postbuilds[1] = (rtu_job_postbuild){RTU_POSTBUILD_COMPACTED_SIZE, test_span(rig, NULL, 8)};
    test_run(rig, job);

    cr_expect_eq(*(const uint64_t *)job->postbuilds[0].dest.bytes, 916);
    cr_expect_eq(*(const uint64_t *)job->postbuilds[1].dest.bytes, 724);
    const rtu_kernel *last = &job->recording.kernels[job->recording.kernel_count - 1];
    cr_expect(last->phase == RTU_PHASE_EMIT && last->launch == RTU_LAUNCH_DATAFLOW);
    cr_expect_eq(test_swept_bytes(job, RTU_STORE, job->postbuilds[1].dest), 8);
    test_rig_destroy(rig);
}
