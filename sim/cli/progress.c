#include "cli/progress.h"

#include <math.h>
#include <time.h>

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1
#define ERASE_LINE "\r\033[K"

double rtu_host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void rtu_progress_update(rtu_progress *progress, double share, double seconds)
{
    static const char full_bar[] = "##############################";
    if (!progress->stream || seconds < QUIET_SECONDS ||
        seconds < progress->drawn_seconds + REDRAW_SECONDS)
        return;

    int width = sizeof full_bar - 1;
    share = fmin(fmax(share, 0), 1);
    fprintf(progress->stream, ERASE_LINE "[%-*.*s] %3d%%  %.0f s", width, (int)(share * width),
            full_bar, (int)(share * 100), seconds);
    fflush(progress->stream);
    progress->is_shown = true;
    progress->drawn_seconds = seconds;
}

void rtu_progress_clear(rtu_progress *progress)
{
    if (!progress->is_shown)
        return;
    fputs(ERASE_LINE, progress->stream);
    fflush(progress->stream);
    progress->is_shown = false;
}
