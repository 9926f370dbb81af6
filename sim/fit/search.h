/* Finds the values of the unknowns that bring the model's times nearest to the measured ones. */
#ifndef RTU_FIT_SEARCH_H
#define RTU_FIT_SEARCH_H

#include "fit/predict.h"
#include "fit/unknowns.h"

typedef struct {
    rtu_measurements measurements;
    rtu_unknowns unknowns;
    rtu_config *config;   /* The search sets the unknowns in it. */
    rtu_device_desc host; /* Gives the threads. */

    void *context;
    void (*on_progress)(void *context, double share); /* Of the most that it could take. */

    /* The results, besides the unknowns' values and verdicts. The caller frees the arrays. */
    double *before_us; /* By measurement. */
    double *after_us;
    uint64_t replays; /* Of each trace. */
    bool has_settled; /* Otherwise it ran out of rounds. */
} rtu_fit;

bool rtu_fit_search(rtu_fit *fit, rtu_fit_error *error);

#endif
