/* Finds the header of a sheet of measured times, and what its columns hold. */
#ifndef RTU_FIT_COLUMNS_H
#define RTU_FIT_COLUMNS_H

#include "fit/sheet.h"

typedef enum {
    RTU_TIMES_TRACE,
    RTU_TIMES_OPERATION,
    RTU_TIMES_TIME,
    RTU_TIMES_FRAME, /* Optional, like those after it. */
    RTU_TIMES_USE,
    RTU_TIMES_COLUMN_COUNT
} rtu_times_column;

typedef struct {
    rtu_sheet sheet;
    char separator;
    size_t header_row;
    size_t columns[RTU_TIMES_COLUMN_COUNT]; /* SIZE_MAX for one that is absent. */
    double us_per_unit;
} rtu_times_sheet;

/* Start with all zero, and free its sheet even if this fails. */
bool rtu_times_sheet_read(rtu_times_sheet *times, const char *path, rtu_source_error *error);

#endif
