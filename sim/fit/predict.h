/* Replays the traces of some measurements, and gives the model's time for each. */
#ifndef RTU_FIT_PREDICT_H
#define RTU_FIT_PREDICT_H

#include "fit/measurements.h"

typedef struct {
    const char *file; /* The trace at fault, or NULL for the list of measurements. */
    rtu_source_error at;
} rtu_fit_error;

/*
 * Each time is the mean over the operations that a measurement names. host gives the configuration
 * and the threads. It fails if a trace breaks a rule, or lacks a measured operation.
 */
bool rtu_predict(const rtu_measurements *measurements, const rtu_device_desc *host,
                 double *times_us, rtu_fit_error *error);

#endif
