/* The words of a line land in the right members of its command record. */
#include <criterion/criterion.h>

#include "rtusim/support.h"
#include "trace/statement.h"

static rtu_symbols symbols;
static rtu_binder binder = {.symbols = &symbols, .folder = ""};
static rtu_words words;

static void release(void)
{
    rtu_binder_free(&binder);
    rtu_words_free(&words);
}

TestSuite(records, .fini = release);

/* The record lasts until the next call. */
static rtu_command bind(rtu_command_type type, const char *text)
{
    rtu_line_reader lines = {.file = fmemopen((void *)text, strlen(text), "r"),
                             .hash = XXH3_createState()};
    XXH3_64bits_reset(lines.hash);
    rtu_syntax_index index;
    rtu_line line;
    rtu_statement statement = {0};
    rtu_error error = {0};
    cr_assert(rtu_syntax_index_init(&index, &error) && rtu_words_read(&words, &lines, &error) &&
                  rtu_syntax_identify(&index, &words, &line, &error) &&
                  rtu_statement_bind(&binder, &line, &statement, &error),
              "%s: %s", text, error.text);
    cr_expect_eq(line.syntax->id, type);

    rtu_syntax_index_free(&index);
    rtu_line_reader_free(&lines);
    XXH3_freeState(lines.hash);
    fclose(lines.file);
    return statement.command;
}

Test(records, buffers)
{
    rtu_command c =
        bind(RTU_CMD_BUFFER, "buffer b size=1KiB state=copy_source|index_buffer "
                             "heap=upload flags=4 pool=standard at=512 alias=768 label=b");
    cr_expect_str_eq(c.name, "b");
    cr_expect(c.buffer.size_bytes == 1024 && c.buffer.state == 0x802 && c.buffer.heap == 2);
    cr_expect(c.buffer.flags == 4 && c.buffer.pool == RTU_POOL_STANDARD);
    cr_expect(c.buffer.at == 512 && c.buffer.alias == 768);
    cr_expect_eq(bind(RTU_CMD_BUFFER, "buffer b size=1").buffer.heap, 1);
    cr_expect_eq(bind(RTU_CMD_RELEASE, "release 0x100").release.address, 256);

    c = bind(RTU_CMD_PROFILE, "profile vulkan sizes=foreign");
    cr_expect(c.profile.profile == RTU_PROFILE_VULKAN && c.profile.sizes == RTU_SIZES_FOREIGN);
}

Test(records, builds_and_copies)
{
    rtu_command c =
        bind(RTU_CMD_BUILD, "build in scratch=2 name=\"a \"\"b\"\" #{{{1+1}}}\" source=3 dest=1");
    cr_expect(c.build.desc.dest == 1 && c.build.desc.scratch == 2 && c.build.desc.source == 3);
    cr_expect_str_eq(c.name, "a \"b\" #{2}");

    c = bind(RTU_CMD_COPY, "copy deserialize dest=1 source=2");
    cr_expect(c.copy.mode == 4 && c.copy.dest == 1 && c.copy.source == 2 && !c.name);
    c = bind(RTU_CMD_COPY_BUFFER, "copy_buffer dest=1 source=2 size=3");
    cr_expect(c.copy_buffer.dest == 1 && c.copy_buffer.source == 2 &&
              c.copy_buffer.size_bytes == 3);
}

Test(records, enums_take_prefixes_any_case_and_any_number)
{
    const char *const lines[] = {
        ("copy D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_VISUALIZATION_DECODE_FOR_TOOLS "
         "dest=0 source=0"),
        "COPY Visualization_Decode_For_Tools DEST=0 Source=0", "copy decode dest=0 source=0",
        "copy 1+1 dest=0 source=0"};
    for (size_t i = 0; i < RTU_COUNT_OF(lines); i++)
        cr_expect_eq(bind(RTU_CMD_COPY, lines[i]).copy.mode, 2);
    cr_expect_eq(bind(RTU_CMD_COPY, "copy 99 dest=0 source=0").copy.mode, 99);
    cr_expect_eq(bind(RTU_CMD_BUFFER, "buffer b state=0x10000|\\\n  copy_dest").buffer.state,
                 0x10400);
}

Test(records, lists)
{
    rtu_command c = bind(RTU_CMD_EMIT, "emit current_size dest=8 sources=1,max(2,3),\\\n 4");
    cr_assert(c.emit.desc.type == 3 && c.emit.desc.dest == 8 && c.emit.source_count == 3);
    cr_expect(c.emit.sources[0] == 1 && c.emit.sources[1] == 3 && c.emit.sources[2] == 4);
    cr_expect_eq(bind(RTU_CMD_EMIT, "emit 0 sources= dest=8").emit.source_count, 0);

    c = bind(RTU_CMD_SHADER, "shader writes=3 reads=\"1, 2\" time_us=2.5 dram_bytes=1MiB");
    cr_assert(c.shader.read_count == 2 && c.shader.write_count == 1);
    cr_expect(c.shader.reads[0] == 1 && c.shader.reads[1] == 2 && c.shader.writes[0] == 3);
    cr_expect(c.shader.time_us == 2.5 && c.shader.dram_bytes == 1 << 20);
}

Test(records, barriers)
{
    cr_expect_eq(bind(RTU_CMD_BARRIER_UAV, "Barrier\tUAV").uav.address, 0);
    cr_expect_eq(bind(RTU_CMD_BARRIER_UAV, "barrier uav 7").uav.address, 7);

    rtu_command c =
        bind(RTU_CMD_BARRIER_TRANSITION,
             "barrier transition 7 before=unordered_access after=generic_read split=end");
    cr_expect(c.transition.buffer == 7 && c.transition.before == 8);
    cr_expect(c.transition.after == 0xac3 && c.transition.split == 2);

    c = bind(RTU_CMD_BARRIER_ALIASING, "barrier aliasing null 9");
    cr_expect(c.aliasing.before == 0 && c.aliasing.after == 9);

    c = bind(RTU_CMD_BARRIER_ENHANCED,
             "barrier enhanced 7 sync_before=copy sync_after=D3D12_BARRIER_SYNC_SPLIT "
             "access_before=copy_dest access_after=raytracing_acceleration_structure_read");
    cr_expect(c.enhanced.buffer == 7 && c.enhanced.sync_before == 0x200);
    cr_expect(c.enhanced.sync_after == 0x80000000 && c.enhanced.access_before == 0x400);
    cr_expect_eq(c.enhanced.access_after, 0x4000);
}

Test(records, queues_and_fences)
{
    rtu_command c = bind(RTU_CMD_LIST, "list compute queue=async{1}");
    cr_expect_eq(c.list.type, 2);
    cr_expect_str_eq(c.list.queue, "async1");

    c = bind(RTU_CMD_WAIT, "wait done 2+3");
    cr_expect_str_eq(c.fence.fence, "done");
    cr_expect_eq(c.fence.value, 5);

    c = bind(RTU_CMD_READ, "read x u32 64 after=done:2*3");
    cr_expect_str_eq(c.read.fence, "done");
    cr_expect(c.read.fence_value == 6 && c.read.address == 64);
    cr_expect_str_eq(bind(RTU_CMD_MARKER, "marker \"a=b c\"").marker.text, "a=b c");
}

Test(records, every_field_s_member_has_the_size_of_its_type)
{
    const size_t sizes[RTU_VALUE_FENCE_POINT + 1] = {
        [RTU_VALUE_U32] = 4, [RTU_VALUE_ENUM] = 4, [RTU_VALUE_NUMBERS] = sizeof(rtu_number_list)};
    for (size_t i = 0; i < RTU_SYNTAX_COUNT; i++) {
        cr_expect_eq(rtu_syntaxes[i].id, i);
        for (const rtu_field *field = rtu_syntaxes[i].fields; field->key; field++) {
            size_t wanted = sizes[field->type] ? sizes[field->type] : 8;
            cr_expect(field->type == RTU_VALUE_FLOATS || field->size_bytes == wanted, "%s %s",
                      rtu_syntaxes[i].words, field->key);
            cr_expect(!field[1].is_positional || field->is_positional,
                      "positional fields go first");
        }
    }
}
