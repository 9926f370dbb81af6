/* Facts about command records, and deep copies of them. */
#ifndef RTU_COMMAND_RECORD_H
#define RTU_COMMAND_RECORD_H

#include <stddef.h>

#include "rtusim/command.h"

/* As a trace writes it, such as "barrier uav". */
const char *rtu_command_words(rtu_command_type type);

/*
 * Deep copies, of the commands that a list or a queue can hold. NULL stays NULL, so that the rules
 * see what the caller passed.
 */

/* The size of all that the command points at. */
size_t rtu_command_attached_bytes(const rtu_command *command);

/* A copy that points only into block, which has those bytes and is aligned to 8. */
rtu_command rtu_command_copy_into(const rtu_command *command, void *block);

/* A copy in one block for free(). NULL when the host is out of memory. */
rtu_command *rtu_command_copy(const rtu_command *command);

#endif
