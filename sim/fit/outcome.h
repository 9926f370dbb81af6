/* What a fit found: a report for people, and a preset for --gpu. */
#ifndef RTU_FIT_OUTCOME_H
#define RTU_FIT_OUTCOME_H

#include "fit/search.h"

void rtu_fit_print_report(const rtu_fit *fit, FILE *stream);

/* Lists what differs from the preset base, or for NULL the default. False when out of memory. */
bool rtu_fit_write_preset(const rtu_fit *fit, const char *base, FILE *stream);

#endif
