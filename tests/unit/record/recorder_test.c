/* The recorder's bytes, and how it fails. tests/replay/recorder_test.c replays an engine's frame.
 */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "record/key_table.h"
#include "record/rtusim_recorder.h"
#include "rtusim/dxr.h"

typedef struct {
    uint8_t start[4096];
    size_t size_bytes;
    size_t limit_bytes; /* 0 for none. */
    size_t call_count;
} sink;

static bool write_to_sink(void *context, const void *data, size_t size_bytes)
{
    sink *out = context;
    out->call_count++;
    if (out->size_bytes + size_bytes <= sizeof out->start)
        memcpy(out->start + out->size_bytes, data, size_bytes);
    out->size_bytes += size_bytes;
    return out->limit_bytes == 0 || out->size_bytes <= out->limit_bytes;
}

static rtu_recorder *record_into(sink *out)
{
    return rtu_recorder_create(&(rtu_recorder_desc){.context = out, .write = write_to_sink});
}

static void submit_build(rtu_recorder *recorder, const rtu_build_desc *desc,
                         const rtu_postbuild_desc *postbuild)
{
    rtu_recorder_list *list = rtu_recorder_list_create(recorder);
    rtu_recorder_build(list, (const void *)desc, postbuild != NULL, (const void *)postbuild, NULL);
    rtu_recorder_submit(recorder, NULL, 1, &list);
    rtu_recorder_list_destroy(list);
}

Test(recorder, a_recording_starts_with_the_documented_bytes)
{
    sink out = {0};
    cr_expect_null(rtu_recorder_close(record_into(&out)));
    cr_assert_eq(out.size_bytes, 12 + (16 + 6) + (16 + 8));
    cr_expect_arr_eq(out.start, "\x89RTB\r\n\x1a\n\1\0\0\0\6\0\0\0\1\0\0\0", 20);
    cr_expect_arr_eq(out.start + 28, "\2\1\0\0\0\1\x08\0\0\0\0\0\0\0", 14);
    cr_expect_arr_eq(out.start + 50, "\1\0\0\0\0\0\0\0", 8);
}

Test(recorder, padding_and_unused_members_stay_out_of_the_file)
{
    sink outs[2] = {0};
    for (int i = 0; i < 2; i++) {
        rtu_geometry_desc boxes;
        rtu_postbuild_desc postbuild;
        memset(&boxes, 0x55 * i, sizeof boxes);
        memset(&postbuild, 0x55 * i, sizeof postbuild);
        boxes.type = RTU_GEOMETRY_AABBS;
        boxes.flags = 0;
        boxes.aabbs = (rtu_aabbs_desc){1, {0x1000, 24}};
        postbuild.dest = 0x2000;
        postbuild.type = RTU_POSTBUILD_CURRENT_SIZE;

        rtu_recorder *recorder = record_into(&outs[i]);
        rtu_build_desc desc = {.inputs = {RTU_BOTTOM_LEVEL, .count = 1, .geometries = &boxes}};
        submit_build(recorder, &desc, &postbuild);
        cr_expect_null(rtu_recorder_close(recorder));
    }
    cr_expect_arr_eq(outs[0].start, outs[1].start, sizeof outs[0].start);
}

Test(recorder, a_write_past_the_limit_is_split_and_its_equal_pieces_are_shared)
{
    const size_t piece_bytes = (size_t)64 << 20;
    void *zeros = calloc(2 * piece_bytes + 1, 1);
    sink out = {0};
    rtu_recorder *recorder = record_into(&out);
    rtu_recorder_write(recorder, 0x1000, zeros, 2 * piece_bytes + 1);
    cr_expect_null(rtu_recorder_close(recorder));
    cr_expect_eq(out.call_count, 1 + 1 + 3 + 1);
    cr_expect(out.size_bytes > piece_bytes && out.size_bytes < piece_bytes + 256);
    free(zeros);
}

Test(recorder, nothing_is_written_after_a_failure)
{
    sink out = {.limit_bytes = 40};
    rtu_recorder *recorder = record_into(&out);
    rtu_recorder_end_frame(recorder);
    rtu_recorder_end_frame(recorder);
    cr_expect_str_eq(rtu_recorder_close(recorder), "the stream could not be written");
    cr_expect_eq(out.call_count, 3);
}

Test(recorder, a_wild_count_is_refused_unread)
{
    const rtu_geometry_desc one = {0};
    sink out = {0};
    rtu_recorder *recorder = record_into(&out);
    rtu_build_desc desc = {.inputs = {RTU_BOTTOM_LEVEL, .count = UINT32_MAX, .geometries = &one}};
    submit_build(recorder, &desc, NULL);
    cr_expect_not_null(strstr(rtu_recorder_close(recorder), "128 MiB"));
}

Test(recorder, an_engine_that_is_not_recording_passes_null)
{
    int resource = 0;
    rtu_recorder_add_buffer(NULL, &(rtu_recorder_buffer){&resource, .address = 0x1000});
    rtu_recorder_write(NULL, 0x1000, "a", 1);
    submit_build(NULL, &(rtu_build_desc){0}, NULL);
    rtu_recorder_copy_buffer(NULL, &resource, 0, &resource, 0, 1, NULL);
    rtu_recorder_signal(NULL, NULL, "fence", 1);
    rtu_recorder_remove_buffer(NULL, &resource);
    cr_expect_not_null(rtu_recorder_close(NULL));
}

Test(key_table, it_holds_what_is_live_and_stays_small_as_keys_come_and_go)
{
    const uint64_t live = 100;
    const uint64_t last = 20000;
    rtu_key_table table = {0};
    for (uint64_t i = 1; i <= last; i++) {
        uint64_t gone = i - live;
        cr_assert(rtu_key_table_set(&table, XXH3_128bits(&i, sizeof i), i));
        cr_assert(rtu_key_table_set(&table, XXH3_128bits(&gone, sizeof gone), 0));
    }
    for (uint64_t i = 1; i <= last; i++)
        cr_assert_eq(rtu_key_table_get(&table, XXH3_128bits(&i, sizeof i)),
                     i > last - live ? i : 0);
    cr_expect_leq(table.capacity, 4 * live);
    free(table.entries);
}
