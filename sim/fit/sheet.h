/* A CSV file as rows of cells. */
#ifndef RTU_FIT_SHEET_H
#define RTU_FIT_SHEET_H

#include <stdint.h>

#include "trace/source.h"

typedef struct {
    uint64_t line; /* On which the row starts. */
    size_t first_cell;
    size_t cell_count; /* Up to the last that is not empty. */
} rtu_sheet_row;

/* Rows without any text are left out. All zero is an empty sheet. */
typedef struct {
    rtu_sheet_row *rows;
    size_t row_count;
    size_t row_capacity;
    char **cells;
    size_t cell_count;
    size_t cell_capacity;
} rtu_sheet;

/* The file's text, malloc'd, without a byte order mark. NULL on failure. */
char *rtu_sheet_read_text(const char *path, rtu_error *error);

/* Free the sheet even if this fails. */
bool rtu_sheet_parse(rtu_sheet *sheet, const char *text, char separator, rtu_source_error *error);
void rtu_sheet_free(rtu_sheet *sheet);

/* Without spaces at either end; "" past the end of the row. */
const char *rtu_sheet_cell(const rtu_sheet *sheet, const rtu_sheet_row *row, size_t column);

#endif
