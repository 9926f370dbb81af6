/* Streams the lines of a text file, however they end, and refuses what is not text. */
#ifndef RTU_TRACE_LINE_READER_H
#define RTU_TRACE_LINE_READER_H

#include <stdint.h>
#include <stdio.h>
#include <xxhash.h>

#include "rtusim/config.h"

/* Start with file and hash set and the rest zero. */
typedef struct {
    FILE *file;
    XXH3_state_t *hash; /* Takes each line, without a BOM and with one LF. */
    uint64_t number;    /* Of the latest line, or of the one that was refused. */
    uint64_t read_bytes;

    char *buffer;
    size_t start; /* The bytes from start to end are not handed out yet. */
    size_t end;
    bool after_cr;
} rtu_line_reader;

/* *text ends with a LF, which length leaves out, and lasts until the next call. NULL at the end. */
bool rtu_line_reader_next(rtu_line_reader *reader, const char **text, size_t *length,
                          rtu_error *error);

/* The bytes of the file that the lines so far took up. */
uint64_t rtu_line_reader_offset(const rtu_line_reader *reader);

/* Leaves the file open. */
void rtu_line_reader_free(rtu_line_reader *reader);

#endif
