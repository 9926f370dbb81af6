/*
 * The two samples that stand for a large dispatch.
 *
 * The survey is single waves, spread evenly over the picture. It estimates the work well, but its
 * waves share no nodes, so it would overstate cache misses. Bands are runs of all the waves that
 * are resident together. They are too few to estimate the work, but give the traffic of each step.
 * Each follows the band before it, which warms the caches as it would in the whole dispatch.
 */
#ifndef RTU_RAY_SAMPLE_H
#define RTU_RAY_SAMPLE_H

#include "ray/dispatch.h"

/* A pilot of a few waves goes first, so that samples can shrink where rays are very costly. */
enum {
    RTU_PILOT_WAVES = 16
};

/* The most waves that a sample should have, if the pilot took this many steps. */
uint64_t rtu_affordable_waves(uint64_t pilot_steps);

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

/* All the bands of a dispatch. They are whole tracers long. */
rtu_bands rtu_all_bands(const rtu_grid *grid, uint64_t resident_waves);

/* Those that a sample takes. They are fewer, and then shorter, if waves are not affordable. */
rtu_bands rtu_sample_bands(const rtu_grid *grid, rtu_bands all, uint64_t affordable_waves);

/*
 * The dispatch's wave that is number index of those in the chosen bands and the bands before them.
 * It may be past the end. At most half of the bands may be chosen.
 */
uint64_t rtu_band_wave(const rtu_bands *bands, uint64_t index);

bool rtu_band_is_chosen(const rtu_bands *bands, uint64_t wave);

#endif
