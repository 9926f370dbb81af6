/* The output of `rtusim convert`: takes the records of a replay, and writes them in either form. */
#ifndef RTU_CLI_CONVERSION_H
#define RTU_CLI_CONVERSION_H

#include "cli/files.h"
#include "rtusim/rtusim.h"

typedef struct rtu_conversion rtu_conversion;

enum {
    RTU_CONVERSION_FILE_COUNT = 2
};

typedef struct {
    const char *input_path;
    const char *output_path; /* Its extension chooses the form. */
    bool compresses;
    uint64_t sizing_id; /* Of the device that the input is replayed on. */
    rtu_files *files;
} rtu_conversion_desc;

/* NULL on failure. */
rtu_conversion *rtu_conversion_open(const rtu_conversion_desc *desc, rtu_error *error);

/* answer is what the device gave for the command. */
bool rtu_conversion_add(rtu_conversion *conversion, const rtu_command *command, uint64_t answer,
                        rtu_error *error);

/* The caller then publishes the files. */
bool rtu_conversion_finish(rtu_conversion *conversion, rtu_error *error);

/* It owns the path of one of the files, so publish them first. */
void rtu_conversion_close(rtu_conversion *conversion);

#endif
