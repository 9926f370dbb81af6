/*
 * The rules of heaps and legacy resource states.
 *
 * Xbox changes a state only by a transition. Windows also promotes from COMMON on first use, and
 * lets states decay to COMMON when a submission ends. Vulkan has no states.
 */
#ifndef RTU_RULES_STATES_H
#define RTU_RULES_STATES_H

#include "rules/checker.h"

const char *rtu_state_text(rtu_checker *checker, uint32_t state);

/* False for buffers for structures, and for upload and readback buffers. */
bool rtu_can_change_state(const rtu_buffer *buffer);

/* Gives a new buffer its heap, flags and first state. */
void rtu_states_create(rtu_checker *checker, rtu_buffer *buffer, const rtu_buffer_command *command);

/* The buffer's state, after any decay. */
rtu_resource_state *rtu_states_current(const rtu_checker *checker, rtu_buffer *buffer);

/* Notes a use of the buffer. False if its state forbids that use. */
bool rtu_states_use(rtu_checker *checker, rtu_buffer *buffer, rtu_use use, rtu_part part);

void rtu_states_transition(rtu_checker *checker, rtu_buffer *buffer,
                           const rtu_transition_command *transition);

/* Checks that a barrier ends a split barrier exactly if one is open on the buffer. */
bool rtu_check_split(rtu_checker *checker, const rtu_buffer *buffer, bool is_end);

#endif
