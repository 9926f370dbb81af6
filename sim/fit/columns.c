#include "fit/columns.h"

#include <stdlib.h>
#include <string.h>

#include "rtusim/support.h"

enum {
    MAX_TITLE_BYTES = 64
};

/* A title is compared in lower case, without spaces and punctuation. */
static const struct {
    const char *title;
    rtu_times_column column;
} TITLES[] = {
    {"trace", RTU_TIMES_TRACE},
    {"tracefile", RTU_TIMES_TRACE},
    {"file", RTU_TIMES_TRACE},
    {"input", RTU_TIMES_TRACE},
    {"operation", RTU_TIMES_OPERATION},
    {"operationname", RTU_TIMES_OPERATION},
    {"name", RTU_TIMES_OPERATION},
    {"frame", RTU_TIMES_FRAME},
    {"use", RTU_TIMES_USE},
};

/* The title of the times is one of these quantities, and then a unit. */
static const char *const QUANTITIES[] = {"", "time", "timein", "gputime", "duration", "measured"};
static const struct {
    const char *name;
    double us;
} UNITS[] = {
    {"us", 1},    {"microseconds", 1},   {"ms", 1000}, {"milliseconds", 1000},
    {"ns", 1e-3}, {"nanoseconds", 1e-3},
};

static void simplify(const char *text, char title[MAX_TITLE_BYTES])
{
    size_t length = 0;
    for (; *text && length + 1 < MAX_TITLE_BYTES; text++) {
        char lower = (char)(*text | 0x20);
        if (lower >= 'a' && lower <= 'z')
            title[length++] = lower;
        else if (*text >= '0' && *text <= '9')
            title[length++] = *text;
        else if (*text == '\xb5' || *text == '\xbc') /* The last byte of either micro sign. */
            title[length++] = 'u';
    }
    title[length] = '\0';
}

/* RTU_TIMES_COLUMN_COUNT for a column that is of no concern. */
static rtu_times_column column_titled(const char *text, double *us_per_unit)
{
    char title[MAX_TITLE_BYTES];
    simplify(text, title);
    for (size_t i = 0; i < RTU_COUNT_OF(TITLES); i++) {
        if (strcmp(title, TITLES[i].title) == 0)
            return TITLES[i].column;
    }
    for (size_t i = 0; i < RTU_COUNT_OF(QUANTITIES); i++) {
        size_t length = strlen(QUANTITIES[i]);
        for (size_t j = 0; j < RTU_COUNT_OF(UNITS); j++) {
            if (strncmp(title, QUANTITIES[i], length) == 0 &&
                strcmp(title + length, UNITS[j].name) == 0) {
                *us_per_unit = UNITS[j].us;
                return RTU_TIMES_TIME;
            }
        }
    }
    return RTU_TIMES_COLUMN_COUNT;
}

/* Returns how many of the required columns the row names. */
static size_t read_titles(rtu_times_sheet *times, const rtu_sheet_row *row, const char **repeated)
{
    size_t required = 0;
    *repeated = NULL;
    memset(times->columns, 0xff, sizeof times->columns);
    for (size_t i = 0; i < row->cell_count; i++) {
        const char *text = rtu_sheet_cell(&times->sheet, row, i);
        rtu_times_column column = column_titled(text, &times->us_per_unit);
        if (column == RTU_TIMES_COLUMN_COUNT)
            continue;
        if (times->columns[column] != SIZE_MAX)
            *repeated = text;
        else if (column < RTU_TIMES_FRAME)
            required++;
        times->columns[column] = i;
    }
    return required;
}

/* The header is the first row that names two of the three required columns. */
static bool find_header(rtu_times_sheet *times, const char **repeated)
{
    for (times->header_row = 0; times->header_row < times->sheet.row_count; times->header_row++) {
        if (read_titles(times, &times->sheet.rows[times->header_row], repeated) >= 2)
            return true;
    }
    return false;
}

static bool check_header(const rtu_times_sheet *times, const char *repeated,
                         rtu_source_error *error)
{
    static const char *const wanted[] = {"'trace'", "'operation'",
                                         "of times with a unit, such as 'microseconds'"};
    error->line = times->sheet.rows[times->header_row].line;
    for (size_t column = 0; column < RTU_TIMES_FRAME; column++) {
        if (times->columns[column] == SIZE_MAX)
            return rtu_fail(&error->cause, "the header has no column %s", wanted[column]);
    }
    return !repeated || rtu_fail(&error->cause,
                                 "the column '%.60s' holds the same as an earlier one; remove or "
                                 "rename one of them",
                                 repeated);
}

static bool parse_text(rtu_times_sheet *times, const char *text, rtu_source_error *error)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        const char *repeated = NULL;
        rtu_sheet_free(&times->sheet);
        times->separator = *separator;
        bool is_parsed = rtu_sheet_parse(&times->sheet, text, *separator, error);
        if (find_header(times, &repeated))
            return is_parsed && check_header(times, repeated, error);
    }
    error->line = 0;
    return rtu_fail(&error->cause, "no row is a header, such as: trace,operation,microseconds");
}

bool rtu_times_sheet_read(rtu_times_sheet *times, const char *path, rtu_source_error *error)
{
    char *text = rtu_sheet_read_text(path, &error->cause);
    bool is_read = text && parse_text(times, text, error);
    free(text);
    return is_read;
}
