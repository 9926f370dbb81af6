/* Prints statements as lines of a trace, by the same tables that the reader binds them with. */
#ifndef RTU_TRACE_PRINTER_H
#define RTU_TRACE_PRINTER_H

#include <stdio.h>

#include "trace/statement.h"

/* Start with stream set and the rest zero. The caller checks the stream for errors. */
typedef struct {
    FILE *stream;
    rtu_symbols symbols; /* The names that a reader will have at this point. */
    void *buffers;       /* The live ones among them, as a tsearch tree by address. */
    uint64_t renamed_count;
    size_t line_bytes;
} rtu_printer;

/* An empty statement of that command: an rtu_command_type, or an RTU_TEXT_ one. */
rtu_statement rtu_statement_of(unsigned id);

/* Has the field that fills that member printed even with its default value. */
void rtu_statement_give(rtu_statement *statement, const void *member);

/* Gives an integer member its default value, so that its field is not printed. */
void rtu_statement_leave_out(rtu_statement *statement, void *member);

/* False if the line would be more than a reader takes. */
bool rtu_print_statement(rtu_printer *printer, const rtu_statement *statement, rtu_error *error);

/* Finds a new buffer a free name as near to wanted as can be. NULL on failure. */
const char *rtu_printer_add_buffer(rtu_printer *printer, const char *wanted, rtu_address address,
                                   uint64_t size_bytes, rtu_error *error);

/* After the buffer's own line: addresses in it are printed by its name from now on. */
bool rtu_printer_use_buffer(rtu_printer *printer, const char *name, rtu_error *error);

/* The name of the buffer that started there, or NULL. */
const char *rtu_printer_remove_buffer(rtu_printer *printer, rtu_address address);

void rtu_printer_free(rtu_printer *printer);

#endif
