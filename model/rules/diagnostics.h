/* Diagnostics: counts every breach of a rule, and delivers those that are not repeats. */
#ifndef RTU_RULES_DIAGNOSTICS_H
#define RTU_RULES_DIAGNOSTICS_H

#include "memory/backing.h"
#include "memory/shared_text.h"
#include "rtusim/device.h"

typedef enum {
#define RTU_RULE(constant, ...) RTU_RULE_##constant,
#include "rules/rules.def"
#undef RTU_RULE
    RTU_RULE_COUNT
} rtu_rule;

enum {
    RTU_SHOWN_PER_RULE = 50
};

/* The command that a diagnostic is about. */
typedef struct {
    const char *noun;
    const char *name; /* May be NULL. */
    uint64_t line;
} rtu_subject;

typedef struct {
    uint64_t line;
    rtu_severity severity;
    uint64_t repeats;
} rtu_shown_breach;

typedef struct {
    size_t shown_count;
    rtu_shown_breach shown[RTU_SHOWN_PER_RULE];
    uint64_t unshown[2]; /* By severity: those that came when shown was full. */
} rtu_rule_tally;

/* All zero but for memory and callbacks is empty. */
typedef struct {
    rtu_memory *memory;
    const rtu_callbacks *callbacks;
    uint64_t errors;
    uint64_t warnings;
    rtu_rule_tally tallies[RTU_RULE_COUNT];
} rtu_diagnostics;

/* Counts a breach. True if it is to be delivered: line 0, which is no line, is never a repeat. */
bool rtu_diagnostics_count(rtu_diagnostics *diagnostics, rtu_rule rule, rtu_severity severity,
                           uint64_t line);

/* The message is the subject, the fault and the rule's fix. */
void rtu_diagnostics_deliver(rtu_diagnostics *diagnostics, rtu_rule rule, rtu_severity severity,
                             const rtu_subject *subject, const char *fault);

/* Says how many breaches were folded since the last call. */
void rtu_diagnostics_summarize(rtu_diagnostics *diagnostics);

#endif
