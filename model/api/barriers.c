/* Records barriers, given by address or in an engine's D3D12 structures. */
#include <inttypes.h>
#include <stdio.h>

#include "api/recorded.h"

static rtu_command uav(rtu_address buffer)
{
    return (rtu_command){.type = RTU_CMD_BARRIER_UAV, .uav = {buffer}};
}

static rtu_command transition(rtu_address buffer, uint32_t before, uint32_t after, uint32_t split)
{
    return (rtu_command){.type = RTU_CMD_BARRIER_TRANSITION,
                         .transition = {buffer, before, after, split}};
}

static rtu_command aliasing(rtu_address before, rtu_address after)
{
    return (rtu_command){.type = RTU_CMD_BARRIER_ALIASING, .aliasing = {before, after}};
}

static rtu_command enhanced(rtu_address buffer, const rtu_global_barrier *scope)
{
    return (rtu_command){.type = RTU_CMD_BARRIER_ENHANCED,
                         .enhanced = {buffer, scope->sync_before, scope->sync_after,
                                      scope->access_before, scope->access_after}};
}

void rtu_list_barrier_uav(rtu_list *list, rtu_address buffer)
{
    rtu_list_record(list, uav(buffer));
}

void rtu_list_barrier_transition(rtu_list *list, rtu_address buffer, uint32_t before,
                                 uint32_t after, uint32_t split)
{
    rtu_list_record(list, transition(buffer, before, after, split));
}

void rtu_list_barrier_aliasing(rtu_list *list, rtu_address before, rtu_address after)
{
    rtu_list_record(list, aliasing(before, after));
}

void rtu_list_barrier_enhanced(rtu_list *list, rtu_address buffer, const rtu_global_barrier *scope)
{
    rtu_list_record(list, enhanced(buffer, scope));
}

/* False for a resource outside the model. A null resource stands for any, and is address 0. */
static bool resolve(const rtu_resolver *resolver, void *resource, rtu_address *address)
{
    *address = resource ? resolver->address_of(resolver->context, resource) : 0;
    return !resource || *address != 0;
}

/* No record can carry such a barrier to the rules, so it becomes an expectation that fails. */
static void append_unknown(rtu_list *list, const char *what, uint32_t type)
{
    char text[96];
    snprintf(text, sizeof text, "%s type %" PRIu32 " <= 2 (D3D12's last)", what, type);
    rtu_expect_command expect = {.holds = false, .text = rtu_list_keep_text(list, text)};
    rtu_list_append(list, (rtu_command){.type = RTU_CMD_EXPECT, .expect = expect});
}

static void append_aliasing(rtu_list *list, const rtu_aliasing_barrier *barrier,
                            const rtu_resolver *resolver)
{
    rtu_address before;
    rtu_address after;
    bool knows_before = resolve(resolver, barrier->before, &before);
    bool knows_after = resolve(resolver, barrier->after, &after);
    if (before != 0 || after != 0 || (knows_before && knows_after))
        rtu_list_append(list, aliasing(before, after));
}

void rtu_list_resource_barriers(rtu_list *list, uint32_t count,
                                const rtu_resource_barrier *barriers, const rtu_resolver *resolver)
{
    for (uint32_t i = 0; i < count; i++) {
        const rtu_resource_barrier *barrier = &barriers[i];
        rtu_address buffer;
        switch (barrier->type) {
        case RTU_BARRIER_TRANSITION:
            if (resolve(resolver, barrier->transition.resource, &buffer))
                rtu_list_append(list, transition(buffer, barrier->transition.before,
                                                 barrier->transition.after, barrier->split));
            break;
        case RTU_BARRIER_ALIASING:
            append_aliasing(list, &barrier->aliasing, resolver);
            break;
        case RTU_BARRIER_UAV:
            if (resolve(resolver, barrier->uav.resource, &buffer))
                rtu_list_append(list, uav(buffer));
            break;
        default:
            append_unknown(list, "resource barrier", barrier->type);
        }
    }
    rtu_list_label(list, NULL, 0);
}

static void append_group(rtu_list *list, const rtu_barrier_group *group,
                         const rtu_resolver *resolver)
{
    if (group->type == RTU_BARRIER_GROUP_GLOBAL) {
        for (uint32_t i = 0; i < group->count; i++)
            rtu_list_append(list, enhanced(0, &group->globals[i]));
    } else if (group->type == RTU_BARRIER_GROUP_BUFFER) {
        for (uint32_t i = 0; i < group->count; i++) {
            rtu_address buffer;
            if (resolve(resolver, group->buffers[i].resource, &buffer))
                rtu_list_append(list, enhanced(buffer, &group->buffers[i].scope));
        }
    } else if (group->type != RTU_BARRIER_GROUP_TEXTURE) {
        append_unknown(list, "barrier group", group->type);
    }
}

void rtu_list_barrier_groups(rtu_list *list, uint32_t count, const rtu_barrier_group *groups,
                             const rtu_resolver *resolver)
{
    for (uint32_t i = 0; i < count; i++)
        append_group(list, &groups[i], resolver);
    rtu_list_label(list, NULL, 0);
}
