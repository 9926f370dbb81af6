/* Replays a capture with the timing off, and puts what happened into words. */
#ifndef RTU_TESTS_GFXR_OUTCOME_H
#define RTU_TESTS_GFXR_OUTCOME_H

#include <criterion/criterion.h>
#include <string.h>

#include "rtusim/support.h"
#include "trace/source.h"

typedef struct {
    bool is_replayed;
    rtu_source_error error;
    rtu_totals totals;

    /*
     * A line for each GPU command. A build's has the CRC-32 of its inputs as the device holds them,
     * and is followed by the bounds of each geometry, or by the BLAS of each instance.
     */
    char *commands;
    char *operations; /* "KIND=PRIMITIVES!CAVEAT " for each but barriers, with the parts it has. */
    char *places;     /* "QUEUE/MARKER/NAME\n" for each of those. */
    char *rules;      /* "RULE " for each diagnostic. */
    char *messages;
    uint64_t written_bytes;
} capture_outcome;

capture_outcome capture_outcome_of(const char *path);
void capture_outcome_free(capture_outcome *outcome);

#define EXPECT_HAS(text, part) cr_expect(strstr(text, part), "'%s' is not in:\n%s", part, text)

#endif
