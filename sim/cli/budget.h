/* Budgets: limits that every frame, or one marker in every frame, must keep to. */
#ifndef RTU_CLI_BUDGET_H
#define RTU_CLI_BUDGET_H

#include "report/fields.h"

typedef struct {
    const char *text; /* [MARKER:]METRIC=VALUE, which must outlive the budget. */
    size_t marker_length;
    const rtu_field *metric; /* Of rtu_usage. */
    double limit;

    uint64_t checked_frames;
    uint64_t exceeding_frames;
    uint64_t worst_frame;
    double worst_value;
} rtu_budget;

extern const rtu_rule_info rtu_budget_rule;

bool rtu_budget_parse(rtu_budget *budget, const char *text, rtu_error *error);
void rtu_budget_add_frame(rtu_budget *budget, const rtu_frame *frame);

/* After the last frame. A budget that met no frame fails too: its marker may be misspelt. */
bool rtu_budget_holds(const rtu_budget *budget, rtu_error *breach);

#endif
