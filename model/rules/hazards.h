/*
 * Hazard tracking, by byte range.
 *
 * Each backing logs the latest access to every byte by each queue and kind of use. Two accesses
 * conflict if either writes; they are in order if a barrier, the end of a submission or a fence
 * lies between them. A barrier only notes its step, so nothing is ever searched or swept.
 */
#ifndef RTU_RULES_HAZARDS_H
#define RTU_RULES_HAZARDS_H

#include "rules/checker.h"

/* Whether a job that has not run writes the region or, if writes is set, reads it. */
bool rtu_hazards_is_busy(const rtu_checker *checker, rtu_region region, bool writes);

/* Reports the hazards of the command's touches, and then logs them under this name. */
void rtu_hazards_commit(rtu_checker *checker, rtu_shared_text *operation);

/* A barrier on the command's queue, for one buffer or, with NULL, all. scopes NULL covers all work.
 */
void rtu_hazards_barrier(rtu_checker *checker, rtu_buffer *buffer,
                         const rtu_enhanced_command *scopes);

void rtu_hazards_submit(rtu_checker *checker, uint32_t queue);

/* What will have ended once the queue has ended all that it has been given. */
rtu_clock rtu_hazards_clock(const rtu_checker *checker, uint32_t queue);

/* The queue's later work comes after all that has ended by this clock. */
void rtu_hazards_wait(rtu_checker *checker, uint32_t queue, const rtu_clock *ended);

#endif
