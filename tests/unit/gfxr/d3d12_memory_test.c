/* Which bytes a build reads, and whether they are known. */
#include <stdlib.h>

#include "d3d12_program.h"

enum {
    HEAP = FIRST_FREE_ID,
    FIRST,
    SECOND,
    READABLE = RTU_STATE_NON_PIXEL_SHADER_RESOURCE
};

static void expect_commands(writer *self, const char *operations, const char *rules,
                            const char *part)
{
    capture_outcome outcome = writer_expect(self, operations, rules);
    EXPECT_HAS(outcome.commands, part);
    capture_outcome_free(&outcome);
}

static void upload_vertices(writer *self, float z)
{
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 256, z);
    d3d12_copy(self, VERTICES, UPLOAD, 256);
    d3d12_submit(self, DIRECT);
}

static void build_from(writer *self, uint64_t address)
{
    d3d12_build_blas(self, address);
    d3d12_submit(self, DIRECT);
}

Test(d3d12_memory, a_build_reads_what_memory_holds_at_its_submission_in_every_codec)
{
    for (uint32_t codec = CODEC_NONE; codec <= CODEC_ZSTD; codec++) {
        writer *self = d3d12_start(codec);
        writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
        d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
        writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 2);
        d3d12_submit(self, DIRECT);
        writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 3);
        expect_commands(self, "build_blas=1 ", "", TRIANGLE_AT(2));
    }
}

Test(d3d12_memory, a_copy_keeps_its_bytes_when_the_staging_buffer_is_reused_and_released)
{
    writer *self = d3d12_start(CODEC_LZ4);
    upload_vertices(self, 4);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 256, 5);
    d3d12_release(self, UPLOAD);
    build_from(self, ADDRESS_OF(VERTICES));
    expect_commands(self, "copy_buffer build_blas=1 ", "", TRIANGLE_AT(4));
}

Test(d3d12_memory, a_write_into_the_middle_of_an_older_one_leaves_both_its_ends)
{
    writer *self = d3d12_start(CODEC_ZSTD);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
    writer_fill(self, POINTER_TO(UPLOAD), 12, &(float){7}, sizeof(float));
    build_from(self, ADDRESS_OF(UPLOAD));
    expect_commands(self, "build_blas=1 ", "", "min=0.000,0.000,1.000 max=7.000,1.000,1.000");
}

Test(d3d12_memory, unchanged_inputs_go_to_the_device_once)
{
    writer *self = d3d12_start(CODEC_LZ4);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
    build_from(self, ADDRESS_OF(UPLOAD));
    build_from(self, ADDRESS_OF(UPLOAD));
    capture_outcome outcome = writer_expect(self, "build_blas=1 build_blas=1 ", "");
    cr_expect_eq(outcome.written_bytes, 3 * 12);
    capture_outcome_free(&outcome);
}

Test(d3d12_memory, a_reused_address_and_pointer_belong_to_the_new_buffer)
{
    writer *self = d3d12_start(CODEC_NONE);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
    build_from(self, ADDRESS_OF(UPLOAD));
    d3d12_release(self, UPLOAD);
    d3d12_buffer(self, FIRST, RTU_HEAP_UPLOAD, 0, 512, ADDRESS_OF(UPLOAD));
    CALL(self, 0x31010, FIRST, "uNPqu", 0, POINTER_TO(UPLOAD), 0);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 6);
    build_from(self, ADDRESS_OF(UPLOAD));
    expect_commands(self, "build_blas=1 build_blas=1 ", "", TRIANGLE_AT(6));
}

Test(d3d12_memory, a_use_after_release_is_the_programs_fault)
{
    writer *self = d3d12_start(CODEC_NONE);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    d3d12_release(self, UPLOAD);
    d3d12_submit(self, DIRECT);
    writer_conclude(self, "", "range-mapped ");
}

static void place(writer *self, uint64_t id, uint64_t offset, uint64_t size_bytes)
{
    CALL(self, 0x3107c, DEVICE, "qq Puqqzu uN" CREATED, HEAP, offset, 1, 0, size_bytes, 24, 0, 0,
         36, id, 0);
    CALL(self, 0x31013, id, "q", ADDRESS_OF(HEAP) + offset);
}

Test(d3d12_memory, placed_buffers_share_bytes_and_addresses)
{
    writer *self = d3d12_start(CODEC_NONE);
    CALL(self, 0x3107b, DEVICE, "Pquzqu" CREATED, 1 << 20, RTU_HEAP_UPLOAD, 16, 0, 0, 36, HEAP, 0);
    place(self, FIRST, 0, 1 << 20);
    build_from(self, ADDRESS_OF(HEAP));
    place(self, SECOND, 65536, 256);
    CALL(self, 0x31010, SECOND, "uNPqu", 0, POINTER_TO(SECOND), 0);
    writer_fill_triangle(self, POINTER_TO(SECOND), 0, 8);
    build_from(self, ADDRESS_OF(HEAP) + 65536);
    d3d12_release(self, SECOND);
    build_from(self, ADDRESS_OF(HEAP) + 65536);

    capture_outcome outcome = writer_expect(self, "build_blas=1 build_blas=1 build_blas=1 ", "");
    const char *second = strstr(outcome.commands, TRIANGLE_AT(8));
    cr_assert_not_null(second);
    EXPECT_HAS(second + 1, TRIANGLE_AT(8));
    capture_outcome_free(&outcome);
}

Test(d3d12_memory, bytes_that_nothing_recorded_wrote_are_flagged_in_every_report)
{
    writer *self = d3d12_start(CODEC_LZ4);
    build_from(self, ADDRESS_OF(VERTICES));
    fflush(self->file);

    rtu_program *program = &self->program;
    cr_expect_eq(rtu_program_run(program, "run test.gfxr --json report.json --csv report.csv"), 0);
    EXPECT_HAS(program->err, "a shader may have written 36 bytes");
    EXPECT_HAS(program->out, "1 build ran on stand-ins");
    cr_expect_str_eq(rtu_json_text(program->json, "operations/0/caveat"), "unknown_inputs");
    cr_expect_eq(rtu_program_rule_count(program, "capture-input"), 1);
    char *csv = rtu_program_read(program, "report.csv", NULL);
    EXPECT_HAS(csv, "\"unknown_inputs\"");
    free(csv);
    writer_close(self);
}

Test(d3d12_memory, a_barrier_after_a_shader_makes_known_bytes_stale_until_the_next_upload)
{
    writer *self = d3d12_start(CODEC_LZ4);
    upload_vertices(self, 2);
    d3d12_dispatch(self);
    build_from(self, ADDRESS_OF(VERTICES));

    d3d12_dispatch(self);
    d3d12_transition(self, VERTICES, RTU_STATE_UNORDERED_ACCESS, READABLE);
    d3d12_submit(self, DIRECT);
    build_from(self, ADDRESS_OF(VERTICES));

    upload_vertices(self, 3);
    build_from(self, ADDRESS_OF(VERTICES));
    writer_conclude(self,
                    "copy_buffer shader build_blas=1 shader build_blas=1!unknown_inputs "
                    "copy_buffer build_blas=1 ",
                    "capture-input ");
}

Test(d3d12_memory, a_root_view_shows_a_shaders_output_and_a_copy_passes_the_doubt_on)
{
    writer *self = d3d12_start(CODEC_LZ4);
    d3d12_buffer(self, FIRST, RTU_HEAP_DEFAULT, 0, 256, ADDRESS_OF(FIRST));
    upload_vertices(self, 2);
    CALL(self, 0x31041, LIST, "uq", 0, ADDRESS_OF(VERTICES));
    d3d12_dispatch(self);
    d3d12_submit(self, DIRECT);
    d3d12_copy(self, FIRST, VERTICES, 0);
    d3d12_submit(self, DIRECT);
    build_from(self, ADDRESS_OF(FIRST));
    expect_commands(self, "copy_buffer shader copy_buffer build_blas=1!unknown_inputs ",
                    "capture-input ", TRIANGLE_AT(2));
}

Test(d3d12_memory, unknown_instances_and_pointers_are_inactive_and_no_error)
{
    for (uint32_t layout = 0; layout <= RTU_LAYOUT_ARRAY_OF_POINTERS; layout++) {
        writer *self = d3d12_start(CODEC_NONE);
        writer_fill_instance(self, POINTER_TO(UPLOAD), 0, 0xdead00);
        d3d12_copy(self, VERTICES, UPLOAD, 0);
        d3d12_transition(self, VERTICES, RTU_STATE_COPY_DEST, RTU_STATE_UNORDERED_ACCESS);
        d3d12_dispatch(self);
        d3d12_transition(self, VERTICES, RTU_STATE_UNORDERED_ACCESS, READABLE);
        d3d12_build_tlas(self, ADDRESS_OF(TLAS), ADDRESS_OF(VERTICES), layout);
        d3d12_submit(self, DIRECT);
        expect_commands(self, "copy_buffer shader build_tlas=1!unknown_inputs ", "capture-input ",
                        "  blas 0\n");
    }
}

Test(d3d12_memory, a_structure_that_was_never_built_is_an_error_unless_the_capture_is_trimmed)
{
    for (int is_trimmed = 0; is_trimmed < 2; is_trimmed++) {
        writer *self = d3d12_start(CODEC_NONE);
        PUT(self, "uq", 1, 5);
        writer_end_block(self, is_trimmed ? 2 : 99);
        d3d12_buffer(self, FIRST, RTU_HEAP_DEFAULT, RTU_STATE_ACCELERATION_STRUCTURE, 256,
                     ADDRESS_OF(FIRST));
        PUT(self, "uq", 2, 5);
        writer_end_block(self, is_trimmed ? 2 : 99);
        writer_fill_instance(self, POINTER_TO(UPLOAD), 0, ADDRESS_OF(FIRST));
        d3d12_build_tlas(self, ADDRESS_OF(TLAS), ADDRESS_OF(UPLOAD), RTU_LAYOUT_ARRAY);
        d3d12_submit(self, DIRECT);
        writer_conclude(self, "build_tlas=1 ",
                        is_trimmed ? "capture-structure " : "instance-blas-valid ");
    }
}
