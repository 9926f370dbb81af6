/* Runs the twin's cases through the model. */
#ifndef RTU_SILICON_PREDICT_H
#define RTU_SILICON_PREDICT_H

#include "cases.h"

typedef struct {
    double time_us;
    double dram_bytes;
    double l2_requests;
    double instructions;
    case_tree tree;
} prediction;

typedef struct predictor predictor;

/* NULL if the input is a real mesh that is absent. */
predictor *predictor_open(const case_input *input);
void predictor_close(predictor *model);

/*
 * The second of two runs in a row, as on the GPU. An operation works on what the one before it
 * left, so ask in the twin's order: lbvh, update, clone, ploc, compact.
 */
prediction predictor_run(predictor *model, const char *operation);

#endif
