/* Replays trace text on a device with timing off, and keeps what came of it. */
#ifndef RTU_TESTS_TRACE_FIXTURE_H
#define RTU_TESTS_TRACE_FIXTURE_H

#include <criterion/criterion.h>

#include "support/program.h"
#include "trace/source.h"

typedef struct {
    rtu_program scratch; /* Its folder holds the trace and the files beside it. */
    rtu_source_options options;

    rtu_device *device;
    rtu_source *source;
    bool succeeded;
    rtu_source_error error;

    /* Cut off when full. */
    char operations[2048];  /* "name@line;" each */
    char diagnostics[2048]; /* "rule@line;" each */
    char messages[4096];    /* Of the diagnostics and the notes, a line each. */
} trace_run;

/* In steps, for a test that sets options or writes files first. */
trace_run *trace_open(void);
void trace_replay_path(trace_run *run, const char *path);
void trace_replay_file(trace_run *run, const char *name);
void trace_replay_text(trace_run *run, const char *text);
void trace_close(trace_run *run);

/* The run must have reached its end with no diagnostic. */
void trace_assert_clean(const trace_run *run);

/* Opens, replays, and asserts that it was clean. */
trace_run *trace_clean(const char *text);

/* These two close the run. The buffer must start with those bytes; the cause must hold that text.
 */
void trace_expect_bytes(trace_run *run, const char *buffer, const void *bytes, size_t size_bytes);
void trace_expect_failure(trace_run *run, uint64_t line, const char *cause);

typedef struct {
    const char *text;
    uint64_t line;
    const char *cause;
} trace_mistake;

void trace_expect_mistakes(const trace_mistake *mistakes, size_t count);

/* A malloc'd text: before, then count copies of piece, then after. */
char *trace_repeat_text(const char *before, const char *piece, size_t count, const char *after);

#endif
