/* The wording that the reader's error messages share. Each function returns false. */
#ifndef RTU_TRACE_MISTAKE_H
#define RTU_TRACE_MISTAKE_H

#include "rtusim/support.h"

enum {
    RTU_EXCERPT_BYTES = 100
};

/* The start of a word, short enough to leave room for the cause in a message. */
typedef struct {
    char text[RTU_EXCERPT_BYTES + sizeof "..."];
} rtu_excerpt;

rtu_excerpt rtu_excerpt_of(const char *text, size_t length);

/* "unknown NOUN 'word'; did you mean 'nearest'?" */
bool rtu_fail_unknown(rtu_error *error, const char *noun, const rtu_nearest *nearest);

/* Adds to the end of the message that error already holds. */
bool rtu_fail_also(rtu_error *error, const char *format, ...) RTU_PRINTF(2);

/* Puts "word: " before the message that error already holds. */
bool rtu_fail_in(rtu_error *error, const char *word);

bool rtu_fail_no_memory(rtu_error *error);

#endif
