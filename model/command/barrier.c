/*
 * Barriers. Each drains its queue in time, but orders for the rules only what it names.
 *
 * A faulty one counts as a barrier for all that it may have meant, so that it is reported once.
 */
#include "command/batch.h"
#include "rules/claims.h"
#include "rules/enhanced.h"
#include "rules/hazards.h"
#include "rules/states.h"

static rtu_buffer *buffer_at(rtu_checker *checker, rtu_address address)
{
    return rtu_check_mapped(checker, RTU_RULE_RANGE_MAPPED, RTU_PART("its target"), address);
}

static rtu_buffer *order_buffer_or_all(rtu_checker *checker, rtu_address address)
{
    rtu_buffer *buffer = address ? buffer_at(checker, address) : NULL;
    rtu_hazards_barrier(checker, buffer, NULL);
    return buffer;
}

static rtu_buffer *apply_transition(rtu_checker *checker, const rtu_transition_command *transition)
{
    rtu_buffer *buffer = buffer_at(checker, transition->buffer);
    if (buffer)
        rtu_states_transition(checker, buffer, transition);
    rtu_hazards_barrier(checker, buffer, NULL);
    return buffer;
}

static rtu_buffer *apply_enhanced(rtu_checker *checker, const rtu_enhanced_command *barrier)
{
    rtu_buffer *buffer = barrier->buffer ? buffer_at(checker, barrier->buffer) : NULL;
    bool is_valid = (buffer || !barrier->buffer) && rtu_enhanced_apply(checker, buffer, barrier);
    rtu_hazards_barrier(checker, buffer, is_valid ? barrier : NULL);
    return buffer;
}

void rtu_execute_barrier(rtu_device *device, const rtu_listed *listed)
{
    rtu_checker *checker = &device->checker;
    const rtu_command *command = listed->command;
    const rtu_buffer *buffer;
    if (command->type == RTU_CMD_BARRIER_TRANSITION) {
        buffer = apply_transition(checker, &command->transition);
    } else if (command->type == RTU_CMD_BARRIER_ENHANCED) {
        buffer = apply_enhanced(checker, &command->enhanced);
    } else if (command->type == RTU_CMD_BARRIER_ALIASING) {
        order_buffer_or_all(checker, command->aliasing.before);
        buffer = order_buffer_or_all(checker, command->aliasing.after);
    } else {
        buffer = order_buffer_or_all(checker, command->uav.address);
    }
    rtu_batch_add_barrier(device, listed, buffer);
}
