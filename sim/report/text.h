/*
 * Text for people: users' names made safe to print, measured in columns, and readable numbers.
 *
 * Control characters, direction overrides and bytes that are not UTF-8 come out as escapes such as
 * \x1b, so a name can neither drive a terminal nor break a line.
 */
#ifndef RTU_REPORT_TEXT_H
#define RTU_REPORT_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define RTU_PAGE_COLUMNS 100

/* A short string that is returned by value. */
typedef struct {
    char text[256];
} rtu_label;

typedef enum {
    RTU_STYLE_PLAIN,
    RTU_STYLE_BOLD,
    RTU_STYLE_FAINT,
    RTU_STYLE_ERROR,
    RTU_STYLE_WARNING
} rtu_style;

/* Makes the process read text as UTF-8, whatever the user's locale. Call it first. */
void rtu_text_init(void);

void rtu_text_print(FILE *stream, const char *text);
size_t rtu_text_columns(const char *text);

/* The printable form, malloc'd. NULL when the host is out of memory. */
char *rtu_text_printable(const char *text);

/* The printable form, with "..." for its middle if it is wider than columns. */
rtu_label rtu_text_fit(const char *text, size_t columns);

/* Fills lines up to the page's width from column start; later lines are indented to it too. */
void rtu_text_wrap(FILE *stream, const char *text, size_t start);

/* Whether the stream is a terminal that takes escape codes, and one that may also show colour. */
bool rtu_text_is_terminal(FILE *stream);
bool rtu_text_has_colour(FILE *stream);
void rtu_text_print_styled(FILE *stream, rtu_style style, const char *text);

rtu_label rtu_label_count(uint64_t count);                  /* 1,234,567 */
rtu_label rtu_label_real(double value, int decimals);       /* 1,234.5 */
rtu_label rtu_label_bytes(uint64_t bytes);                  /* 1.2 MiB */
rtu_label rtu_label_noun(uint64_t count, const char *noun); /* 1 frame, 2 frames */
rtu_label rtu_label_line(uint64_t line);                    /* 1234, or nothing for 0 */

#endif
