/* Files that are cut, damaged, past a limit or very large. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "d3d12_program.h"

static void write_build(writer *self)
{
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    d3d12_submit(self, DIRECT);
}

static void expect_refusal(writer *self, const char *cause)
{
    capture_outcome outcome = writer_replay(self);
    cr_expect_not(outcome.is_replayed);
    EXPECT_HAS(outcome.error.cause.text, cause);
    capture_outcome_free(&outcome);
    writer_close(self);
}

static void overwrite(writer *self, long offset, uint32_t value)
{
    fseek(self->file, offset, offset < 0 ? SEEK_END : SEEK_SET);
    fwrite(&value, sizeof value, 1, self->file);
    fseek(self->file, 0, SEEK_END);
}

Test(file, a_cut_anywhere_in_a_block_replays_what_came_before_with_a_warning)
{
    writer *self = d3d12_start(CODEC_LZ4);
    write_build(self);
    long whole_bytes = ftell(self->file);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    fflush(self->file);

    char place[40];
    snprintf(place, sizeof place, "at offset %ld ", whole_bytes);
    for (long size_bytes = ftell(self->file) - 1; size_bytes > whole_bytes; size_bytes -= 5) {
        cr_assert_eq(ftruncate(fileno(self->file), size_bytes), 0);
        capture_outcome outcome = writer_replay(self);
        cr_expect(outcome.is_replayed);
        cr_expect_str_eq(outcome.operations, "build_blas=1 ");
        cr_expect_str_eq(outcome.rules, "capture-cut ");
        EXPECT_HAS(outcome.messages, place);
        capture_outcome_free(&outcome);
    }
    writer_close(self);
}

Test(file, zeros_in_place_of_the_end_count_as_a_cut)
{
    writer *self = d3d12_start(CODEC_NONE);
    write_build(self);
    fwrite((char[1200]){0}, 1200, 1, self->file);
    writer_conclude(self, "build_blas=1 ", "capture-cut ");
}

Test(file, a_bad_header_is_refused_with_its_cause)
{
    static const struct {
        long offset;
        uint32_t value;
        const char *cause;
    } cases[] = {{0, 0x44434f52, "no GFXReconstruct capture"},
                 {4, 3, "of version 3"},
                 {12, UINT32_MAX, "claims 4294967295 options"},
                 {20, 9, "codec, number 9"}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        writer *self = writer_open(CODEC_NONE);
        overwrite(self, cases[i].offset, cases[i].value);
        expect_refusal(self, cases[i].cause);
    }
}

Test(file, a_count_that_the_block_cannot_hold_names_the_block_its_offset_and_the_call)
{
    writer *self = writer_open(CODEC_NONE);
    CALL(self, 0x310cd, LIST, "Pq uuuu A", 256, RTU_BOTTOM_LEVEL, 0, 1, 0, (uint64_t)1 << 60);
    expect_refusal(self, "block 1 at offset 24: the parameters of "
                         "BuildRaytracingAccelerationStructure are damaged");
}

Test(file, a_size_that_the_codec_cannot_reach_is_refused_before_any_allocation)
{
    for (uint32_t codec = CODEC_NONE; codec <= CODEC_ZSTD; codec++) {
        writer *self = writer_open(codec);
        PUT(self, "uqqqq z", 2, 1, 1, 0, (uint64_t)1 << 40, 16);
        writer_end_block(self, codec == CODEC_NONE ? 3 : 0x80000003);
        expect_refusal(self, "claims 1099511627776 bytes of data, which its 16 bytes cannot hold");
    }
}

Test(file, sizes_past_the_limits_are_refused)
{
    writer *self = d3d12_start(CODEC_NONE);
    d3d12_buffer(self, FIRST_FREE_ID, RTU_HEAP_DEFAULT, 0, (uint64_t)1 << 41, 256);
    expect_refusal(self, "the limit is 1 TiB");

    self = writer_open(CODEC_NONE);
    writer_fill(self, 0, 0, NULL, 300 << 20);
    overwrite(self, 32, 6);       /* Now a method, */
    overwrite(self, 36, 0x310cd); /* and one that is read. */
    expect_refusal(self, "the limit is 256 MiB");
}

Test(file, damaged_data_is_blamed_on_its_own_block_when_a_build_needs_it)
{
    writer *self = d3d12_start(CODEC_ZLIB);
    writer_fill_triangle(self, POINTER_TO(UPLOAD), 0, 1);
    overwrite(self, -4, 0);
    d3d12_build_blas(self, ADDRESS_OF(UPLOAD));
    d3d12_submit(self, DIRECT);
    /* Two queues, a fence, three calls for the upload buffer, and two for each of four others. */
    expect_refusal(self, "block 15: its compressed data at offset");
}

Test(file, no_changed_byte_crashes_the_replay)
{
    writer *self = d3d12_start(CODEC_NONE);
    write_build(self);
    writer_fill_instance(self, POINTER_TO(UPLOAD), 256, ADDRESS_OF(BLAS));
    d3d12_build_tlas(self, ADDRESS_OF(TLAS), ADDRESS_OF(UPLOAD) + 256, RTU_LAYOUT_ARRAY);
    d3d12_submit(self, DIRECT);
    fflush(self->file);

    size_t refusals = 0;
    for (long offset = ftell(self->file) - 1; offset >= 0; offset -= 3) {
        uint8_t byte;
        cr_assert_eq(pread(fileno(self->file), &byte, 1, offset), 1);
        cr_assert_eq(pwrite(fileno(self->file), &(uint8_t){byte ^ 0x85}, 1, offset), 1);
        rtu_source_error error;
        rtu_device *device =
            rtu_device_create(&(rtu_device_desc){.timing_off = true, .threads = 1}, NULL);
        rtu_source *source = rtu_source_open(self->path, NULL, &error);
        if (!source || !rtu_source_replay(source, device, &error)) {
            refusals++;
            cr_expect_str_not_empty(error.cause.text);
        }
        rtu_source_close(source);
        rtu_device_destroy(device);
        cr_assert_eq(pwrite(fileno(self->file), &byte, 1, offset), 1);
    }
    cr_expect_gt(refusals, 0);
    writer_close(self);
}

static long peak_child_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

/* Each 64 MiB goes through a staging buffer into a texture, and a build's triangle rides along. */
static long peak_kib_with_uploads(int count)
{
    enum {
        STAGING = FIRST_FREE_ID,
        TEXTURE,
        STAGING_BYTES = 64 << 20
    };
    writer *self = d3d12_start(CODEC_LZ4);
    d3d12_buffer(self, STAGING, RTU_HEAP_UPLOAD, 0, STAGING_BYTES, ADDRESS_OF(STAGING));
    for (int i = 0; i < count; i++) {
        writer_fill(self, POINTER_TO(STAGING), 0, NULL, STAGING_BYTES);
        CALL(self, 0x31028, LIST, "PquuzPquzN", TEXTURE, 0, 0, 12, STAGING, 1, 28);
        writer_fill_triangle(self, POINTER_TO(STAGING), 4096, (float)i);
        d3d12_copy(self, VERTICES, STAGING, 4096);
        d3d12_submit(self, DIRECT);
        d3d12_build_blas(self, ADDRESS_OF(VERTICES));
        d3d12_submit(self, DIRECT);
    }
    fflush(self->file);
    cr_expect_geq(ftello(self->file), (off_t)count * STAGING_BYTES);
    cr_expect_eq(rtu_program_run(&self->program, "check test.gfxr --json report.json"), 0);
    cr_expect_eq(rtu_json_integer(self->program.json, "total/operations"), 2 * (uint64_t)count);
    cr_expect_eq(rtu_json_integer(self->program.json, "total/warnings"), 0);
    writer_close(self);
    return peak_child_kib();
}

Test(file, sixteen_gib_of_textures_need_no_memory)
{
    long empty_kib = peak_kib_with_uploads(0);
    long large_kib = peak_kib_with_uploads(256);
    cr_log_info("peak memory: %ld KiB with no uploads, %ld KiB with 16 GiB", empty_kib, large_kib);
    cr_expect_lt(large_kib - empty_kib, 48 << 10, "less than one upload");
}
