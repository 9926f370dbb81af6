/* A progress bar that appears only once a replay has proved long. */
#ifndef RTU_CLI_PROGRESS_H
#define RTU_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream; /* A terminal, or NULL for no bar. */
    bool is_shown;
    double drawn_seconds;
} rtu_progress;

/* A steady clock, with no fixed origin. */
double rtu_host_seconds(void);

/* share runs from 0 to 1, and seconds from the start of the replay. */
void rtu_progress_update(rtu_progress *progress, double share, double seconds);

/* Call it before anything else is printed. */
void rtu_progress_clear(rtu_progress *progress);

#endif
