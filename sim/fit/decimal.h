/* Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 or 1.2E+3. */
#ifndef RTU_FIT_DECIMAL_H
#define RTU_FIT_DECIMAL_H

#include "rtusim/config.h"

/* The decimal mark that a number proves, '.' or ','; 0 if it proves none, as 12 and 1,234 do. */
char rtu_decimal_mark_of(const char *text);

/* A number without a sign. With a mark of 0, one that could be read in two ways is refused. */
bool rtu_decimal_read(const char *text, char mark, double *value, rtu_error *error);

#endif
