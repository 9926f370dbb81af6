/* The parameters that a fit may change. */
#ifndef RTU_FIT_UNKNOWNS_H
#define RTU_FIT_UNKNOWNS_H

#include "report/text.h"
#include "rtusim/config.h"

typedef enum {
    RTU_FIT_DETERMINED,
    RTU_FIT_AT_LIMIT,  /* The data ask for a value outside its range. */
    RTU_FIT_LOOSE,     /* The scatter of the data hides most of its effect. */
    RTU_FIT_NO_EFFECT, /* On any fitted row, near the value that it has. */
    RTU_FIT_ALIASED,   /* Others can do all that it does. */
    RTU_FIT_IMMOVABLE  /* Values near its own make no valid GPU. */
} rtu_fit_verdict;

typedef struct {
    size_t index; /* For rtu_param_at(). */
    double start;
    rtu_label start_note;
    double least;
    double most;
    double value;

    rtu_fit_verdict verdict;
    double standard_error; /* Of its logarithm, if it is determined or loose. */
    size_t alias_index;    /* Of the parameter that is most like it, if it is aliased. */
} rtu_unknown;

/* In the order of the list of parameters. */
typedef struct {
    rtu_unknown *items;
    size_t count;
} rtu_unknowns;

/*
 * Each request is KEY or KEY=LEAST:MOST. With none, the unknowns are the delays and rates that are
 * estimated or fitted. The caller frees items, even if this fails.
 */
bool rtu_unknowns_choose(rtu_unknowns *unknowns, const rtu_config *config,
                         const char *const *requests, size_t request_count, rtu_error *error);

/* The nearest value that is in range, and is whole or has four digits. */
double rtu_unknown_round(const rtu_unknown *unknown, double value);

/* Puts their values in the configuration. False if that makes no valid GPU. */
bool rtu_unknowns_apply(const rtu_unknowns *unknowns, rtu_config *config);

/* A value as a configuration takes it. */
rtu_label rtu_label_param_value(double value);

/* A value's source, without the name of the file that gave it. */
const char *rtu_source_note(const char *source);

#endif
