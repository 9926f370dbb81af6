#include "rules/checker.h"

#include <stdlib.h>
#include <string.h>

const rtu_use_info rtu_uses[RTU_USE_COUNT] = {
#define RTU_USE(id, role, writes, state, rule, sync, access)                                       \
    {RTU_ROLE_##role, writes, RTU_STATE_##state, RTU_RULE_##rule, sync, access},
#include "rules/uses.def"
#undef RTU_USE
};

static void forget_texts(rtu_checker *checker)
{
    while (checker->text_count > 0)
        rtu_release(checker->texts[--checker->text_count]);
}

void rtu_checker_clear(rtu_checker *checker)
{
    forget_texts(checker);
    free(checker->texts);
    free(checker->touches);
    for (size_t i = 0; i < RTU_MAX_QUEUES; i++) {
        rtu_release(checker->queues[i].name);
        free(checker->queues[i].barriers.scopes);
    }
    rtu_space_clear(&checker->space);
    rtu_memory_clear(&checker->memory);
}

void rtu_checker_begin(rtu_checker *checker, rtu_subject subject, uint64_t sequence)
{
    forget_texts(checker);
    memset(checker->is_reported, 0, sizeof checker->is_reported);
    checker->touch_count = 0;
    checker->subject = subject;
    checker->sequence = sequence;
    checker->now.line = subject.line;
}

bool rtu_is_this_submission(const rtu_checker *checker, rtu_moment moment)
{
    return moment.queue == checker->now.queue &&
           moment.step > checker->queues[moment.queue].submitted_step;
}

bool rtu_breach_count(rtu_checker *checker, rtu_rule rule, rtu_severity severity)
{
    if (checker->is_reported[rule])
        return false;
    checker->is_reported[rule] = true;
    return rtu_diagnostics_count(&checker->diagnostics, rule, severity, checker->subject.line);
}

void rtu_breach_show(rtu_checker *checker, rtu_rule rule, rtu_severity severity, const char *fault)
{
    /* What earlier commands' jobs find comes first, whenever those jobs would otherwise run. */
    rtu_settle(checker);
    rtu_diagnostics_deliver(&checker->diagnostics, rule, severity, &checker->subject, fault);
}

const char *rtu_text(rtu_checker *checker, const char *format, ...)
{
    rtu_shared_text *text = NULL;
    if (rtu_reserve(&checker->texts, &checker->text_capacity, checker->text_count + 1,
                    sizeof(rtu_shared_text *))) {
        va_list arguments;
        va_start(arguments, format);
        text = rtu_shared_text_create_from(0, format, arguments);
        va_end(arguments);
    }
    if (!rtu_allocated(&checker->memory, text != NULL))
        return "";
    checker->texts[checker->text_count++] = text;
    return text->text;
}

const char *rtu_part_text(rtu_checker *checker, rtu_part part)
{
    return part.is_numbered ? rtu_text(checker, "%s %" PRIu32, part.text, part.number) : part.text;
}

const char *rtu_address_text(rtu_checker *checker, rtu_address address)
{
    const rtu_buffer *buffer = rtu_space_find(&checker->space, address, checker->sequence);
    if (!buffer)
        return address == 0 ? "null" : rtu_text(checker, "0x%" PRIx64, address);
    if (address == buffer->address)
        return rtu_text(checker, "'%s'", buffer->name->text);
    return rtu_text(checker, "'%s'+%" PRIu64, buffer->name->text, address - buffer->address);
}

const char *rtu_where_text(rtu_checker *checker, rtu_part part, rtu_address address)
{
    return rtu_text(checker, "%s at %s", rtu_part_text(checker, part),
                    rtu_address_text(checker, address));
}

const char *rtu_line_text(rtu_checker *checker, uint64_t line)
{
    return line == 0 ? "" : rtu_text(checker, " (line %" PRIu64 ")", line);
}

const char *rtu_cited_text(rtu_checker *checker, const rtu_shared_text *name)
{
    return rtu_text(checker, "'%s'%s", name->text, rtu_line_text(checker, name->line));
}

const char *rtu_others_text(rtu_checker *checker, uint64_t count)
{
    return count > 1 ? rtu_text(checker, " (the first of %" PRIu64 ")", count) : "";
}

const char *rtu_flags_text(rtu_checker *checker, const rtu_flag_name *names, uint32_t flags)
{
    const char *text = "";
    for (; names->bits != 0; names++) {
        if ((flags & names->bits) != names->bits)
            continue;
        text = rtu_text(checker, "%s%s%s", text, *text ? "|" : "", names->name);
        flags &= ~names->bits;
    }
    if (flags != 0)
        return rtu_text(checker, "%s%s0x%" PRIx32, text, *text ? "|" : "", flags);
    return *text ? text : names->name;
}

bool rtu_check_enum(rtu_checker *checker, rtu_part part, uint32_t value, uint32_t last)
{
    return value <= last || RTU_REPORT(checker, RTU_RULE_ENUM_VALID,
                                       "%s is %" PRIu32 ", but the last valid value is %" PRIu32,
                                       rtu_part_text(checker, part), value, last);
}

bool rtu_check_bits(rtu_checker *checker, rtu_part part, uint32_t flags, uint32_t known)
{
    return (flags & ~known) == 0 ||
           RTU_REPORT(checker, RTU_RULE_ENUM_VALID, "the bits 0x%" PRIx32 " in %s are unknown",
                      flags & ~known, rtu_part_text(checker, part));
}
