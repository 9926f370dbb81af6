/* Replays a trace after a common start, and checks which rules it broke. */
#ifndef RTU_TESTS_OUTCOME_H
#define RTU_TESTS_OUTCOME_H

#include <criterion/criterion.h>

#include "support/program.h"

/*
 * The start defines the geometry `tri` on the buffer `v`; the inputs `in`, which allow updates and
 * compaction, and `scene`, one instance in the buffer `inst`; the buffers for structures `a` and
 * `b`; and the unordered-access buffers `s`, `t` and `info`. All hold 64 KiB.
 *
 * first_line may be NULL. The trace itself begins on line 21.
 */
rtu_program rtu_outcome_of(const char *arguments, const char *first_line, const char *trace);

/* breaches lists the diagnostics in order, as "RULE:LINE RULE:LINE"; "" is a clean replay. */
void rtu_expect_breaches(const rtu_program *program, const char *breaches, uint64_t skipped);

void rtu_expect_message(const rtu_program *program, size_t diagnostic, const char *words);

/* rtu_outcome_of() with `check`, and rtu_expect_breaches(). */
void rtu_expect_outcome(const char *first_line, const char *trace, const char *breaches,
                        uint64_t skipped);

#endif
