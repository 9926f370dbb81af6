/* The listing: every operation with its phases and its structure, printed as it arrives. */
#include "report/rays.h"
#include "report/report.h"
#include "report/table.h"

/* The name comes last because widths are fixed before any name is known. */
static const rtu_column columns[] = {
    {"Frame", false, 5},
    {"Line", false, 5},
    {"Kind", true, 11},
    {"Cycles", false, 11},
    {"us", false, 8},
    {"DRAM", false, 9},
    {"GB/s", false, 5},
    {"Limiter", true, 13},
    {"Name [marker]", true, 0},
    {"", true, 0},
    {0},
};

enum {
    MARKER_COLUMNS = 60,
    DETAIL_INDENT = 16 /* Just inside the kind's column. */
};

static bool print_titles(const rtu_report *report)
{
    rtu_row_print_titles(columns, report->stream);
    return true;
}

static void print_phase(FILE *stream, const rtu_phase_result *phase, double us_per_cycle)
{
    rtu_label name;
    snprintf(name.text, sizeof name.text, "  %s", phase->name);

    rtu_row row = {.cell_count = 2};
    rtu_row_add(&row, name.text);
    rtu_row_add_cost(&row, phase->cycles, (double)phase->cycles * us_per_cycle,
                     phase->dram_read_bytes + phase->dram_write_bytes);
    rtu_row_add(&row, phase->limiter);
    rtu_row_print(&row, columns, stream);
}

static void print_structure(FILE *stream, const rtu_structure_info *structure)
{
    fprintf(stream, "%*s%s, %s (%s compacted), depth %s, SAH %s", DETAIL_INDENT, "",
            rtu_label_noun(structure->primitives, "primitive").text,
            rtu_label_bytes(structure->result_bytes).text,
            rtu_label_bytes(structure->compacted_bytes).text,
            rtu_label_count(structure->depth).text, rtu_label_real(structure->sah, 2).text);
    if (structure->sah != structure->built_sah)
        fprintf(stream, " (built %s)", rtu_label_real(structure->built_sah, 2).text);
    fputc('\n', stream);
}

static rtu_label bracketed(const char *marker)
{
    rtu_label label = {0};
    if (*marker)
        snprintf(label.text, sizeof label.text, "[%.250s]",
                 rtu_text_fit(marker, MARKER_COLUMNS).text);
    return label;
}

static bool print_operation(const rtu_report *report, const rtu_operation *operation)
{
    rtu_row row = {0};
    rtu_row_add(&row, rtu_label_count(operation->frame).text);
    rtu_row_add(&row, rtu_label_line(operation->line).text);
    rtu_row_add(&row, rtu_operation_kind_name(operation->kind));
    rtu_row_add_cost(&row, operation->cycles, operation->time_us,
                     operation->dram_read_bytes + operation->dram_write_bytes);
    rtu_row_add(&row, operation->limiter);
    rtu_row_add(&row, operation->name);
    rtu_row_add(&row, bracketed(operation->marker).text);
    rtu_row_print(&row, columns, report->stream);

    double us_per_cycle = operation->cycles ? operation->time_us / (double)operation->cycles : 0;
    for (size_t i = 0; i < operation->phase_count; i++)
        print_phase(report->stream, &operation->phases[i], us_per_cycle);
    if (operation->structure)
        print_structure(report->stream, operation->structure);
    rtu_ray_figures rays;
    if (rtu_ray_figures_of(operation, &rays))
        rtu_ray_figures_print(&rays, DETAIL_INDENT, report->stream);
    return true;
}

static bool end_listing(const rtu_report *report)
{
    return fputc('\n', report->stream) != EOF;
}

const rtu_report_format rtu_listing_format = {
    .begin = print_titles, .add_operation = print_operation, .end = end_listing};
