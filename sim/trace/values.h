/* Evaluates one word of a command by the type of its field. */
#ifndef RTU_TRACE_VALUES_H
#define RTU_TRACE_VALUES_H

#include "trace/statement.h"

/* The text with each {EXPR} replaced by its value, kept in the binder. NULL after a mistake. */
const char *rtu_value_expand(rtu_binder *binder, const char *text, rtu_error *error);

bool rtu_value_parse(rtu_binder *binder, const rtu_field *field, const char *text,
                     rtu_statement *statement, rtu_error *error);

bool rtu_value_check_utf8(const char *text, rtu_error *error);

#endif
