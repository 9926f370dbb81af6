/* Small traces that the tests of the command line share, and a check on a refused run. */
#ifndef RTU_TESTS_CLI_TRACES_H
#define RTU_TESTS_CLI_TRACES_H

#include "support/program.h"

/*
 * A new folder that holds these traces:
 *
 * clean.trace   `frames` frames (3). Each builds `triangles` triangles (100) as "rock" under the
 *               marker "world", then has a barrier. The buffer "note" holds the bytes "ABCD".
 * broken.trace  one good build, then on line 7 one with misaligned scratch
 * typo.trace    one good build, then on line 7 an unknown command
 */
rtu_program rtu_cli_folder(void);

/* Expects status 2, nothing on standard output, and a message that holds the given words. */
void rtu_expect_refusal(rtu_program *program, const char *arguments, const char *words);

#endif
