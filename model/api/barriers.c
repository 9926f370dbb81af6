/* Records barriers, given by address or in an engine's D3D12 structures. */
#include "api/recorded.h"
#include "rtusim/barrier_records.h"

void rtu_list_barrier_uav(rtu_list *list, rtu_address buffer)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_BARRIER_UAV, .uav = {buffer}});
}

void rtu_list_barrier_transition(rtu_list *list, rtu_address buffer, uint32_t before,
                                 uint32_t after, uint32_t split)
{
    rtu_list_record(list, (rtu_command){.type = RTU_CMD_BARRIER_TRANSITION,
                                        .transition = {buffer, before, after, split}});
}

void rtu_list_barrier_aliasing(rtu_list *list, rtu_address before, rtu_address after)
{
    rtu_list_record(list,
                    (rtu_command){.type = RTU_CMD_BARRIER_ALIASING, .aliasing = {before, after}});
}

void rtu_list_barrier_enhanced(rtu_list *list, rtu_address buffer, const rtu_global_barrier *scope)
{
    rtu_list_record(list, rtu_enhanced_record(buffer, scope));
}

static void append_barrier(void *list, const rtu_command *record)
{
    rtu_list_append(list, *record);
}

void rtu_list_resource_barriers(rtu_list *list, uint32_t count,
                                const rtu_resource_barrier *barriers, const rtu_resolver *resolver)
{
    rtu_sink_resource_barriers(&(rtu_barrier_sink){resolver, append_barrier, list}, count,
                               barriers);
    rtu_list_label(list, NULL, 0);
}

void rtu_list_barrier_groups(rtu_list *list, uint32_t count, const rtu_barrier_group *groups,
                             const rtu_resolver *resolver)
{
    rtu_sink_barrier_groups(&(rtu_barrier_sink){resolver, append_barrier, list}, count, groups);
    rtu_list_label(list, NULL, 0);
}
