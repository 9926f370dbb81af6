/* The .rtb reader, on files that are put together here from docs/rtb.md and not by the recorder. */
#include <string.h>
#include <xxhash.h>

#include "fixture.h"
#include "record/format.h"

typedef struct {
    uint8_t bytes[8192];
    size_t size_bytes;
    uint64_t packet_count;
} rtb_file;

/* A string literal and its length. */
#define BYTES(literal) literal, sizeof(literal) - 1

static void put(rtb_file *file, const void *data, size_t size_bytes)
{
    memcpy(file->bytes + file->size_bytes, data, size_bytes);
    file->size_bytes += size_bytes;
}

static void put_packet(rtb_file *file, uint32_t number, const void *body, size_t body_bytes)
{
    uint64_t start = (uint64_t)number << 32 | body_bytes;
    uint64_t checksum = XXH3_64bits_withSeed(body, body_bytes, start);
    put(file, &start, sizeof start);
    put(file, &checksum, sizeof checksum);
    put(file, body, body_bytes);
    file->packet_count++;
}

static void put_end(rtb_file *file)
{
    uint64_t count = file->packet_count;
    put_packet(file, 0, &count, sizeof count);
}

/* A buffer "a" of 8 bytes at 0x10000 (bytes 12 to 48), and "hi!" written to it (49 to 85). */
static rtb_file start_file(void)
{
    rtb_file file = {0};
    put(&file, BYTES("\x89RTB\r\n\x1a\n\1\0\0\0"));
    put_packet(&file, 2,
               BYTES("\0\2\0\0\0a\0"
                     "\1\1\0\0\0\x08"
                     "\6\3\0\0\0\0\0\1"));
    put_packet(&file, 5,
               BYTES("\1\3\0\0\0\0\0\1"
                     "\2\x08\0\0\0"
                     "\0\3\0\0\0hi!"));
    return file;
}

static trace_run *replay(const rtb_file *file)
{
    trace_run *run = trace_open();
    rtu_program_write_bytes(&run->scratch, "a.RTB", file->bytes, file->size_bytes);
    trace_replay_file(run, "a.RTB");
    return run;
}

Test(rtb, data_may_be_plain_repeated_or_compressed)
{
    rtb_file file = start_file();
    put_packet(&file, 5,
               BYTES("\1\3\0\0\0\3\0\1"
                     "\2\x0d\0\0\0"
                     "\2\3\0\0\0\x31\0\0\0\0\0\0\0"));
    /* A frame of RFC 8878 with one block, which repeats 'z' twice. */
    put_packet(&file, 5,
               BYTES("\1\3\0\0\0\6\0\1"
                     "\2\x0f\0\0\0"
                     "\1\2\0\0\0\x28\xb5\x2f\xfd\x20\2\x13\0\0z"));
    put_end(&file);
    trace_run *run = replay(&file);
    trace_assert_clean(run);
    trace_expect_bytes(run, "a", "hi!hi!zz", 8);
}

Test(rtb, a_diagnostic_carries_the_packet_s_number)
{
    rtb_file file = start_file();
    put_packet(&file, 3, BYTES("\1\1\0\0\0\7"));
    put_end(&file);
    trace_run *run = replay(&file);
    cr_expect(run->succeeded);
    cr_expect_str_eq(run->diagnostics, "range-mapped@3;");
    trace_close(run);
}

Test(rtb, a_malformed_packet_is_named_with_its_place)
{
    static const struct {
        uint32_t number;
        const char *body;
        size_t body_bytes;
        const char *cause;
    } cases[] = {
        {999, BYTES(""), "packet 3 at byte 86: no command has the number 999"},
        {3, BYTES("\x09\0\0\0\0"), "free has no field 9"},
        {3, BYTES("\1\xff\xff\xff\xff"), "runs past its end"},
        {3, BYTES("\1\0"), "runs past its end"},
        {3, BYTES("\1\1\0\0\0\7\1\1\0\0\0\7"), "repeated or out of order"},
        {3,
         BYTES("\1\x09\0\0\0"
               "123456789"),
         "field 1 (address) of its free is malformed"},
        {3, BYTES("\0\2\0\0\0ab"), "field 0 (name)"},
        {8, BYTES("\1\1\0\0\0\2"), "field 1 (holds)"},
        {11,
         BYTES("\3\7\0\0\0"
               "1234567"),
         "field 3 (sources)"},
        {9,
         BYTES("\1\x11\0\0\0"
               "\1\0\0\0\0\0\0\0\xff\xff\xff\xff\0\0\0\0?"),
         "field 1 (inputs)"},
        {5,
         BYTES("\2\6\0\0\0"
               "\0\xff\0\0\0?"),
         "field 2 (data)"},
        {5,
         BYTES("\2\6\0\0\0"
               "\1\xff\xff\xff\xff?"),
         "passes the limit of 64 MiB"},
        {5,
         BYTES("\2\6\0\0\0"
               "\1\4\0\0\0?"),
         "zstd cannot decompress"},
        {5,
         BYTES("\2\x0d\0\0\0"
               "\2\3\0\0\0\x56\0\0\0\0\0\0\0"),
         "no such write comes first"},
        {5,
         BYTES("\2\x0d\0\0\0"
               "\2\3\0\0\0\x0c\0\0\0\0\0\0\0"),
         "no such write comes first"},
        {5,
         BYTES("\2\x0d\0\0\0"
               "\2\4\0\0\0\x31\0\0\0\0\0\0\0"),
         "no such write comes first"},
        {6, BYTES("\3\6\0\0\0\0\0\0\0\0\1"), "passes the limit of 64 MiB"},
        {0, BYTES("\5\0\0\0\0\0\0\0"), "5 packets were written before the end, but it has 2"},
        {0, BYTES("\2\0\0\0\0\0\0\0"), "more bytes follow the end packet"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtb_file file = start_file();
        put_packet(&file, cases[i].number, cases[i].body, cases[i].body_bytes);
        put_end(&file);
        trace_expect_failure(replay(&file), 3, cases[i].cause);
    }
}

Test(rtb, other_files_are_told_apart)
{
    const char *const cases[][2] = {{"", "empty"},
                                    {"buffer a size=256\n", "no .rtb file"},
                                    {"\x89RTB\r\r\n\x1a\r\n\1", "as text"},
                                    {"\x89RTB\r\n\x1a\n\2\1\1\1", "reads version 1"}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtb_file file = {0};
        put(&file, cases[i][0], strlen(cases[i][0]));
        trace_expect_failure(replay(&file), 0, cases[i][1]);
    }
}

Test(rtb, every_cut_and_every_changed_byte_is_noticed)
{
    rtb_file whole = start_file();
    put_end(&whole);
    for (size_t at = 1; at < whole.size_bytes; at++) {
        uint64_t packet = (uint64_t)(at >= 12) + (at >= 49) + (at >= 86);
        rtb_file file = whole;
        file.size_bytes = at;
        trace_expect_failure(replay(&file), packet, "cut short");

        file = whole;
        file.bytes[at] ^= 0x10;
        trace_expect_failure(replay(&file), packet, packet ? "damaged" : "file");
    }
}

Test(rtb, the_reference_has_every_packet_and_field_number)
{
    char *page = rtu_program_read(&(rtu_program){.folder = RTU_SOURCE_DIR}, "docs/rtb.md", NULL);
    cr_assert_not_null(page);
    for (rtu_command_type type = 0; type < RTU_CMD_COUNT; type++) {
        const rtu_packet_layout *layout = rtu_packet_layout_of(rtu_packet_number(type));
        char row[1024];
        FILE *stream = fmemopen(row, sizeof row, "w");
        fprintf(stream, "| %u | `%s` |", rtu_packet_number(type), layout->words);
        for (size_t i = 1; i < layout->field_count; i++) {
            if (layout->fields[i].key)
                fprintf(stream, "%s %zu `%s`", i > 1 ? "," : "", i, layout->fields[i].key);
        }
        fputs(" |", stream);
        fclose(stream);
        cr_expect_not_null(strstr(page, row), "docs/rtb.md lacks the row: %s", row);
    }
    free(page);
}
