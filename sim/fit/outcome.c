#include "fit/outcome.h"

#include <inttypes.h>
#include <string.h>

#include "fit/logarithm.h"
#include "report/table.h"
#include "rtusim/support.h"

enum {
    LISTED_ROWS = 10
};

typedef struct {
    size_t count;
    double mean; /* Of the absolute errors, as a share of the measured time. */
    double worst;
} error_summary;

static double error_of(const rtu_fit *fit, const double *times_us, size_t row)
{
    return times_us[row] / fit->measurements.items[row].time_us - 1;
}

static error_summary summarise(const rtu_fit *fit, const double *times_us, bool held_out)
{
    error_summary summary = {0};
    for (size_t row = 0; row < fit->measurements.count; row++) {
        if (fit->measurements.items[row].is_held_out != held_out)
            continue;
        double error = fabs(error_of(fit, times_us, row));
        summary.count++;
        summary.mean += (error - summary.mean) / (double)summary.count;
        summary.worst = fmax(summary.worst, error);
    }
    return summary;
}

static rtu_label percent(double share, bool is_signed)
{
    rtu_label label;
    snprintf(label.text, sizeof label.text, is_signed ? "%+.1f%%" : "%.1f%%", 100 * share);
    return label;
}

static rtu_label verdict_of(const rtu_unknown *unknown)
{
    rtu_label label;
    const char *text = "";
    switch (unknown->verdict) {
    case RTU_FIT_DETERMINED:
        snprintf(label.text, sizeof label.text, "within %.0f%%",
                 ceil(100 * (rtu_exp(unknown->standard_error) - 1)));
        return label;
    case RTU_FIT_ALIASED:
        snprintf(label.text, sizeof label.text, "acts like %s",
                 rtu_param_at(unknown->alias_index)->key);
        return label;
    case RTU_FIT_AT_LIMIT:
        text = "at the end of its range";
        break;
    case RTU_FIT_LOOSE:
        text = "lost in the scatter";
        break;
    case RTU_FIT_NO_EFFECT:
        text = "too little effect on these times";
        break;
    case RTU_FIT_IMMOVABLE:
        text = "nearby values make no valid GPU";
        break;
    }
    return rtu_text_fit(text, RTU_PAGE_COLUMNS);
}

static rtu_row unknown_row(const rtu_unknown *unknown)
{
    const rtu_param_info *param = rtu_param_at(unknown->index);
    rtu_row row = {0};
    rtu_row_add(&row, param->key);
    rtu_row_add(&row, rtu_label_param_value(unknown->start).text);
    rtu_row_add(&row, rtu_label_param_value(unknown->value).text);
    rtu_row_add(&row, param->unit);
    rtu_row_add(&row, verdict_of(unknown).text);
    return row;
}

static void print_unknowns(const rtu_unknowns *unknowns, bool determined, FILE *stream)
{
    rtu_column columns[] = {{determined ? "Determined" : "Not determined", true, 14},
                            {"Before", false, 6},
                            {"After", false, 6},
                            {"Unit", true, 4},
                            {determined ? "Standard error" : "Why", true, 0},
                            {0}};
    for (size_t i = 0; i < unknowns->count; i++) {
        rtu_row row = unknown_row(&unknowns->items[i]);
        for (size_t cell = 0; cell < row.cell_count; cell++)
            rtu_column_widen(&columns[cell], row.cells[cell].text);
    }

    size_t printed = 0;
    for (size_t i = 0; i < unknowns->count; i++) {
        if ((unknowns->items[i].verdict == RTU_FIT_DETERMINED) != determined)
            continue;
        if (printed++ == 0) {
            fputc('\n', stream);
            rtu_row_print_titles(columns, stream);
        }
        rtu_row row = unknown_row(&unknowns->items[i]);
        rtu_row_print(&row, columns, stream);
    }
}

static void print_errors(const rtu_fit *fit, FILE *stream)
{
    static const rtu_column columns[] = {{"Error", true, 0},
                                         {"Times", false, 0},
                                         {"Mean before", false, 0},
                                         {"Mean after", false, 0},
                                         {"Worst before", false, 0},
                                         {"Worst after", false, 0},
                                         {0}};
    rtu_table table = {.columns = columns};
    for (int held_out = 0; held_out <= 1; held_out++) {
        error_summary before = summarise(fit, fit->before_us, held_out);
        error_summary after = summarise(fit, fit->after_us, held_out);
        rtu_row *row = rtu_table_add_row(&table, held_out ? "held out" : "fitted");
        rtu_row_add(row, rtu_label_count(after.count).text);
        const double errors[] = {before.mean, after.mean, before.worst, after.worst};
        for (size_t i = 0; after.count > 0 && i < RTU_COUNT_OF(errors); i++)
            rtu_row_add(row, percent(errors[i], false).text);
    }
    rtu_table_print(&table, stream);
}

/* The worst row that is not among those listed so far. */
static size_t next_worst(const rtu_fit *fit, const size_t *listed, size_t listed_count)
{
    size_t worst = 0;
    double worst_error = -1;
    for (size_t row = 0; row < fit->measurements.count; row++) {
        double error = fabs(rtu_log(fit->after_us[row] / fit->measurements.items[row].time_us));
        for (size_t i = 0; i < listed_count; i++)
            error = listed[i] == row ? -1 : error;
        if (error > worst_error) {
            worst = row;
            worst_error = error;
        }
    }
    return worst;
}

static void print_worst_rows(const rtu_fit *fit, FILE *stream)
{
    static const rtu_column columns[] = {{"Worst after the fit", true, 0},
                                         {"Line", false, 0},
                                         {"Use", true, 0},
                                         {"Measured us", false, 0},
                                         {"Model us", false, 0},
                                         {"Error before", false, 0},
                                         {"Error after", false, 0},
                                         {0}};
    rtu_table table = {.columns = columns};
    size_t listed[LISTED_ROWS] = {0};
    for (size_t i = 0; i < LISTED_ROWS && i < fit->measurements.count; i++) {
        listed[i] = next_worst(fit, listed, i);
        const rtu_measurement *measurement = &fit->measurements.items[listed[i]];
        rtu_row *row = rtu_table_add_row(&table, measurement->operation);
        rtu_row_add(row, rtu_label_line(measurement->line).text);
        rtu_row_add(row, measurement->is_held_out ? "held out" : "fitted");
        rtu_row_add(row, rtu_label_real(measurement->time_us, 1).text);
        rtu_row_add(row, rtu_label_real(fit->after_us[listed[i]], 1).text);
        rtu_row_add(row, percent(error_of(fit, fit->before_us, listed[i]), true).text);
        rtu_row_add(row, percent(error_of(fit, fit->after_us, listed[i]), true).text);
    }
    fputc('\n', stream);
    rtu_table_print(&table, stream);
}

void rtu_fit_print_report(const rtu_fit *fit, FILE *stream)
{
    print_errors(fit, stream);
    print_unknowns(&fit->unknowns, true, stream);
    print_unknowns(&fit->unknowns, false, stream);
    print_worst_rows(fit, stream);
    fprintf(stream, "\nThe fit %s after %" PRIu64 " replays of each trace.\n",
            fit->has_settled ? "settled" : "was stopped, still improving,", fit->replays);
}

/* In an .ini file, '#' and ';' would start a comment. */
static void write_setting(const char *key, const char *value, const char *note, FILE *stream)
{
    rtu_label safe = rtu_text_fit(note, RTU_PAGE_COLUMNS);
    for (char *next = strpbrk(safe.text, "#;"); next; next = strpbrk(next, "#;"))
        *next = '_';
    fprintf(stream, "%s = %s (%s)\n", key, value, safe.text);
}

static rtu_label note_of(const rtu_unknown *unknown)
{
    bool is_determined = unknown->verdict == RTU_FIT_DETERMINED;
    if (!is_determined && unknown->value == unknown->start)
        return unknown->start_note;

    rtu_label note;
    snprintf(note.text, sizeof note.text, "fitted, %s%.100s",
             is_determined ? "" : "not determined: ", verdict_of(unknown).text);
    return note;
}

static void write_error_comment(const rtu_fit *fit, bool held_out, FILE *stream)
{
    error_summary after = summarise(fit, fit->after_us, held_out);
    if (after.count > 0)
        fprintf(stream, "# Error on %s: mean %s, worst %s.\n",
                rtu_label_noun(after.count, held_out ? "held-out time" : "fitted time").text,
                percent(after.mean, false).text, percent(after.worst, false).text);
}

bool rtu_fit_write_preset(const rtu_fit *fit, const char *base, FILE *stream)
{
    rtu_config *preset = rtu_config_create();
    if (!preset)
        return false;
    if (base)
        rtu_config_load_preset(preset, base, NULL);

    fprintf(stream, "# Written by rtusim fit, for version %s of the model.\n", rtu_model_version());
    write_error_comment(fit, false, stream);
    write_error_comment(fit, true, stream);
    fprintf(stream, "preset = %s\n\n", rtu_config_name(preset));

    const rtu_unknown *unknown = fit->unknowns.items;
    for (size_t index = 0; index < rtu_param_count(); index++) {
        rtu_param_value inherited = rtu_config_get(preset, index);
        rtu_param_value own = rtu_config_get(fit->config, index);
        rtu_label value = rtu_text_fit(own.text, RTU_PAGE_COLUMNS);
        rtu_label note = rtu_text_fit(rtu_source_note(own.source), RTU_PAGE_COLUMNS);
        if (unknown < fit->unknowns.items + fit->unknowns.count && unknown->index == index) {
            own.number = unknown->value;
            value = rtu_label_param_value(unknown->value);
            note = note_of(unknown++);
        }
        if (own.number != inherited.number || strcmp(note.text, inherited.source) != 0)
            write_setting(rtu_param_at(index)->key, value.text, note.text, stream);
    }
    rtu_config_destroy(preset);
    return true;
}
