/* Feeds made-up results to one report format and captures what it writes. */
#ifndef RTU_TESTS_RENDER_H
#define RTU_TESTS_RENDER_H

#include "report/report.h"

/* Feed it through rtu_render_operation() or the format's own functions. */
typedef struct {
    rtu_report report;
    rtu_report_subject subject;
    rtu_config *config;
    char *text;
    size_t size_bytes;
} rtu_render;

/* The input is named "test.trace", and the GPU is the default one. */
void rtu_render_begin(rtu_render *render, const rtu_report_format *format, bool timed);

/* Also counts it in the totals. A NULL marker or queue stands for "". */
void rtu_render_operation(rtu_render *render, rtu_operation operation);

/* All that was written, malloc'd. */
char *rtu_render_end(rtu_render *render);

size_t rtu_count_occurrences(const char *text, const char *part);

/* In terminal columns. */
size_t rtu_widest_line(const char *text);

/* Whether the text has a line that starts with these words, however they are spaced. */
bool rtu_has_row(const char *text, const char *words);

#endif
