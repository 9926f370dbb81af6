/* The progress bar, on made-up times. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "cli/progress.h"

Test(progress, it_waits_a_second_redraws_sparingly_and_erases_itself)
{
    char *text = NULL;
    size_t size_bytes = 0;
    rtu_progress progress = {.stream = open_memstream(&text, &size_bytes)};

    rtu_progress_update(&progress, 0.1, 0.9);
    rtu_progress_clear(&progress);
    rtu_progress_update(&progress, 0.5, 2.0);
    rtu_progress_update(&progress, 0.6, 2.01);
    rtu_progress_clear(&progress);
    rtu_progress_clear(&progress);
    fclose(progress.stream);

    cr_expect_str_eq(text, "\r\033[K[###############               ]  50%  2 s\r\033[K");
    free(text);
}
