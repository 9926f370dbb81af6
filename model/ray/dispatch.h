/* A dispatch of rays: its grid of waves, and the ray generation shaders that run on them. */
#ifndef RTU_RAY_DISPATCH_H
#define RTU_RAY_DISPATCH_H

#include "bvh/runner.h"
#include "ray/tracer.h"
#include "ray/view.h"

/* Waves are tiles of 8 x 4 pixels, or of 32 x 1 if the dispatch is one row, in reading order. */
typedef struct {
    uint32_t width;
    uint32_t height;
    uint32_t tile_width_shift;
    uint32_t columns;
    uint32_t rows; /* In one layer. */
    uint64_t waves;
} rtu_grid;

typedef struct {
    const rtu_job *job;
    rtu_grid grid;
    rtu_view view;
    rtu_pixel *pixels; /* To draw into; usually NULL. */
} rtu_dispatch;

/* The waves of the dispatch that one tracer runs. */
typedef struct {
    uint32_t count;
    uint64_t indices[RTU_TRACER_WAVES];
} rtu_wave_list;

/* With a meter, given rays must be in consecutive waves. */
RTU_VEC_DECLARE(void, rtu_shade_given, const rtu_dispatch *dispatch, const rtu_wave_list *waves,
                rtu_tracer *tracer);
RTU_VEC_DECLARE(void, rtu_shade_generated, const rtu_dispatch *dispatch, const rtu_wave_list *waves,
                rtu_tracer *tracer);

/* A chunk task that notes the invalid ones among a job's given rays. */
RTU_VEC_DECLARE(void, rtu_check_rays, void *job, const rtu_chunk *chunk);

#endif
