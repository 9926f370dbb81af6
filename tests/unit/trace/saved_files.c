/* Traces as people save them, and files that are no traces. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "fixture.h"

Test(saved_files, all_spellings_write_the_same_bytes)
{
    const char *const texts[] = {
        "buffer b size=8\nwrite b u8 1 2 3\n",
        "\ufeffbuffer b size=8\r\n\r\nwrite b u8 1 \\\r\n2 3\r\n",
        "buffer b size=8\rwrite b u8 1 2 3",
        "\tBUFFER\tb\tSIZE=8 \n  Write b U8 1 2 3\t\n\n",
        "# caf\xe9 in Latin-1 \\\nbuffer b size=\"8\"# comment\nwrite b u8 1\\ # more\n2 3\n",
    };
    for (size_t i = 0; i < RTU_COUNT_OF(texts); i++)
        trace_expect_bytes(trace_clean(texts[i]), "b", "\1\2\3", 4);
}

Test(saved_files, line_ends_and_a_bom_leave_the_hash_alone)
{
    const char clean[] = "let a 1\nlet b 2\n";
    trace_run *run = trace_clean("\xef\xbb\xbflet a 1\r\nlet b 2");
    cr_expect_eq(rtu_source_hash(run->source), XXH3_64bits(clean, strlen(clean)));
    trace_close(run);
}

Test(saved_files, lines_are_counted_across_the_reader_s_chunks)
{
    /* Lines of three bytes put a chunk's end between a CR and its LF. */
    char *text = trace_repeat_text("", "#\r\n", 100000, "oops\r\n");
    trace_expect_mistakes(&(trace_mistake){text, 100001, "unknown command 'oops'"}, 1);
    free(text);
}

Test(saved_files, paths_may_have_backslashes_spaces_and_accents)
{
    trace_run *run = trace_open();
    rtu_program_write(&run->scratch, "caf\u00e9 1.bin", "abc");
    trace_replay_text(run, "buffer donn\u00e9es file=\".\\caf\u00e9 1.bin\"\n");
    trace_expect_bytes(run, "donn\u00e9es", "abc", 3);
}

Test(saved_files, other_kinds_of_file_are_named)
{
    static const uint16_t wide[] = u"\ufeffframe\n";
    const struct {
        const char *name;
        const void *bytes;
        size_t size_bytes;
        uint64_t line;
        const char *cause;
    } files[] = {
        {"a.trace", wide, 14, 1, "UTF-16"},
        {"a.trace", wide + 1, 12, 1, "UTF-16"},
        {"a.trace", "frame\nab\0cd", 11, 2, "binary"},
        {"a.trace",
         "\x7f"
         "ELF\n",
         5, 1, "binary"},
    };
    for (size_t i = 0; i < RTU_COUNT_OF(files); i++) {
        trace_run *run = trace_open();
        rtu_program_write_bytes(&run->scratch, files[i].name, files[i].bytes, files[i].size_bytes);
        trace_replay_file(run, files[i].name);
        trace_expect_failure(run, files[i].line, files[i].cause);
    }
}

Test(saved_files, a_missing_file_and_a_folder_are_refused)
{
    const char *const cases[][2] = {{"absent.trace", "No such file"}, {"", "Is a directory"}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        trace_run *run = trace_open();
        trace_replay_file(run, cases[i][0]);
        trace_expect_failure(run, 0, cases[i][1]);
    }
}

Test(saved_files, an_empty_trace_gets_a_note)
{
    trace_run *run = trace_clean("");
    cr_expect_str_eq(run->messages, "note@0: the trace holds no commands\n");
    trace_close(run);
}
