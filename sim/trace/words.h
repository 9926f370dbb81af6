/* Splits a command into words: comments, quotes, continued lines and key=value. */
#ifndef RTU_TRACE_WORDS_H
#define RTU_TRACE_WORDS_H

#include "trace/line_reader.h"

typedef struct {
    uint32_t start; /* In the text, where the word is kept without quotes and ends with a zero. */
    uint32_t length;
    uint32_t key_length; /* Up to the '='; 0 for a positional value. */
    bool has_braces;
} rtu_word;

/* Start with zeros. */
typedef struct {
    uint64_t line; /* Where the command starts, or where its mistake is. */
    char *text;
    size_t text_bytes;
    rtu_word *words;
    size_t count;

    size_t text_capacity;
    size_t word_capacity;
} rtu_words;

/* Replaces the words with the next command's. There are none at the end of the file. */
bool rtu_words_read(rtu_words *words, rtu_line_reader *lines, rtu_error *error);

void rtu_words_free(rtu_words *words);

#endif
