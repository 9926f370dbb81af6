/* What the commands that fill buffers and describe builds leave in GPU memory. */
#include <string.h>

#include "fixture.h"

Test(host_commands, write_packs_every_type)
{
    const uint8_t expected[] = {0xff, 0x80, 0x34, 0x12, 0xfe, 0xff, 0x00, 0xbc, 1, 0, 0, 0,
                                0,    0,    0xc0, 0x3f, 0,    0,    0,    0,    1, 0, 0, 0};
    trace_expect_bytes(trace_clean("buffer b size=24\n"
                                   "write b u8 255\nwrite b+1 i8 -128\nwrite b+2 u16 0x1234\n"
                                   "write b+4 i16 -2\nwrite b+6 f16 -1\nwrite b+8 u32 1\n"
                                   "write b+12 f32 1.5\nwrite b+16 u64 4GiB\n"
                                   "read a i16 b+4\nexpect a == -2\n"
                                   "read a u16 b+4\nexpect a == 65534\n"
                                   "read a f16 b+6\nexpect a == -1\n"),
                       "b", expected, sizeof expected);
}

static trace_run *replay_with_data(const char *data)
{
    trace_run *run = trace_open();
    rtu_program_write(&run->scratch, "data.bin", data);
    trace_replay_text(run, "buffer b file=data.bin size=12\n"
                           "load b+7 file=data.bin offset=1 size=2\n"
                           "load b+10 file=data.bin offset=4\n"
                           "buffer c file=data.bin\nexpect c.size == 6\n");
    return run;
}

Test(host_commands, files_fill_buffers_and_enter_the_hash)
{
    trace_run *run = replay_with_data("abcdef");
    trace_run *other = replay_with_data("abcdeg");
    cr_expect_neq(rtu_source_hash(run->source), rtu_source_hash(other->source));
    trace_close(other);
    trace_expect_bytes(run, "b", "abcdef\0bc\0ef", 12);
}

Test(host_commands, instance_writes_d3d12_s_layout)
{
    const rtu_instance_desc expected[] = {
        {{{1, 0, 0, -1.5F}, {0, 1, 0, 2}, {0, 0, 1, 3}}, 0xff000000, 0, 0},
        {{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, 0x0f123456, 0x05abcdef, 0x100000100},
    };
    trace_expect_bytes(
        trace_clean("buffer b size=128\ninstance b blas=null translate=-1.5,{1+1},3\n"
                    "instance b+64 blas=4GiB+256 transform=1,2,3,4,5,6,7,8,9,10,11,12 id=0x123456 "
                    "mask=15 hit_group=0xabcdef flags=force_opaque|triangle_cull_disable\n"),
        "b", expected, sizeof expected);
}

Test(host_commands, a_freed_name_keeps_its_address_until_it_is_defined_again)
{
    trace_run *run = trace_open();
    trace_replay_text(run, "buffer b size=8\nlet old b\nfree b\nexpect b == old\nwrite b u8 1\n"
                           "buffer b size=8\nwrite b u8 1\nfree b\n");
    cr_expect(run->succeeded);
    cr_expect_str_eq(run->diagnostics, "range-mapped@5;");

    rtu_address address;
    uint64_t size_bytes;
    rtu_error error;
    cr_expect_not(rtu_source_find_buffer(run->source, "b", &address, &size_bytes, &error));
    cr_expect_not_null(strstr(error.text, "is freed"));
    trace_close(run);
}

#define BUILD_IT                                                                                   \
    "buffer as size=in.result state=raytracing_acceleration_structure\n"                           \
    "buffer scratch size=in.scratch+256 state=unordered_access\n"                                  \
    "buffer out size=4KiB state=unordered_access\n"                                                \
    "build in dest=as scratch=scratch current_size=out serialization=out+8 name=it\n"              \
    "read bytes u64 out\nexpect bytes == in.result\n"

Test(host_commands, meshes_are_ready_to_build_under_every_profile)
{
#define MESH                                                                                       \
    "mesh m shape=grid triangles=8\nexpect m.vertex_count == 9\nexpect m.index_count == 24\n"      \
    "inputs in type=bottom_level geometries=m\n" BUILD_IT                                          \
    "free m\nmesh m shape=soup triangles=1\n"
    const char *const texts[] = {"profile xbox\n" MESH, "profile windows\n" MESH,
                                 "profile vulkan\n" MESH};
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++) {
        trace_run *run = trace_clean(texts[i]);
        cr_expect_str_eq(run->operations, "it@9;");
        trace_close(run);
    }
}

Test(host_commands, inputs_copy_their_geometries_in_either_layout)
{
#define BOXES(layout)                                                                              \
    "buffer data size=48 heap=upload\nwrite data f32 0 0 0 1 1 1 2 2 2 3 3 3\n"                    \
    "aabbs a data=data count=2\naabbs b data=data+24 count=1\n"                                    \
    "inputs in type=bottom_level geometries=a,b,a layout=" layout "\n"                             \
    "aabbs a data=1 count=999\n" BUILD_IT "copy decode dest=out source=as\n"
    /* The decoded header, then the start of the first geometry desc. */
    const uint32_t expected[] = {RTU_BOTTOM_LEVEL, 3, RTU_GEOMETRY_AABBS, 0, 2, 0};
    trace_expect_bytes(trace_clean(BOXES("array")), "out", expected, sizeof expected);
    trace_expect_bytes(trace_clean(BOXES("array_of_pointers")), "out", expected, sizeof expected);
}

Test(host_commands, empty_builds_can_be_written)
{
    trace_close(trace_clean("inputs in type=bottom_level\n" BUILD_IT));
    trace_close(trace_clean("inputs in type=bottom_level geometries=\n" BUILD_IT));
    trace_close(trace_clean("inputs in type=top_level instances=null count=0\n" BUILD_IT));
}

Test(host_commands, the_stride_defaults_to_the_format_s_size)
{
    /* With that stride three vertices end exactly where the buffer does, or one byte past it. */
#define VERTICES(format, size)                                                                     \
    "buffer v heap=upload size=" size "\ntriangles t vertices=v vertex_count=3 format=" format     \
    "\ninputs in type=bottom_level geometries=t\n" BUILD_IT
#define BOTH(format, size)                                                                         \
    {                                                                                              \
        VERTICES(format, size), VERTICES(format, size "-1")                                        \
    }
    const char *const texts[][2] = {BOTH("r32g32b32_float", "36"),    BOTH("r32g32_float", "24"),
                                    BOTH("r16g16b16a16_float", "22"), BOTH("r16g16_snorm", "12"),
                                    BOTH("r8g8b8a8_unorm", "11"),     BOTH("r8g8_unorm", "6")};
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++) {
        trace_close(trace_clean(texts[i][0]));
        trace_run *run = trace_open();
        trace_replay_text(run, texts[i][1]);
        cr_expect_not_null(strstr(run->diagnostics, "range-mapped@7;"), "%s", texts[i][1]);
        trace_close(run);
    }
}

Test(host_commands, deform_starts_from_the_mesh_at_rest)
{
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1};
    trace_expect_bytes(
        trace_clean("mesh m shape=grid triangles=2\n"
                    "deform m.vertices source=m amount=0.5 phase=1\n"
                    "read x f32 m.vertices\nexpect x != 0\nexpect x == 0 within=0.5\n"
                    "deform m.vertices source=m amount=0 phase=1\n"),
        "m.vertices", corners, sizeof corners);
}

Test(host_commands, the_sizes_option_applies_with_or_without_a_profile)
{
#define TOO_SMALL                                                                                  \
    "mesh m shape=grid triangles=100\ninputs in type=bottom_level geometries=m\n"                  \
    "buffer as size=256 state=raytracing_acceleration_structure\n"                                 \
    "buffer scratch size=in.scratch state=unordered_access\nbuild in dest=as scratch=scratch\n"
    const struct {
        const char *text;
        uint32_t sizes;
        const char *diagnostics;
    } cases[] = {{TOO_SMALL, RTU_SIZES_FOREIGN, ""},
                 {"profile xbox sizes=native\n" TOO_SMALL, RTU_SIZES_FOREIGN, ""},
                 {"profile xbox sizes=foreign\n" TOO_SMALL, RTU_SIZES_NATIVE, "dest-size@6;"}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        trace_run *run = trace_open();
        run->options.overrides_sizes = true;
        run->options.sizes = cases[i].sizes;
        trace_replay_text(run, cases[i].text);
        cr_expect(run->succeeded);
        cr_expect_str_eq(run->diagnostics, cases[i].diagnostics);
        trace_close(run);
    }
}
