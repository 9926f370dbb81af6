/*
 * The two samples that stand for a large dispatch.
 *
 * The survey is single waves, spread evenly over the picture. It estimates the work well, but its
 * waves share no nodes, so it would overstate cache misses. Bands are runs of all the waves that
 * are resident together. They are too few to estimate the work, but give the traffic of each step.
 */
#ifndef RTU_RAY_SAMPLE_H
#define RTU_RAY_SAMPLE_H

#include "ray/dispatch.h"

/* 0 if the dispatch is too small to be sampled. */
uint64_t rtu_survey_waves(const rtu_grid *grid, uint64_t band_waves);

/* The dispatch's wave that is number index of the survey's count. */
uint64_t rtu_survey_wave(const rtu_grid *grid, uint64_t index, uint64_t count);

/* Chosen bands lie in the middles of equal parts of the dispatch. */
typedef struct {
    uint64_t band_waves;
    uint64_t total;
    uint64_t chosen;
} rtu_bands;

/* How many of a dispatch's bands a sample takes. */
uint64_t rtu_bands_to_sample(uint64_t total);

/* The dispatch's wave that is number index of those in the chosen bands. It may be past the end. */
uint64_t rtu_band_wave(const rtu_bands *bands, uint64_t index);

bool rtu_band_is_chosen(const rtu_bands *bands, uint64_t wave);

#endif
