/*
 * Files that the real recorder wrote. They hold other people's data, so they are not in the
 * repository. The D3D12 ones come with dxr-expected.txt, the log of the driver that ran them.
 */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "outcome.h"
#include "support/data.h"
#include "support/program.h"

static const char *path_or_skip(const char *name)
{
    const char *path = test_capture_path(name);
    if (!path)
        cr_skip_test("the capture '%s' is absent; see docs/captures.md", name);
    return path;
}

/* Replaces every match. In the replacement, & is the match's first group. Frees the original. */
static char *replace(char *text, const char *pattern, const char *replacement)
{
    regex_t regex;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE), 0, "%s", pattern);
    char *result;
    size_t size_bytes;
    FILE *stream = open_memstream(&result, &size_bytes);
    const char *rest = text;
    for (regmatch_t found[2];
         regexec(&regex, rest, 2, found, rest == text || rest[-1] == '\n' ? 0 : REG_NOTBOL) == 0;
         rest += found[0].rm_eo) {
        fwrite(rest, 1, (size_t)found[0].rm_so, stream);
        for (const char *next = replacement; *next; next++) {
            if (*next != '&')
                fputc(*next, stream);
            else if (found[1].rm_so >= 0)
                fwrite(rest + found[1].rm_so, 1, (size_t)(found[1].rm_eo - found[1].rm_so), stream);
        }
    }
    fputs(rest, stream);
    fclose(stream);
    regfree(&regex);
    free(text);
    return result;
}

static char *logged_commands(const char *name)
{
    const char *path = path_or_skip("dxr-expected.txt");
    char *log = rtu_program_read(&(rtu_program){.folder = (char[]){""}}, path, NULL);
    cr_assert_not_null(log);
    char heading[100];
    snprintf(heading, sizeof heading, "==== %s ", name);
    const char *section = strstr(log, heading);
    cr_assert_not_null(section);
    const char *start = strstr(section, "\n\n") + 2;
    char *commands = strndup(start, (size_t)(strstr(start, "\nTotals:") - start));
    free(log);
    return commands;
}

/* What the log has and no record does, and the one indirect dispatch, whose size it omits. */
static char *as_records(char *log)
{
    static const char *const changes[][2] = {
        /* A snapshot's build that is then copied onto itself goes to a buffer of ours first. */
        {"^(snapshot compact .* )src=3000f(0000|8100|c400|ca00)", "&src=OURS"},
        {"dst=[0-9a-f]+( .*\n( .*\n)+snapshot compact .* src=OURS)", "dst=OURS&"},
        {"^snapshot (build [BT]LAS .*)scratch=0", "&scratch=OURS"},
        {"^snapshot ", ""},
        {"^(compact|clone|decode|serialize|deserialize) [BT]LAS", "&"},
        {"(src=[0-9a-fOURS]+) geoms.*", "&"},
        /* The second of two placed buffers cannot have the address of the first. */
        {"(res=300080000 |access=0,400 )res=300080000", "&res=OURS"},
        {"^barrier enhanced type=1 .*", "barrier uav res=OURS"},
        {" layout=.| type=.| root=0", ""},
        {"^(end of frame|dispatch) .*", "&"},
        {"^indirect .*", "dispatchrays 8x4x1"},
        {"^list on .*\n|^immediate .*\n|^build OMM .*\n", ""}};
    for (size_t i = 0; i < RTU_COUNT_OF(changes); i++)
        log = replace(log, changes[i][0], changes[i][1]);
    return log;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void expect_same_lines(const char *name, const char *actual, const char *expected)
{
    size_t line_start = 0;
    size_t i = 0;
    for (; actual[i] && actual[i] == expected[i]; i++)
        line_start = actual[i] == '\n' ? i + 1 : line_start;
    cr_expect_eq(actual[i], expected[i], "%s gives\n%.200s\nin place of\n%.200s", name,
                 actual + line_start, expected + line_start);
}

/* The device must have run each of them, with the primitives of the log. */
static void expect_structures(const char *name, const char *operations, const char *log)
{
    char *expected = replace(strdup(log), "^(snapshot )?(serialize|decode) .*", "");
    expected = replace(expected, "^.* prims(=[0-9]+).*|^.+", "&");
    expected = replace(expected, "\n", "");
    char *actual = replace(strdup(operations), "(=[0-9]+)|[^=]", "&");
    cr_expect_str_eq(actual, expected, "%s: %s, not %s", name, actual, expected);
    free(actual);
    free(expected);
}

Test(recorded, d3d12_captures_give_the_commands_that_their_driver_logged)
{
    static const struct {
        const char *name;
        const char *rules;
        const char *runs_like;
    } captures[] = {{"dxr-basic.gfxr", "", NULL},
                    {"dxr-basic-trimmed-old.gfxr", "", NULL},
                    {"dxr-engine.gfxr", "", NULL},
                    {"dxr-engine-uncompressed.gfxr", "", "dxr-engine.gfxr"},
                    {"dxr-engine-old.gfxr", "", NULL},
                    {"dxr-engine-trimmed.gfxr", "", NULL},
                    {"dxr-engine-trimmed-old.gfxr", "", NULL},
                    {"dxr-missing-barrier.gfxr", "hazard-scratch ", NULL},
                    /* The snapshot lacks a deserialized BLAS. */
                    {"dxr-engine-trimmed-late.gfxr", "capture-structure ", NULL},
                    /* These build an opacity micromap array. */
                    {"dxr-calls.gfxr", "capture-call ", NULL},
                    {"dxr-calls-unassisted-zlib.gfxr", "capture-call ", "dxr-calls.gfxr"},
                    {"dxr-calls-trimmed.gfxr", "capture-call ", NULL}};

    for (size_t i = 0; i < RTU_COUNT_OF(captures); i++) {
        const char *name = captures[i].name;
        char *log = logged_commands(captures[i].runs_like ? captures[i].runs_like : name);
        capture_outcome outcome = capture_outcome_of(path_or_skip(name));
        cr_assert(outcome.is_replayed, "%s: %s", name, outcome.error.cause.text);
        cr_expect_str_eq(outcome.rules, captures[i].rules, "%s: %s", name, outcome.messages);
        cr_expect_eq(outcome.totals.skipped_operations, 0, "%s", name);
        cr_expect_eq(outcome.totals.frames, count_of(log, "end of frame"), "%s", name);
        cr_expect_eq(count_of(outcome.commands, "submit"), count_of(log, "list on"), "%s", name);
        cr_expect_eq(count_of(outcome.places, "ompute/") > 0, count_of(log, "list on compute") > 0,
                     "%s", name);
        expect_structures(name, outcome.operations, log);

        log = as_records(log);
        outcome.commands = replace(outcome.commands, "^submit\n", "");
        outcome.commands = replace(outcome.commands, "=1[0-9a-f]{15}", "=OURS");
        expect_same_lines(name, outcome.commands, log);
        free(log);
        capture_outcome_free(&outcome);
    }
}

#define RAYS "dispatch_rays!generated_rays "
#define THRICE(text) text text text
#define EIGHT_TIMES(text) THRICE(text) THRICE(text) text text
#define TRIANGLE_BOUNDS "min=-1.000,-1.000,0.000 max=1.000,1.000,0.000"

Test(recorded, vulkan_captures_give_the_work_of_their_programs)
{
    static const char basic[] = "build_blas=1 build_tlas=1 " THRICE(RAYS);
    static const struct {
        const char *name;
        const char *operations;
        const char *rules;
        const char *command;
    } captures[] = {
        {"vk-basic-none.gfxr", basic, "", TRIANGLE_BOUNDS},
        {"vk-basic-lz4.gfxr", basic, "", TRIANGLE_BOUNDS},
        {"vk-basic-zlib.gfxr", basic, "", TRIANGLE_BOUNDS},
        {"vk-basic-zstd.gfxr", basic, "", TRIANGLE_BOUNDS},
        {"vk-basic-trimmed.gfxr", "", "capture-structure ", "dispatchrays 160x120x1"},
        {"vk-intersection-aabbs.gfxr",
         "copy_buffer copy_buffer build_blas=1024 build_tlas=1 " THRICE(RAYS), "", "boxes=1024"},
        {"vk-helmet.gfxr", THRICE("copy_buffer ") "build_blas=94722 build_tlas=1 " THRICE(RAYS), "",
         "triangles=43858 gflags=0 vformat=6 stride=96"},
        {"vk-arm-clone.gfxr", "build_blas=1 emit clone=1 build_tlas=1 " RAYS, "",
         "dispatchrays 1x1x1"},
        {"vk-arm-many-blas.gfxr",
         EIGHT_TIMES("build_blas=1 ") "emit " EIGHT_TIMES(
             "compact=1 ") "build_tlas=8 build_tlas=8 ",
         "", "prims=8"},
        /*
         * A real fault. The barrier in block 578, between the copy of the instances and the build,
         * waits for the build stage in place of the transfer stage, and leaves out shader reads.
         */
        {"vk-cornell-compaction.gfxr",
         "copy_buffer copy_buffer build_blas=32 emit compact=32 copy_buffer build_tlas=441 shader ",
         "hazard-input ", "triangles=32"}};

    for (size_t i = 0; i < RTU_COUNT_OF(captures); i++) {
        const char *name = captures[i].name;
        capture_outcome outcome = capture_outcome_of(path_or_skip(name));
        cr_assert(outcome.is_replayed, "%s: %s", name, outcome.error.cause.text);
        cr_expect_str_eq(outcome.operations, captures[i].operations, "%s: %s", name,
                         outcome.operations);
        cr_expect_str_eq(outcome.rules, captures[i].rules, "%s: %s", name, outcome.messages);
        EXPECT_HAS(outcome.commands, captures[i].command);
        capture_outcome_free(&outcome);
    }
}

Test(recorded, names_and_markers_reach_the_operations)
{
    capture_outcome outcome = capture_outcome_of(path_or_skip("dxr-engine.gfxr"));
    EXPECT_HAS(outcome.places, "Async compute/Stream/deserialize:Streamed BLAS\n");
    capture_outcome_free(&outcome);
}
