/* The operation times that a preset is fitted to, as a CSV file lists them. */
#ifndef RTU_FIT_MEASUREMENTS_H
#define RTU_FIT_MEASUREMENTS_H

#include "trace/source.h"

#define RTU_ANY_FRAME UINT64_MAX

typedef struct {
    char *trace; /* Relative to the working directory. */
    char *operation;
    uint64_t frame;
    uint64_t line;
    double time_us; /* The mean, if several rows measure the same. */
    bool is_held_out;
} rtu_measurement;

/* In the order of rtu_measurement_compare(), whatever the order of the file. */
typedef struct {
    rtu_measurement *items;
    size_t count;
    size_t capacity;
} rtu_measurements;

/*
 * Unless the file has a column `use`, one measurement in hold_out is held out, or none for 0. Start
 * with all zero, and free them even if this fails.
 */
bool rtu_measurements_read(rtu_measurements *measurements, const char *path, uint64_t hold_out,
                           rtu_source_error *error);
void rtu_measurements_free(rtu_measurements *measurements);

/* For qsort() and bsearch(): by trace, operation and frame. */
int rtu_measurement_compare(const void *a, const void *b);

#endif
