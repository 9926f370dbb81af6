#include "fit/unknowns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rtusim/support.h"
#include "trace/mistake.h"
#include "trace/number.h"

enum {
    DEFAULT_RANGE_FACTOR = 16
};

rtu_label rtu_label_param_value(double value)
{
    rtu_label label;
    snprintf(label.text, sizeof label.text, "%.15g", value);
    return label;
}

const char *rtu_source_note(const char *source)
{
    const char *colon = strstr(source, ": ");
    return colon ? colon + 2 : source;
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool is_fitted_by_default(const rtu_config *config, size_t index)
{
    const char *unit = rtu_param_at(index)->unit;
    rtu_param_value value = rtu_config_get(config, index);
    const char *note = rtu_source_note(value.source);
    bool is_delay_or_rate = strcmp(unit, "ns") == 0 || strstr(unit, "cycle");
    return is_delay_or_rate && value.number > 0 &&
           (starts_with(note, "estimated") || starts_with(note, "fitted"));
}

static rtu_unknown unknown_at(const rtu_config *config, size_t index)
{
    const rtu_param_info *param = rtu_param_at(index);
    rtu_param_value value = rtu_config_get(config, index);
    rtu_unknown unknown = {.index = index,
                           .start = value.number,
                           .value = value.number,
                           .least = fmax(param->min, value.number / DEFAULT_RANGE_FACTOR),
                           .most = fmin(param->max, value.number * DEFAULT_RANGE_FACTOR)};
    snprintf(unknown.start_note.text, sizeof unknown.start_note.text, "%s",
             rtu_source_note(value.source));
    return unknown;
}

static bool find_param(const char *key, size_t *index, rtu_error *error)
{
    rtu_nearest nearest = {.word = key};
    for (*index = 0; *index < rtu_param_count(); ++*index) {
        if (strcasecmp(key, rtu_param_at(*index)->key) == 0)
            return true;
        rtu_nearest_offer(&nearest, rtu_param_at(*index)->key);
    }
    return rtu_fail(error, "unknown parameter '%.80s'; did you mean '%s'?", key, nearest.best);
}

static bool scan_limit(const char **cursor, char end, double *limit)
{
    rtu_number number;
    if (!rtu_is_digit(**cursor) || !rtu_number_scan(cursor, &number, NULL) || **cursor != end)
        return false;
    *limit = number.real;
    ++*cursor;
    return true;
}

static bool read_range(rtu_unknown *unknown, const char *text, rtu_error *error)
{
    const rtu_param_info *param = rtu_param_at(unknown->index);
    const char *cursor = text;
    if (!scan_limit(&cursor, ':', &unknown->least) || !scan_limit(&cursor, '\0', &unknown->most) ||
        unknown->least <= 0 || unknown->least >= unknown->most)
        return rtu_fail(error,
                        "the range of %s is two rising numbers above 0, such as 100:5000, "
                        "not '%.60s'",
                        param->key, text);
    if (unknown->start < unknown->least || unknown->start > unknown->most)
        return rtu_fail(error,
                        "%s starts at %.15g, outside %.60s; give it another start with --set",
                        param->key, unknown->start, text);
    unknown->least = fmax(unknown->least, param->min);
    unknown->most = fmin(unknown->most, param->max);
    return true;
}

/* by_index has an entry for each parameter, whose start is 0 until it is chosen. */
static bool read_request(rtu_unknown *by_index, const rtu_config *config, const char *request,
                         rtu_error *error)
{
    char key[128];
    size_t length = strcspn(request, "=");
    size_t index = 0;
    snprintf(key, sizeof key, "%.*s", (int)length, request);
    if (!find_param(key, &index, error))
        return false;

    rtu_unknown *unknown = &by_index[index];
    *unknown = unknown_at(config, index);
    if (rtu_param_at(index)->type == RTU_PARAM_CHOICE)
        return rtu_fail(error, "%s is a choice, and only numbers can be fitted", key);
    if (unknown->start <= 0)
        return rtu_fail(error, "%s is 0, and a fit scales values; give it a start with --set", key);
    return !request[length] || read_range(unknown, request + length + 1, error);
}

bool rtu_unknowns_choose(rtu_unknowns *unknowns, const rtu_config *config,
                         const char *const *requests, size_t request_count, rtu_error *error)
{
    rtu_unknown *items = calloc(rtu_param_count(), sizeof *items);
    *unknowns = (rtu_unknowns){.items = items};
    if (!items)
        return rtu_fail_no_memory(error);
    for (size_t i = 0; i < request_count; i++) {
        if (!read_request(items, config, requests[i], error))
            return false;
    }

    for (size_t index = 0; index < rtu_param_count(); index++) {
        if (request_count == 0 && is_fitted_by_default(config, index))
            items[index] = unknown_at(config, index);
        if (items[index].start > 0)
            items[unknowns->count++] = items[index];
    }
    return unknowns->count > 0 ||
           rtu_fail(error, "this GPU has no estimated delay or rate; name parameters with --param");
}

double rtu_unknown_round(const rtu_unknown *unknown, double value)
{
    if (rtu_param_at(unknown->index)->type == RTU_PARAM_INTEGER)
        return fmin(fmax(floor(value + 0.5), ceil(unknown->least)), floor(unknown->most));

    char digits[32];
    snprintf(digits, sizeof digits, "%.3e", value);
    return fmin(fmax(strtod(digits, NULL), unknown->least), unknown->most);
}

bool rtu_unknowns_apply(const rtu_unknowns *unknowns, rtu_config *config)
{
    for (size_t i = 0; i < unknowns->count; i++) {
        const rtu_unknown *unknown = &unknowns->items[i];
        if (!rtu_config_set(config, rtu_param_at(unknown->index)->key,
                            rtu_label_param_value(unknown->value).text, NULL))
            return false;
    }
    return rtu_config_check(config, NULL);
}
