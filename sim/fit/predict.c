#include "fit/predict.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/text.h"
#include "rtusim/support.h"
#include "trace/mistake.h"

/* One replay, for the measurements of one trace. */
typedef struct {
    const rtu_measurement *items;
    size_t count;
    double *times_us;
    uint64_t *matches;

    rtu_source_error first_breach;
    bool has_breach;

    /* Only when looking for what a missing operation should have been called. */
    rtu_nearest nearest;
    rtu_label nearest_name;
} replay;

static void add_match(replay *run, const rtu_operation *operation, uint64_t frame)
{
    rtu_measurement key = {
        .trace = run->items->trace, .operation = (char *)operation->name, .frame = frame};
    const rtu_measurement *found =
        bsearch(&key, run->items, run->count, sizeof key, rtu_measurement_compare);
    if (found) {
        run->times_us[found - run->items] += operation->time_us;
        run->matches[found - run->items]++;
    }
}

static void time_operation(void *context, const rtu_operation *operation)
{
    add_match(context, operation, operation->frame);
    add_match(context, operation, RTU_ANY_FRAME);
}

/* A name lasts only as long as its callback, so the nearest one is copied. */
static void offer_name(void *context, const rtu_operation *operation)
{
    replay *run = context;
    rtu_nearest_offer(&run->nearest, operation->name);
    if (run->nearest.best == operation->name) {
        run->nearest_name = rtu_text_fit(operation->name, RTU_PAGE_COLUMNS);
        run->nearest.best = run->nearest_name.text;
    }
}

static void note_breach(void *context, const rtu_diagnostic *diagnostic)
{
    replay *run = context;
    if (run->has_breach || diagnostic->severity != RTU_SEVERITY_ERROR)
        return;
    run->has_breach = true;
    run->first_breach.line = diagnostic->line;
    rtu_fail(&run->first_breach.cause, "a trace that breaks a rule cannot be fitted to: %s [%s]",
             diagnostic->message, diagnostic->rule->id);
}

static bool replay_trace(replay *run, rtu_device_desc desc,
                         void (*on_operation)(void *, const rtu_operation *),
                         rtu_source_error *error)
{
    desc.callbacks =
        (rtu_callbacks){.context = run, .on_operation = on_operation, .on_diagnostic = note_breach};
    rtu_device *device = rtu_device_create(&desc, &error->cause);
    rtu_source *source = device ? rtu_source_open(run->items->trace, NULL, error) : NULL;

    rtu_totals totals;
    bool is_done =
        source && rtu_source_replay(source, device, error) &&
        (rtu_device_finish(device, &totals) == RTU_OK || rtu_fail_no_memory(&error->cause));
    rtu_source_close(source);
    if (device)
        rtu_device_destroy(device);
    if (is_done && run->has_breach)
        *error = run->first_breach;
    return is_done && !run->has_breach;
}

static bool refuse_missing(replay *run, const rtu_measurement *missing, rtu_device_desc desc,
                           rtu_error *error)
{
    desc.timing_off = true;
    run->nearest.word = missing->operation;
    replay_trace(run, desc, offer_name, &(rtu_source_error){0});

    rtu_fail(error, "%.200s has no operation '%.100s'", missing->trace, missing->operation);
    if (missing->frame != RTU_ANY_FRAME)
        rtu_fail_also(error, " in frame %" PRIu64, missing->frame);
    if (run->nearest.best && strcmp(run->nearest.best, missing->operation) != 0)
        rtu_fail_also(error, "; did you mean '%s'?", run->nearest.best);
    return false;
}

static bool predict_trace(replay *run, const rtu_device_desc *host, rtu_fit_error *error)
{
    error->file = run->items->trace;
    if (!replay_trace(run, *host, time_operation, &error->at))
        return false;

    error->file = NULL;
    for (size_t i = 0; i < run->count; i++) {
        error->at.line = run->items[i].line;
        if (run->matches[i] == 0)
            return refuse_missing(run, &run->items[i], *host, &error->at.cause);
        if (run->times_us[i] == 0)
            return rtu_fail(&error->at.cause, "'%.100s' takes no time in the model; remove its row",
                            run->items[i].operation);
        run->times_us[i] /= (double)run->matches[i];
    }
    error->at.line = 0;
    return true;
}

bool rtu_predict(const rtu_measurements *measurements, const rtu_device_desc *host,
                 double *times_us, rtu_fit_error *error)
{
    const rtu_measurement *items = measurements->items;
    uint64_t *matches = calloc(measurements->count, sizeof *matches);
    if (!matches)
        return rtu_fail_no_memory(&error->at.cause);
    memset(times_us, 0, measurements->count * sizeof *times_us);

    bool is_done = true;
    for (size_t first = 0, end = 0; is_done && first < measurements->count; first = end) {
        while (end < measurements->count && strcmp(items[end].trace, items[first].trace) == 0)
            end++;
        replay run = {.items = items + first,
                      .count = end - first,
                      .times_us = times_us + first,
                      .matches = matches + first};
        is_done = predict_trace(&run, host, error);
    }
    free(matches);
    return is_done;
}
