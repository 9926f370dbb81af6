/*
 * An output file that appears whole or not at all.
 *
 * Bytes go to a temporary file beside the target, which a rename then replaces. What cannot be
 * replaced (standard output, a device, a pipe) is written directly.
 */
#ifndef RTU_REPORT_OUTPUT_H
#define RTU_REPORT_OUTPUT_H

#include <stdio.h>

#include "rtusim/config.h"

typedef struct {
    const char *path; /* As the user gave it. */
    FILE *stream;
    char *target;    /* Absolute, with links followed. NULL when writing directly. */
    char *temporary; /* NULL when writing directly, and once it is published. */
} rtu_output;

/* "-", and any other name for standard output, gives the stream stdout. path is not copied. */
bool rtu_output_open(rtu_output *output, const char *path, rtu_error *error);

/* Writes out the last bytes; false if any were lost. The target is still untouched. */
bool rtu_output_flush(rtu_output *output, rtu_error *error);

/* After the flush: puts the file in the target's place. */
bool rtu_output_publish(rtu_output *output, rtu_error *error);

/* Removes the file unless it was published. Also safe after a failed open. */
void rtu_output_close(rtu_output *output);

/* Whether publishing would replace the file at path; "-" is standard input. */
bool rtu_output_replaces(const rtu_output *output, const char *path);

/* Words a failure to write, with errno as its cause, and returns false. */
bool rtu_output_fail(const rtu_output *output, rtu_error *error);

#endif
