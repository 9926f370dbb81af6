/* Arithmetic over numbers and names. As in C, a float on either side makes the result a float. */
#ifndef RTU_TRACE_EXPRESSION_H
#define RTU_TRACE_EXPRESSION_H

#include "trace/symbols.h"

/* Evaluates the expression at *cursor, and moves to the first character that is no part of it. */
bool rtu_expression_scan(const rtu_symbols *symbols, const char **cursor, rtu_number *value,
                         rtu_error *error);

/* All of the text must be one expression. */
bool rtu_expression_evaluate(const rtu_symbols *symbols, const char *text, rtu_number *value,
                             rtu_error *error);

/* The message for text that goes on, or ends, where it should not. Returns false. */
bool rtu_expression_fail_at(const char *rest, const char *expected, rtu_error *error);

#endif
