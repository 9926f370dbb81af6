/* The order in which queues run a capture's work, and what names and frames it gets. */
#include "d3d12_program.h"

static void build_on(writer *self, uint64_t queue)
{
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    d3d12_submit(self, queue);
}

static void build_tlas_on(writer *self, uint64_t queue, uint64_t dest)
{
    writer_fill_instance(self, POINTER_TO(UPLOAD), 256, ADDRESS_OF(BLAS));
    d3d12_build_tlas(self, dest, ADDRESS_OF(UPLOAD) + 256, RTU_LAYOUT_ARRAY);
    d3d12_submit(self, queue);
}

Test(d3d12_queues, a_waiting_queue_runs_after_the_signal_that_comes_later_in_the_file)
{
    writer *self = d3d12_start(CODEC_LZ4);
    d3d12_wait(self, COMPUTE, 1);
    build_tlas_on(self, COMPUTE, ADDRESS_OF(TLAS));
    build_on(self, DIRECT);
    d3d12_signal(self, DIRECT, 1);
    writer_conclude(self, "build_blas=1 build_tlas=1 ", "");
}

Test(d3d12_queues, a_queue_that_waits_for_the_cpu_sees_what_it_writes_meanwhile)
{
    writer *self = d3d12_start(CODEC_LZ4);
    d3d12_wait(self, DIRECT, 1);
    build_on(self, DIRECT);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 2);
    CALL(self, 0x3101a, FENCE, "qu", 1, 0);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 3);
    capture_outcome outcome = writer_expect(self, "build_blas=1 ", "");
    EXPECT_HAS(outcome.commands, TRIANGLE_AT(2));
    capture_outcome_free(&outcome);
}

Test(d3d12_queues, two_queues_are_in_order_only_if_the_cpu_saw_the_fence_in_between)
{
    for (uint64_t completed = 0; completed < 2; completed++) {
        writer *self = d3d12_start(CODEC_NONE);
        build_on(self, DIRECT);
        d3d12_signal(self, DIRECT, 1);
        CALL(self, 0x31018, FENCE, "q", completed);
        build_on(self, COMPUTE);
        writer_conclude(self, "build_blas=1 build_blas=1 ", completed ? "" : "hazard-cross-queue ");
    }
}

Test(d3d12_queues, an_event_that_is_asked_for_before_the_signal_counts_as_a_wait)
{
    writer *self = d3d12_start(CODEC_NONE);
    CALL(self, 0x31019, FENCE, "qqu", 1, 77, 0);
    build_on(self, DIRECT);
    d3d12_signal(self, DIRECT, 1);
    build_on(self, COMPUTE);
    writer_conclude(self, "build_blas=1 build_blas=1 ", "");
}

Test(d3d12_queues, work_behind_a_signal_that_the_file_lacks_still_runs)
{
    writer *self = d3d12_start(CODEC_NONE);
    d3d12_wait(self, COMPUTE, 9);
    build_on(self, COMPUTE);
    build_on(self, DIRECT);
    writer_conclude(self, "build_blas=1 build_blas=1 ", "capture-cut ");
}

Test(d3d12_queues, a_missing_barrier_is_found_and_one_on_a_texture_does_not_mend_it)
{
    writer *self = d3d12_start(CODEC_NONE);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    d3d12_transition(self, 999, 4, RTU_STATE_PIXEL_SHADER_RESOURCE);
    build_on(self, DIRECT);
    writer_conclude(self, "build_blas=1 build_blas=1 ", "hazard-as-waw hazard-scratch ");
}

Test(d3d12_queues, markers_span_the_lists_of_their_own_queue_and_names_keep_their_accents)
{
    writer *self = d3d12_start(CODEC_NONE);
    PUT(self, "A", 4);
    writer_put_bytes(self, u"café", 8);
    CALL(self, 0x3100a, BLAS, "u", 0);
    PUT(self, "uA", 1, 5);
    writer_put_bytes(self, "load", 5);
    CALL(self, 0x31051, LIST, "u", 5);
    d3d12_submit(self, DIRECT);
    d3d12_dispatch(self);
    d3d12_submit(self, COMPUTE);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    writer_end_call(self, 0x31052, LIST);
    writer_end_call(self, 0x31052, LIST);
    d3d12_dispatch(self);
    d3d12_submit(self, DIRECT);

    capture_outcome outcome = writer_expect(self, "shader build_blas=1 shader ", "");
    cr_expect_str_eq(outcome.places,
                     "compute//shader\ndirect/load/build_blas:café\ndirect//shader\n");
    capture_outcome_free(&outcome);
}

Test(d3d12_queues, a_present_and_its_marker_end_one_frame_and_a_test_present_none)
{
    writer *self = d3d12_start(CODEC_NONE);
    CALL(self, 0x21021, 99, "uuu", 0, 1, 0);
    CALL(self, 0x21021, 99, "uuu", 0, 0, 0);
    for (uint64_t frame = 1; frame <= 2; frame++) {
        PUT(self, "uq", 2, frame);
        writer_end_block(self, 1);
    }
    capture_outcome outcome = writer_expect(self, "", "");
    cr_expect_str_eq(outcome.commands, "end of frame\nend of frame\n");
    capture_outcome_free(&outcome);
}

/* The second TLAS is built on another queue, with no fence before the dispatch. */
static writer *start_with_two_tlases(void)
{
    writer *self = d3d12_start(CODEC_NONE);
    build_on(self, DIRECT);
    build_tlas_on(self, DIRECT, ADDRESS_OF(TLAS));
    d3d12_signal(self, DIRECT, 1);
    d3d12_wait(self, COMPUTE, 1);
    build_tlas_on(self, COMPUTE, ADDRESS_OF(TLAS) + 512);
    return self;
}

Test(d3d12_queues, a_dispatch_traces_the_tlas_that_is_bound_and_is_checked_against_it)
{
    for (uint64_t offset = 0; offset <= 512; offset += 512) {
        writer *self = start_with_two_tlases();
        CALL(self, 0x3103f, LIST, "uq", 0, ADDRESS_OF(TLAS) + offset);
        CALL(self, 0x3103f, LIST, "uq", 1, ADDRESS_OF(UPLOAD));
        d3d12_dispatch_rays(self);
        d3d12_submit(self, DIRECT);
        writer_conclude(self,
                        "build_blas=1 build_tlas=1 build_tlas=1 dispatch_rays!generated_rays ",
                        offset ? "hazard-cross-queue " : "");
    }
}

Test(d3d12_queues, without_a_binding_it_traces_the_latest_tlas_and_raises_no_hazard)
{
    writer *self = start_with_two_tlases();
    d3d12_dispatch_rays(self);
    d3d12_submit(self, DIRECT);
    build_tlas_on(self, COMPUTE, ADDRESS_OF(TLAS) + 512);
    capture_outcome outcome = writer_expect(
        self, "build_blas=1 build_tlas=1 build_tlas=1 dispatch_rays!guessed_tlas build_tlas=1 ",
        "");
    EXPECT_HAS(outcome.commands, "bind va=a00000200\ndispatchrays 4x2x1");
    capture_outcome_free(&outcome);
}

Test(d3d12_queues, an_indirect_dispatch_of_unknown_size_is_named_and_left_out)
{
    writer *self = start_with_two_tlases();
    CALL(self, 0x31088, DEVICE, "PuuAuzuq" CREATED, 104, 1, 1, 9, 12, 0, 0, 36, FIRST_FREE_ID, 0);
    CALL(self, 0x31053, LIST, "quqqqq", FIRST_FREE_ID, 1, VERTICES, 0, 0, 0);
    d3d12_submit(self, DIRECT);
    writer_conclude(self, "build_blas=1 build_tlas=1 build_tlas=1 ", "capture-call ");
}
