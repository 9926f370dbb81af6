/* Clone, compact and copy_buffer: the bytes that they leave, and the traffic that they record. */
#include <criterion/criterion.h>
#include <string.h>

#include "bvh/layout.h"
#include "support/samples.h"

static const test_sample large = {.size = 40, .flags = RTU_BUILD_ALLOW_COMPACTION};

/* All but the first 8 bytes, which hold the structure's own address. */
static bool have_equal_bytes(const rtu_job *a, const rtu_job *b)
{
    return a->dest.size_bytes == b->dest.size_bytes &&
           memcmp(a->dest.bytes + 8, b->dest.bytes + 8, a->dest.size_bytes - 8) == 0;
}

Test(copy, every_chain_of_clones_and_compactions_keeps_the_tree)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    for (size_t i = 0; i < test_sample_count; i++) {
        const rtu_job *built = test_run(rig, test_sample_job(rig, &test_samples[i], 0, 0));
        test_contents contents = test_contents_of(rig, built);
        const rtu_job *clone = test_copy(rig, RTU_COPY_CLONE, built);
        const rtu_job *compact = test_copy(rig, RTU_COPY_COMPACT, clone);
        const rtu_job *copies[] = {clone, compact, test_copy(rig, RTU_COPY_COMPACT, compact),
                                   test_copy(rig, RTU_COPY_CLONE, compact)};

        for (size_t k = 0; k < 4; k++) {
            test_verdict verdict = test_expect_structure(copies[k], &contents);
            cr_expect_eq(copies[k]->descriptor.is_compacted, k > 0);
            cr_expect_eq(copies[k]->dest.size_bytes,
                         k > 0 ? verdict.compacted_bytes : built->dest.size_bytes);
            cr_expect(k == 0 || have_equal_bytes(copies[k], compact), "%s", test_samples[i].name);
        }
        cr_expect_eq(clone->descriptor.info.xxh3, built->descriptor.info.xxh3);
    }
    test_rig_destroy(rig);
}

Test(copy, compaction_keeps_only_the_nodes_in_use)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    rtu_geometry_source quad = test_sample_grid(rig, 1, 0);
    const rtu_job *built = test_run(rig, test_blas_job(rig, &quad, 1, RTU_BUILD_ALLOW_COMPACTION));

    /* Metadata, header, root, one pair, a geometry node and two leaf pointers. */
    cr_expect_eq(built->dest.size_bytes, 916);
    cr_expect_eq(test_copy(rig, RTU_COPY_COMPACT, built)->dest.size_bytes,
                 384 + 128 + 128 + 64 + 12 + 8);
    test_rig_destroy(rig);
}

Test(copy, compaction_moves_leaves_unchanged_past_boxes_of_both_sizes)
{
    test_rig *rig =
        test_rig_create((test_rig_options){.settings = {"bvh.fp16_max_growth", "1.02"}});
    const rtu_job *built = test_run(rig, test_sample_job(rig, &large, 0, 0));
    const rtu_job *compact = test_copy(rig, RTU_COPY_COMPACT, built);
    test_contents contents = test_contents_of(rig, built);
    test_verdict verdict = test_expect_structure(compact, &contents);
    cr_assert(verdict.fp16_boxes > 50 && verdict.boxes - verdict.fp16_boxes > 50);

    rtu_structure_view before = rtu_structure_open(built->dest);
    rtu_structure_view after = rtu_structure_open(compact->dest);
    cr_expect_arr_eq(after.nodes + 4 * (size_t)after.header->leaves_offset_by_4,
                     before.nodes + 4 * (size_t)before.header->leaves_offset_by_4,
                     64 * (size_t)verdict.leaves);
    test_rig_destroy(rig);
}

Test(copy, bytes_depend_on_neither_stale_memory_nor_threads_nor_lane_width)
{
    const test_sample shared = {.size = 70, .flags = RTU_BUILD_ALLOW_COMPACTION};
    test_rig *rigs[] = {
        test_rig_create((test_rig_options){0}),
        test_rig_create((test_rig_options){.threads = 3,
                                           .timing_off = true,
                                           .junk = 0x55,
                                           .settings = {"copy.bytes_per_lane", "7"}})};
    const rtu_job *built[2];
    for (size_t i = 0; i < 2; i++)
        built[i] = test_run(rigs[i], test_sample_job(rigs[i], &shared, 0, 0));

    for (uint32_t mode = RTU_COPY_CLONE; mode <= RTU_COPY_SERIALIZE; mode++) {
        cr_expect(have_equal_bytes(test_copy(rigs[0], mode, built[0]),
                                   test_copy(rigs[1], mode, built[1])),
                  "mode %u", mode);
    }
    test_rig_destroy(rigs[0]);
    test_rig_destroy(rigs[1]);
}

Test(copy, a_clone_streams_the_whole_size_and_a_compaction_only_what_is_used)
{
    test_rig *rig = test_rig_create((test_rig_options){0});
    const rtu_job *built = test_run(rig, test_sample_job(rig, &large, 0, 0));
    const rtu_job *clone = test_copy(rig, RTU_COPY_CLONE, built);
    cr_expect_eq(clone->recording.kernel_count, 1);
    cr_expect_eq(test_swept_bytes(clone, RTU_LOAD, built->dest), built->dest.size_bytes);
    cr_expect_eq(test_swept_bytes(clone, RTU_STORE, clone->dest), built->dest.size_bytes);

    /* The header, the nodes, their links, those of the boxes again, and the tables. */
    const rtu_job *compact = test_copy(rig, RTU_COPY_COMPACT, built);
    const rtu_structure_info *info = &built->descriptor.info;
    uint64_t box_units = 2 * info->box_nodes - info->fp16_box_nodes;
    cr_expect_eq(compact->recording.kernel_count, 1);
    cr_expect_eq(test_swept_bytes(compact, RTU_LOAD, built->dest),
                 128 + 68 * (box_units + info->leaf_nodes) + 4 * box_units + 12 + 4 * 3200);
    cr_expect_eq(test_swept_bytes(compact, RTU_STORE, compact->dest), info->compacted_bytes);
    test_rig_destroy(rig);
}

Test(copy, a_buffer_copy_takes_a_wave_for_each_step_of_32_lanes)
{
    test_rig *rig = test_rig_create(
        (test_rig_options){.settings = {"copy.bytes_per_lane", "4", "copy.waves_per_simd", "1"}});
    rtu_span source = test_span(rig, NULL, 20000);
    for (size_t i = 0; i < source.size_bytes; i++)
        source.bytes[i] = (uint8_t)(i % 251);
    rtu_job *job = test_plain_job(rig, RTU_OP_COPY_BUFFER, 10001);
    job->source.bytes = (rtu_span){source.bytes + 3, source.physical + 3, 10001};
    test_run(rig, job);

    cr_expect_arr_eq(job->dest.bytes, source.bytes + 3, 10001);
    cr_assert_eq(job->recording.kernel_count, 1);
    const rtu_kernel *kernel = &job->recording.kernels[0];
    cr_expect_eq(kernel->waves, 79); /* 10001 / 128, rounded up */
    cr_expect_eq(kernel->demand.effort.load_waits, 79);
    cr_expect_eq(kernel->waves_per_simd, 1);
    cr_expect_eq(test_swept_bytes(job, RTU_LOAD, source), 10001);
    cr_expect_eq(test_swept_bytes(job, RTU_STORE, job->dest), 10001);
    test_rig_destroy(rig);
}
