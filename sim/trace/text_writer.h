/* Writes command records as a text trace that gives the same records when it is read. */
#ifndef RTU_TRACE_TEXT_WRITER_H
#define RTU_TRACE_TEXT_WRITER_H

#include "record/key_table.h"
#include "trace/printer.h"

/* The file beside the trace that takes the data of large writes. */
typedef struct {
    const char *name; /* Without a folder. */
    void *context;
    /* Called when the first such write comes. NULL on failure. */
    FILE *(*open)(void *context, rtu_error *error);
} rtu_side_file;

typedef struct {
    rtu_printer printer;
    rtu_side_file side;
    FILE *side_stream;
    uint64_t side_bytes;
    rtu_key_table payloads; /* Where each ends in the side file. */
    char *geometry_names;
    size_t geometry_names_capacity;
} rtu_text_writer;

/* The caller owns both streams, and checks them for errors. Free the writer even if this fails. */
bool rtu_text_writer_begin(rtu_text_writer *writer, FILE *stream, const rtu_side_file *side,
                           rtu_error *error);

/* A buffer must have its address in at. False for the few invalid records that have no text. */
bool rtu_text_writer_add(rtu_text_writer *writer, const rtu_command *command, rtu_error *error);

void rtu_text_writer_free(rtu_text_writer *writer);

#endif
