#include "rules/diagnostics.h"

#include <inttypes.h>

static const rtu_rule_info rules[RTU_RULE_COUNT] = {
#define RTU_RULE(constant, id, severity, meaning, fix) {id, RTU_SEVERITY_##severity, meaning, fix},
#include "rules/rules.def"
#undef RTU_RULE
};

size_t rtu_rule_count(void)
{
    return RTU_RULE_COUNT;
}

const rtu_rule_info *rtu_rule_at(size_t index)
{
    return index < RTU_RULE_COUNT ? &rules[index] : NULL;
}

bool rtu_diagnostics_count(rtu_diagnostics *diagnostics, rtu_rule rule, rtu_severity severity,
                           uint64_t line)
{
    if (severity == RTU_SEVERITY_ERROR)
        diagnostics->errors++;
    else
        diagnostics->warnings++;

    rtu_rule_tally *tally = &diagnostics->tallies[rule];
    for (size_t i = 0; line != 0 && i < tally->shown_count; i++) {
        if (tally->shown[i].line == line && tally->shown[i].severity == severity) {
            tally->shown[i].repeats++;
            return false;
        }
    }
    if (tally->shown_count == RTU_SHOWN_PER_RULE) {
        tally->unshown[severity]++;
        return false;
    }
    tally->shown[tally->shown_count++] = (rtu_shown_breach){line, severity, 0};
    return true;
}

/* Takes over the message, which is NULL if it could not be allocated. */
static void send(rtu_diagnostics *diagnostics, rtu_rule rule, rtu_severity severity,
                 rtu_shared_text *message, uint64_t folded)
{
    const rtu_callbacks *callbacks = diagnostics->callbacks;
    if (rtu_allocated(diagnostics->memory, message != NULL) && callbacks->on_diagnostic) {
        rtu_diagnostic diagnostic = {&rules[rule], severity, message->line, message->text, folded};
        callbacks->on_diagnostic(callbacks->context, &diagnostic);
    }
    rtu_release(message);
}

void rtu_diagnostics_deliver(rtu_diagnostics *diagnostics, rtu_rule rule, rtu_severity severity,
                             const rtu_subject *subject, const char *fault)
{
    const char *fix = rules[rule].fix;
    rtu_shared_text *message =
        subject->name
            ? rtu_shared_text_create(subject->line, "%s '%s': %s; %s", subject->noun, subject->name,
                                     fault, fix)
            : rtu_shared_text_create(subject->line, "%s: %s; %s", subject->noun, fault, fix);
    send(diagnostics, rule, severity, message, 0);
}

static void summarize_rule(rtu_diagnostics *diagnostics, rtu_rule rule)
{
    rtu_rule_tally *tally = &diagnostics->tallies[rule];
    for (size_t i = 0; i < tally->shown_count; i++) {
        rtu_shown_breach *breach = &tally->shown[i];
        if (breach->repeats == 0)
            continue;
        send(diagnostics, rule, breach->severity,
             rtu_shared_text_create(breach->line,
                                    "this line broke the rule %" PRIu64 " more time%s",
                                    breach->repeats, breach->repeats == 1 ? "" : "s"),
             breach->repeats);
        breach->repeats = 0;
    }
    for (size_t severity = 0; severity < RTU_COUNT_OF(tally->unshown); severity++) {
        uint64_t count = tally->unshown[severity];
        if (count == 0)
            continue;
        send(diagnostics, rule, (rtu_severity)severity,
             rtu_shared_text_create(0,
                                    "%" PRIu64 " more of this rule, after the first %d, not shown",
                                    count, RTU_SHOWN_PER_RULE),
             count);
        tally->unshown[severity] = 0;
    }
}

void rtu_diagnostics_summarize(rtu_diagnostics *diagnostics)
{
    for (size_t rule = 0; rule < RTU_RULE_COUNT; rule++)
        summarize_rule(diagnostics, (rtu_rule)rule);
}
