/* Replays trace text on a device with timing off, and keeps what came of it. */
#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APPEND(log, ...) snprintf((log) + strlen(log), sizeof(log) - strlen(log), __VA_ARGS__)

static void log_operation(void *context, const rtu_operation *operation)
{
    trace_run *run = context;
    APPEND(run->operations, "%s@%" PRIu64 ";", operation->name, operation->line);
}

static void log_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    trace_run *run = context;
    APPEND(run->diagnostics, "%s@%" PRIu64 ";", diagnostic->rule->id, diagnostic->line);
    APPEND(run->messages, "%s\n", diagnostic->message);
}

static void log_note(void *context, uint64_t line, const char *text)
{
    trace_run *run = context;
    APPEND(run->messages, "note@%" PRIu64 ": %s\n", line, text);
}

trace_run *trace_open(void)
{
    trace_run *run = calloc(1, sizeof *run);
    cr_assert_not_null(run);
    run->scratch = rtu_program_open();
    run->options = (rtu_source_options){.context = run, .on_note = log_note};

    rtu_device_desc desc = {.callbacks = {.context = run,
                                          .on_operation = log_operation,
                                          .on_diagnostic = log_diagnostic},
                            .timing_off = true,
                            .threads = 1};
    rtu_error error = {0};
    run->device = rtu_device_create(&desc, &error);
    cr_assert_not_null(run->device, "%s", error.text);
    return run;
}

void trace_replay_path(trace_run *run, const char *path)
{
    run->source = rtu_source_open(path, &run->options, &run->error);
    run->succeeded = run->source && rtu_source_replay(run->source, run->device, &run->error);
    rtu_totals totals;
    cr_assert_eq(rtu_device_finish(run->device, &totals), RTU_OK);
}

void trace_replay_file(trace_run *run, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", run->scratch.folder, name);
    trace_replay_path(run, path);
}

void trace_replay_text(trace_run *run, const char *text)
{
    rtu_program_write(&run->scratch, "test.trace", text);
    trace_replay_file(run, "test.trace");
}

void trace_close(trace_run *run)
{
    rtu_source_close(run->source);
    rtu_device_destroy(run->device);
    rtu_program_close(&run->scratch);
    free(run);
}

void trace_assert_clean(const trace_run *run)
{
    cr_assert(run->succeeded, "line %" PRIu64 ": %s", run->error.line, run->error.cause.text);
    cr_assert_str_empty(run->diagnostics, "%s\n%s", run->diagnostics, run->messages);
}

trace_run *trace_clean(const char *text)
{
    trace_run *run = trace_open();
    trace_replay_text(run, text);
    trace_assert_clean(run);
    return run;
}

void trace_expect_bytes(trace_run *run, const char *buffer, const void *bytes, size_t size_bytes)
{
    trace_assert_clean(run);
    rtu_address address = 0;
    uint64_t buffer_bytes = 0;
    rtu_error error = {0};
    cr_assert(rtu_source_find_buffer(run->source, buffer, &address, &buffer_bytes, &error), "%s",
              error.text);

    uint8_t actual[512] = {0};
    cr_assert(size_bytes <= sizeof actual && size_bytes <= buffer_bytes);
    cr_assert(rtu_device_peek(run->device, address, actual, size_bytes));
    for (size_t i = 0; i < size_bytes; i++) {
        uint8_t wanted = ((const uint8_t *)bytes)[i];
        cr_expect_eq(actual[i], wanted, "byte %zu is 0x%02x, not 0x%02x", i, actual[i], wanted);
    }
    trace_close(run);
}

void trace_expect_failure(trace_run *run, uint64_t line, const char *cause)
{
    cr_expect(!run->succeeded && run->error.line == line && strstr(run->error.cause.text, cause),
              "wanted \"%s\" on line %" PRIu64 ", got \"%s\" on line %" PRIu64, cause, line,
              run->error.cause.text, run->error.line);
    trace_close(run);
}

void trace_expect_mistakes(const trace_mistake *mistakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trace_run *run = trace_open();
        trace_replay_text(run, mistakes[i].text);
        trace_expect_failure(run, mistakes[i].line, mistakes[i].cause);
    }
}

char *trace_repeat_text(const char *before, const char *piece, size_t count, const char *after)
{
    char *text = malloc(strlen(before) + count * strlen(piece) + strlen(after) + 1);
    cr_assert_not_null(text);
    char *end = stpcpy(text, before);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, piece);
    stpcpy(end, after);
    return text;
}
