/* The rules that commands are checked against, and the diagnostics for breaking them. */
#ifndef RTUSIM_RULE_H
#define RTUSIM_RULE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    RTU_SEVERITY_WARNING,
    RTU_SEVERITY_ERROR
} rtu_severity;

typedef struct {
    const char *id;
    rtu_severity severity; /* The usual one; a diagnostic carries its own. */
    const char *meaning;
    const char *fix;
} rtu_rule_info;

typedef struct {
    const rtu_rule_info *rule;
    rtu_severity severity;
    uint64_t line;
    const char *message;
    /* 0, except in the notes at the end of a replay that say how many breaches were not shown. */
    uint64_t folded;
} rtu_diagnostic;

size_t rtu_rule_count(void);
const rtu_rule_info *rtu_rule_at(size_t index);

#ifdef __cplusplus
}
#endif

#endif
