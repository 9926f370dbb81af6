/*
 * Turns D3D12's barrier structures into command records. It is inline because the recorder, which
 * engines compile without the library, does the same as the library's lists.
 */
#ifndef RTUSIM_BARRIER_RECORDS_H
#define RTUSIM_BARRIER_RECORDS_H

#include <stdio.h>
#include <string.h>

#include "rtusim/barrier.h"
#include "rtusim/command.h"

/* add gets each record, which lasts only for that call. */
typedef struct {
    const rtu_resolver *resolver;
    void (*add)(void *context, const rtu_command *record);
    void *context;
} rtu_barrier_sink;

static inline rtu_command rtu_empty_record(rtu_command_type type)
{
    rtu_command record;
    memset(&record, 0, sizeof record);
    record.type = type;
    return record;
}

static inline rtu_command rtu_enhanced_record(rtu_address buffer, const rtu_global_barrier *scope)
{
    rtu_command record = rtu_empty_record(RTU_CMD_BARRIER_ENHANCED);
    record.enhanced.buffer = buffer;
    record.enhanced.sync_before = scope->sync_before;
    record.enhanced.sync_after = scope->sync_after;
    record.enhanced.access_before = scope->access_before;
    record.enhanced.access_after = scope->access_after;
    return record;
}

/* False for a resource outside the model. A null resource stands for any, and is address 0. */
static inline bool rtu_sink_resolve(const rtu_barrier_sink *sink, void *resource,
                                    rtu_address *address)
{
    *address = resource ? sink->resolver->address_of(sink->resolver->context, resource) : 0;
    return !resource || *address != 0;
}

/* No record can carry such a barrier to the rules, so it becomes an expectation that fails. */
static inline void rtu_sink_unknown(const rtu_barrier_sink *sink, const char *what, uint32_t type)
{
    char text[96];
    snprintf(text, sizeof text, "%s type %lu <= 2 (D3D12's last)", what, (unsigned long)type);
    rtu_command record = rtu_empty_record(RTU_CMD_EXPECT);
    record.expect.text = text;
    sink->add(sink->context, &record);
}

static inline bool rtu_sink_resolve_aliasing(const rtu_barrier_sink *sink,
                                             const rtu_aliasing_barrier *barrier,
                                             rtu_aliasing_command *aliasing)
{
    bool knows_before = rtu_sink_resolve(sink, barrier->before, &aliasing->before);
    bool knows_after = rtu_sink_resolve(sink, barrier->after, &aliasing->after);
    return aliasing->before != 0 || aliasing->after != 0 || (knows_before && knows_after);
}

static inline void rtu_sink_resource_barriers(const rtu_barrier_sink *sink, uint32_t count,
                                              const rtu_resource_barrier *barriers)
{
    for (uint32_t i = 0; i < count; i++) {
        const rtu_resource_barrier *barrier = &barriers[i];
        rtu_command record;
        bool is_modelled = false;
        switch (barrier->type) {
        case RTU_BARRIER_TRANSITION:
            record = rtu_empty_record(RTU_CMD_BARRIER_TRANSITION);
            record.transition.before = barrier->transition.before;
            record.transition.after = barrier->transition.after;
            record.transition.split = barrier->split;
            is_modelled =
                rtu_sink_resolve(sink, barrier->transition.resource, &record.transition.buffer);
            break;
        case RTU_BARRIER_ALIASING:
            record = rtu_empty_record(RTU_CMD_BARRIER_ALIASING);
            is_modelled = rtu_sink_resolve_aliasing(sink, &barrier->aliasing, &record.aliasing);
            break;
        case RTU_BARRIER_UAV:
            record = rtu_empty_record(RTU_CMD_BARRIER_UAV);
            is_modelled = rtu_sink_resolve(sink, barrier->uav.resource, &record.uav.address);
            break;
        default:
            rtu_sink_unknown(sink, "resource barrier", barrier->type);
        }
        if (is_modelled)
            sink->add(sink->context, &record);
    }
}

static inline void rtu_sink_enhanced(const rtu_barrier_sink *sink, void *resource,
                                     const rtu_global_barrier *scope)
{
    rtu_command record = rtu_enhanced_record(0, scope);
    if (rtu_sink_resolve(sink, resource, &record.enhanced.buffer))
        sink->add(sink->context, &record);
}

static inline void rtu_sink_barrier_groups(const rtu_barrier_sink *sink, uint32_t count,
                                           const rtu_barrier_group *groups)
{
    for (uint32_t group_index = 0; group_index < count; group_index++) {
        const rtu_barrier_group *group = &groups[group_index];
        if (group->type == RTU_BARRIER_GROUP_GLOBAL) {
            for (uint32_t i = 0; i < group->count; i++)
                rtu_sink_enhanced(sink, NULL, &group->globals[i]);
        } else if (group->type == RTU_BARRIER_GROUP_BUFFER) {
            for (uint32_t i = 0; i < group->count; i++)
                rtu_sink_enhanced(sink, group->buffers[i].resource, &group->buffers[i].scope);
        } else if (group->type != RTU_BARRIER_GROUP_TEXTURE) {
            rtu_sink_unknown(sink, "barrier group", group->type);
        }
    }
}

#endif
