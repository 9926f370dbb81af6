/* Words and numbers of a configuration, read and written the same way in every locale. */
#ifndef RTU_CONFIG_TEXT_H
#define RTU_CONFIG_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Whether word is the first length characters of text, ignoring the case of ASCII letters. */
bool rtu_text_is(const char *word, const char *text, size_t length);

/* A decimal number with an optional point and exponent, and nothing else. */
bool rtu_text_to_number(const char *text, double *number);

/* The text reads back as the same number. */
void rtu_text_from_number(char *text, size_t capacity, double number);

/* Copies as much as fits without cutting a UTF-8 character in two. */
void rtu_text_copy(char *text, size_t capacity, const char *source);

#endif
