/* Messages in the form that editors and CI systems know from compilers. */
#ifndef RTU_REPORT_MESSAGE_H
#define RTU_REPORT_MESSAGE_H

#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *file;
    uint64_t line;        /* 0 leaves it out. */
    const char *severity; /* "error", "warning" or "note". */
    const char *text;
    const char *rule; /* NULL leaves it out. */
} rtu_message;

/* One line: FILE:LINE: error: text [rule-id] */
void rtu_message_print(FILE *stream, const rtu_message *message);

#endif
