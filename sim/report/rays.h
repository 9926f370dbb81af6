/* The figures that reports give for a dispatch of rays. */
#ifndef RTU_REPORT_RAYS_H
#define RTU_REPORT_RAYS_H

#include <stdio.h>

#include "rtusim/rtusim.h"

/* Ratios of nothing are 0, except hit rates, which are NaN. */
typedef struct {
    rtu_ray_info info; /* Without its picture. */
    double steps_per_ray;
    double box_tests_per_ray;
    double triangle_tests_per_ray;
    double rays_per_s;
    double box_tests_per_s;
    double triangle_tests_per_s;
    double l0_hit_rate;
    double l1_hit_rate;
    double l2_hit_rate;
    double l3_hit_rate;
} rtu_ray_figures;

/* Fills in figures and returns it; NULL if the operation is no dispatch. */
const rtu_ray_figures *rtu_ray_figures_of(const rtu_operation *operation, rtu_ray_figures *figures);

/* Two lines of text, each indented this far. */
void rtu_ray_figures_print(const rtu_ray_figures *figures, int indent, FILE *stream);

#endif
