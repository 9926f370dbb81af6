#include "fit/measurements.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "fit/columns.h"
#include "fit/decimal.h"
#include "report/text.h"
#include "rtusim/support.h"
#include "trace/mistake.h"

#define LEAST_TIME_US 1e-6
#define MOST_TIME_US 1e12

typedef struct {
    const char *path;
    rtu_times_sheet times;
    char decimal_mark;
} reading;

static const char *cell_of(const reading *read, const rtu_sheet_row *row, rtu_times_column column)
{
    return rtu_sheet_cell(&read->times.sheet, row, read->times.columns[column]);
}

static bool is_comment(const reading *read, const rtu_sheet_row *row)
{
    return *rtu_sheet_cell(&read->times.sheet, row, 0) == '#' &&
           read->times.columns[RTU_TIMES_OPERATION] != 0;
}

/* The first time that proves a mark decides for all. Commas between cells suggest a point. */
static char find_decimal_mark(const reading *read)
{
    const rtu_sheet *sheet = &read->times.sheet;
    bool has_comma = false;
    for (size_t i = read->times.header_row + 1; i < sheet->row_count; i++) {
        const rtu_sheet_row *row = &sheet->rows[i];
        const char *time = is_comment(read, row) ? "" : cell_of(read, row, RTU_TIMES_TIME);
        if (rtu_decimal_mark_of(time))
            return rtu_decimal_mark_of(time);
        has_comma |= strchr(time, ',') != NULL;
    }
    return read->times.separator == ',' && !has_comma ? '.' : 0;
}

/* As in a trace, a path has either kind of slash and is relative to the file that holds it. */
static char *resolve_trace(const char *csv_path, const char *name)
{
    bool is_absolute = *name == '/' || *name == '\\';
    int folder_length = is_absolute ? 0 : (int)(rtu_file_name(csv_path) - csv_path);
    const char *not_stdin = strcmp(name, "-") == 0 ? "./" : "";
    char *path = NULL;
    if (asprintf(&path, "%.*s%s%s", folder_length, csv_path, not_stdin, name) < 0)
        return NULL;
    for (char *slash = strchr(path + folder_length, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    return path;
}

static bool read_time(const reading *read, const char *text, double *time_us, rtu_error *error)
{
    if (!rtu_decimal_read(text, read->decimal_mark, time_us, error))
        return false;
    *time_us *= read->times.us_per_unit;
    return (*time_us >= LEAST_TIME_US && *time_us <= MOST_TIME_US) ||
           rtu_fail(error, "no operation can take the time '%.60s'", text);
}

static bool read_frame(const char *text, uint64_t *frame, rtu_error *error)
{
    double number = 0;
    *frame = RTU_ANY_FRAME;
    if (!*text)
        return true;
    if (!rtu_decimal_read(text, rtu_decimal_mark_of(text), &number, NULL) || number > UINT32_MAX ||
        number != (double)(uint64_t)number)
        return rtu_fail(error, "a frame is a whole number from 0, not '%.60s'", text);
    *frame = (uint64_t)number;
    return true;
}

static bool read_use(const char *text, bool *is_held_out, rtu_error *error)
{
    *is_held_out = strcasecmp(text, "check") == 0;
    return *is_held_out || !*text || strcasecmp(text, "fit") == 0 ||
           rtu_fail(error, "the column 'use' takes fit or check, not '%.60s'", text);
}

static bool read_row(const reading *read, const rtu_sheet_row *row, rtu_measurement *measurement,
                     rtu_error *error)
{
    static const char *const required[] = {"trace", "operation", "time"};
    const rtu_sheet_row *header = &read->times.sheet.rows[read->times.header_row];
    if (row->cell_count > header->cell_count)
        return rtu_fail(error,
                        "the row has %zu cells and the header %zu; a cell that holds a '%c' needs "
                        "quotes",
                        row->cell_count, header->cell_count, read->times.separator);
    for (rtu_times_column column = 0; column < RTU_TIMES_FRAME; column++) {
        if (!*cell_of(read, row, column))
            return rtu_fail(error,
                            "the row has no %s; fill it in, remove the row or start it "
                            "with '#'",
                            required[column]);
    }

    measurement->trace = resolve_trace(read->path, cell_of(read, row, RTU_TIMES_TRACE));
    measurement->operation = strdup(cell_of(read, row, RTU_TIMES_OPERATION));
    if (!measurement->trace || !measurement->operation)
        return rtu_fail_no_memory(error);
    return read_time(read, cell_of(read, row, RTU_TIMES_TIME), &measurement->time_us, error) &&
           read_frame(cell_of(read, row, RTU_TIMES_FRAME), &measurement->frame, error) &&
           read_use(cell_of(read, row, RTU_TIMES_USE), &measurement->is_held_out, error);
}

/* Files get joined with cat, headers and all. */
static bool repeats_header(const reading *read, const rtu_sheet_row *row)
{
    const rtu_sheet_row *header = &read->times.sheet.rows[read->times.header_row];
    return strcmp(cell_of(read, row, RTU_TIMES_TIME), cell_of(read, header, RTU_TIMES_TIME)) == 0;
}

static bool read_rows(const reading *read, rtu_measurements *all, rtu_source_error *error)
{
    const rtu_sheet *sheet = &read->times.sheet;
    for (size_t i = read->times.header_row + 1; i < sheet->row_count; i++) {
        const rtu_sheet_row *row = &sheet->rows[i];
        if (is_comment(read, row) || repeats_header(read, row))
            continue;
        if (!RTU_RESERVE(all->items, all->capacity, all->count + 1))
            return rtu_fail_no_memory(&error->cause);

        rtu_measurement *measurement = &all->items[all->count++];
        *measurement = (rtu_measurement){.line = row->line};
        error->line = row->line;
        if (!read_row(read, row, measurement, &error->cause))
            return false;
    }
    error->line = 0;
    return all->count > 0 || rtu_fail(&error->cause, "there is no row below the header");
}

int rtu_measurement_compare(const void *a, const void *b)
{
    const rtu_measurement *first = a;
    const rtu_measurement *second = b;
    int order = strcmp(first->trace, second->trace);
    if (order == 0)
        order = strcmp(first->operation, second->operation);
    return order ? order : (first->frame > second->frame) - (first->frame < second->frame);
}

static int compare_times(const rtu_measurement *first, const rtu_measurement *second)
{
    return (first->time_us > second->time_us) - (first->time_us < second->time_us);
}

/* Repeats are summed in a fixed order, so that the file's order cannot change the last bit. */
static int by_subject_then_time(const void *a, const void *b)
{
    int order = rtu_measurement_compare(a, b);
    return order ? order : compare_times(a, b);
}

static int by_time_then_subject(const void *a, const void *b)
{
    int order = compare_times(a, b);
    return order ? order : rtu_measurement_compare(a, b);
}

static void free_measurement(rtu_measurement *measurement)
{
    free(measurement->trace);
    free(measurement->operation);
}

/* A measurement is held out if any of its repeats is. */
static void merge_repeats(rtu_measurements *all)
{
    qsort(all->items, all->count, sizeof *all->items, by_subject_then_time);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        rtu_measurement merged = all->items[first];
        for (end = first + 1;
             end < all->count && rtu_measurement_compare(&merged, &all->items[end]) == 0; end++) {
            merged.time_us += all->items[end].time_us;
            merged.is_held_out |= all->items[end].is_held_out;
            free_measurement(&all->items[end]);
        }
        merged.time_us /= (double)(end - first);
        all->items[kept++] = merged;
    }
    all->count = kept;
}

/* Evenly through the measured times, so that both sets have short and long operations. */
static void hold_some_out(rtu_measurements *all, uint64_t one_in)
{
    qsort(all->items, all->count, sizeof *all->items, by_time_then_subject);
    for (uint64_t i = one_in / 2; i < all->count; i += one_in)
        all->items[i].is_held_out = true;
    qsort(all->items, all->count, sizeof *all->items, rtu_measurement_compare);
}

static bool has_any_to_fit(const rtu_measurements *all)
{
    for (size_t i = 0; i < all->count; i++) {
        if (!all->items[i].is_held_out)
            return true;
    }
    return false;
}

bool rtu_measurements_read(rtu_measurements *measurements, const char *path, uint64_t hold_out,
                           rtu_source_error *error)
{
    reading read = {.path = path};
    bool is_read = rtu_times_sheet_read(&read.times, path, error);
    if (is_read) {
        read.decimal_mark = find_decimal_mark(&read);
        is_read = read_rows(&read, measurements, error);
    }
    rtu_sheet_free(&read.times.sheet);
    if (!is_read)
        return false;

    merge_repeats(measurements);
    if (hold_out > 0 && read.times.columns[RTU_TIMES_USE] == SIZE_MAX)
        hold_some_out(measurements, hold_out);
    return has_any_to_fit(measurements) ||
           rtu_fail(&error->cause, "every row is held out, which leaves none to fit");
}

void rtu_measurements_free(rtu_measurements *measurements)
{
    for (size_t i = 0; i < measurements->count; i++)
        free_measurement(&measurements->items[i]);
    free(measurements->items);
}
