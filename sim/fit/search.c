/*
 * Levenberg and Marquardt's method, on the logarithms of both times and parameters.
 *
 * Each round replays the traces once for each unknown, to see what it does. Only unknowns that do
 * something of their own may move, and a weak pull towards their starts keeps them from chasing
 * the scatter of the data. Held-out measurements take no part.
 */
#include "fit/search.h"

#include <stdlib.h>
#include <string.h>

#include "fit/logarithm.h"
#include "fit/matrix.h"
#include "rtusim/support.h"
#include "trace/mistake.h"

enum {
    MAX_ROUNDS = 20,
    TRIES_IN_A_ROUND = 6
};

#define PROBE_FACTOR 1.1
#define LONGEST_STEP 1.4    /* A factor of 4. */
#define SETTLED_GAIN 0.01   /* A round that saves less of the cost is the last. */
#define LEAST_SCATTER 0.01  /* No timer, and no model, is better. */
#define USUAL_SCATTER 0.1   /* Assumed while the data do not show a smaller one. */
#define LOOSEST_ERROR 0.405 /* A factor of 1.5. */

/* Below this squared length, even the least scatter would leave an unknown loose. */
#define LEAST_EFFECT (LEAST_SCATTER * LEAST_SCATTER / (LOOSEST_ERROR * LOOSEST_ERROR))

typedef struct {
    rtu_fit *fit;
    rtu_fit_error *error;
    size_t count;     /* Of unknowns. */
    size_t row_count; /* Of measurements, held-out ones included. */
    size_t fitted_rows;

    double *trial_us;
    double *slopes;      /* By unknown and row, and then the residuals; 0 in held-out rows. */
    double *kept_values; /* While a step is tried. */
    bool *is_free;
    rtu_matrix normal;
    rtu_matrix swept;
    double damping;
} search;

static bool predict(search *state, double *times_us)
{
    state->fit->replays++;
    return rtu_predict(&state->fit->measurements, &state->fit->host, times_us, state->error);
}

static double residual(const search *state, const double *times_us, size_t row)
{
    const rtu_measurement *measurement = &state->fit->measurements.items[row];
    return measurement->is_held_out ? 0 : rtu_log(measurement->time_us / times_us[row]);
}

static double squared_error(const search *state, const double *times_us)
{
    double sum = 0;
    for (size_t row = 0; row < state->row_count; row++) {
        double error = residual(state, times_us, row);
        sum += error * error;
    }
    return sum;
}

static double drift(const rtu_unknown *unknown)
{
    return rtu_log(unknown->value / unknown->start);
}

static double cost_of(const search *state, const double *times_us, double pull)
{
    double cost = squared_error(state, times_us);
    for (size_t i = 0; i < state->count; i++) {
        double moved = drift(&state->fit->unknowns.items[i]);
        cost += pull * moved * moved;
    }
    return cost;
}

/* Moves an unknown a little up, or else down. False if neither gives a valid GPU. */
static bool nudge(search *state, rtu_unknown *unknown)
{
    double value = unknown->value;
    double least_step = rtu_param_at(unknown->index)->type == RTU_PARAM_INTEGER ? 1 : 0;
    const double targets[] = {fmax(value * PROBE_FACTOR, value + least_step),
                              fmin(value / PROBE_FACTOR, value - least_step)};
    for (size_t i = 0; i < RTU_COUNT_OF(targets); i++) {
        unknown->value = rtu_unknown_round(unknown, targets[i]);
        if (unknown->value != value &&
            rtu_unknowns_apply(&state->fit->unknowns, state->fit->config))
            return true;
    }
    return false;
}

static bool measure_slope(search *state, rtu_unknown *unknown, double *slopes)
{
    const double *residuals = state->slopes + state->count * state->row_count;
    double value = unknown->value;
    bool has_moved = nudge(state, unknown);
    double step = rtu_log(unknown->value / value);
    unknown->value = value;
    unknown->verdict = has_moved ? RTU_FIT_NO_EFFECT : RTU_FIT_IMMOVABLE;
    if (has_moved && !predict(state, state->trial_us))
        return false;

    for (size_t row = 0; row < state->row_count; row++)
        slopes[row] =
            has_moved ? (residuals[row] - residual(state, state->trial_us, row)) / step : 0;
    return true;
}

static bool form_normal_equations(search *state, size_t round)
{
    rtu_fit *fit = state->fit;
    size_t rows = state->row_count;
    for (size_t row = 0; row < rows; row++)
        state->slopes[state->count * rows + row] = residual(state, fit->after_us, row);
    for (size_t i = 0; i < state->count; i++) {
        if (!measure_slope(state, &fit->unknowns.items[i], state->slopes + i * rows))
            return false;
        double rounds_done = (double)round + (double)(i + 1) / (double)state->count;
        fit->on_progress(fit->context, rounds_done / (MAX_ROUNDS + 1));
    }

    for (size_t i = 0; i <= state->count; i++) {
        for (size_t j = 0; j <= state->count; j++) {
            double sum = 0;
            for (size_t row = 0; row < rows; row++)
                sum += state->slopes[i * rows + row] * state->slopes[j * rows + row];
            *rtu_matrix_at(state->normal, i, j) = sum;
        }
    }
    return true;
}

static void reset_swept(search *state)
{
    size_t size = state->normal.size;
    memcpy(state->swept.cells, state->normal.cells, size * size * sizeof(double));
}

/* Frees the unknown with the largest effect of its own, again and again. Returns how many. */
static size_t choose_free(search *state)
{
    reset_swept(state);
    memset(state->is_free, 0, state->count * sizeof *state->is_free);
    for (size_t chosen = 0;; chosen++) {
        size_t best = 0;
        for (size_t i = 1; i < state->count; i++) {
            if (*rtu_matrix_at(state->swept, i, i) > *rtu_matrix_at(state->swept, best, best))
                best = i;
        }
        if (*rtu_matrix_at(state->swept, best, best) < LEAST_EFFECT)
            return chosen;
        state->is_free[best] = true;
        rtu_matrix_sweep(state->swept, best);
    }
}

static bool presses_on_limit(const rtu_unknown *unknown, double direction)
{
    double limit = direction > 0 ? unknown->most : unknown->least;
    return unknown->value == rtu_unknown_round(unknown, limit);
}

/* Sets the unknowns a step away from the kept values. False if none has moved. */
static bool take_step(search *state, double pull)
{
    rtu_unknown *unknowns = state->fit->unknowns.items;
    size_t last = state->count;
    reset_swept(state);
    for (size_t i = 0; i < last; i++) {
        double *downhill = rtu_matrix_at(state->swept, i, last);
        double *diagonal = rtu_matrix_at(state->swept, i, i);
        *rtu_matrix_at(state->swept, last, i) = *downhill -= pull * drift(&unknowns[i]);
        *diagonal += pull + state->damping;
        state->is_free[i] = state->is_free[i] && !presses_on_limit(&unknowns[i], *downhill);
    }
    for (size_t i = 0; i < last; i++) {
        if (state->is_free[i])
            rtu_matrix_sweep(state->swept, i);
    }

    bool has_moved = false;
    for (size_t i = 0; i < last; i++) {
        double step =
            fmax(fmin(*rtu_matrix_at(state->swept, i, last), LONGEST_STEP), -LONGEST_STEP);
        if (state->is_free[i])
            unknowns[i].value = rtu_unknown_round(&unknowns[i], unknowns[i].value * rtu_exp(step));
        has_moved |= unknowns[i].value != state->kept_values[i];
    }
    return has_moved;
}

/* Tries ever shorter steps until one lowers the cost. gain is the share that it saved, or 0. */
static bool improve(search *state, double *gain)
{
    rtu_fit *fit = state->fit;
    double variance = squared_error(state, fit->after_us) / (double)state->fitted_rows;
    double pull = fmin(variance, USUAL_SCATTER * USUAL_SCATTER);
    double cost = cost_of(state, fit->after_us, pull);
    for (size_t i = 0; i < state->count; i++)
        state->kept_values[i] = fit->unknowns.items[i].value;

    *gain = 0;
    for (size_t attempt = 0; attempt < TRIES_IN_A_ROUND && take_step(state, pull); attempt++) {
        bool is_valid = rtu_unknowns_apply(&fit->unknowns, fit->config);
        if (is_valid && !predict(state, state->trial_us))
            return false;
        double new_cost = is_valid ? cost_of(state, state->trial_us, pull) : cost;
        if (new_cost < cost) {
            memcpy(fit->after_us, state->trial_us, state->row_count * sizeof(double));
            state->damping /= 10;
            *gain = 1 - new_cost / cost;
            return true;
        }
        state->damping = fmax(10 * state->damping, LEAST_EFFECT);
        for (size_t i = 0; i < state->count; i++)
            fit->unknowns.items[i].value = state->kept_values[i];
    }
    return true;
}

/* The free unknown that does most of what another does. */
static size_t alias_of(const search *state, size_t aliased)
{
    size_t best = aliased;
    double best_part = 0;
    for (size_t i = 0; i < state->count; i++) {
        double part = fabs(*rtu_matrix_at(state->swept, i, aliased)) *
                      sqrt(*rtu_matrix_at(state->normal, i, i));
        if (state->is_free[i] && part > best_part) {
            best = i;
            best_part = part;
        }
    }
    return state->fit->unknowns.items[best].index;
}

static void judge_unknowns(search *state)
{
    size_t free_count = choose_free(state);
    double scatter = USUAL_SCATTER;
    if (state->fitted_rows > free_count)
        scatter = fmax(LEAST_SCATTER, sqrt(squared_error(state, state->fit->after_us) /
                                           (double)(state->fitted_rows - free_count)));

    for (size_t i = 0; i < state->count; i++) {
        rtu_unknown *unknown = &state->fit->unknowns.items[i];
        if (state->is_free[i]) {
            unknown->standard_error = scatter * sqrt(-*rtu_matrix_at(state->swept, i, i));
            unknown->verdict =
                unknown->standard_error > LOOSEST_ERROR ? RTU_FIT_LOOSE : RTU_FIT_DETERMINED;
            if (presses_on_limit(unknown, *rtu_matrix_at(state->normal, i, state->count)))
                unknown->verdict = RTU_FIT_AT_LIMIT;
        } else if (*rtu_matrix_at(state->normal, i, i) >= LEAST_EFFECT) {
            unknown->verdict = RTU_FIT_ALIASED;
            unknown->alias_index = alias_of(state, i);
        }
    }
}

static bool run_rounds(search *state)
{
    rtu_fit *fit = state->fit;
    if (!predict(state, fit->before_us))
        return false;
    memcpy(fit->after_us, fit->before_us, state->row_count * sizeof(double));

    /* The last round only measures the slopes that the verdicts rest on. */
    for (size_t round = 0;; round++) {
        double gain = 0;
        if (!form_normal_equations(state, round))
            return false;
        if (fit->has_settled || round == MAX_ROUNDS)
            break;
        choose_free(state);
        if (!improve(state, &gain))
            return false;
        fit->has_settled = gain < SETTLED_GAIN;
        if (gain == 0)
            break;
    }
    judge_unknowns(state);
    return true;
}

bool rtu_fit_search(rtu_fit *fit, rtu_fit_error *error)
{
    size_t rows = fit->measurements.count;
    size_t size = fit->unknowns.count + 1;
    search state = {.fit = fit,
                    .error = error,
                    .count = fit->unknowns.count,
                    .row_count = rows,
                    .trial_us = calloc(rows, sizeof(double)),
                    .slopes = calloc(size * rows, sizeof(double)),
                    .kept_values = calloc(size, sizeof(double)),
                    .is_free = calloc(size, sizeof(bool)),
                    .normal = {size, calloc(size * size, sizeof(double))},
                    .swept = {size, calloc(size * size, sizeof(double))},
                    .damping = LEAST_EFFECT};
    fit->host.config = fit->config;
    fit->before_us = calloc(rows, sizeof(double));
    fit->after_us = calloc(rows, sizeof(double));
    for (size_t row = 0; row < rows; row++)
        state.fitted_rows += !fit->measurements.items[row].is_held_out;

    bool has_memory = state.trial_us && state.slopes && state.kept_values && state.is_free &&
                      state.normal.cells && state.swept.cells && fit->before_us && fit->after_us;
    bool is_done = has_memory ? run_rounds(&state) : rtu_fail_no_memory(&error->at.cause);
    free(state.trial_us);
    free(state.slopes);
    free(state.kept_values);
    free(state.is_free);
    free(state.normal.cells);
    free(state.swept.cells);
    return is_done;
}
