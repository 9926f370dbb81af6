/* --save BUFFER=FILE: a buffer's bytes as the replay left them. */
#ifndef RTU_CLI_SAVE_H
#define RTU_CLI_SAVE_H

#include "cli/files.h"
#include "trace/source.h"

typedef struct {
    char *buffer; /* malloc'd; the caller frees it, even if the open fails. */
    const rtu_output *output;
} rtu_save;

/* Before the replay, so that a file that cannot be written costs no time. */
bool rtu_save_open(rtu_save *save, const char *request, rtu_files *files, rtu_error *error);

/* After the device has finished. */
bool rtu_save_write(const rtu_save *save, const rtu_source *source, rtu_device *device,
                    rtu_error *error);

#endif
