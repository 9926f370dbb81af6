/* The rules of enhanced barriers. */
#ifndef RTU_RULES_ENHANCED_H
#define RTU_RULES_ENHANCED_H

#include "rules/checker.h"

/* Checks the barrier and applies it to the buffer's state; NULL is all. False if it is faulty. */
bool rtu_enhanced_apply(rtu_checker *checker, rtu_buffer *buffer,
                        const rtu_enhanced_command *barrier);

#endif
