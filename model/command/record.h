/* Facts about command records, and deep copies of them. */
#ifndef RTU_COMMAND_RECORD_H
#define RTU_COMMAND_RECORD_H

#include "rtusim/command.h"

/* As a trace writes it, such as "barrier uav". */
const char *rtu_command_words(rtu_command_type type);

/*
 * A GPU command and all that it points at, in one block for free(). NULL when the host is out of
 * memory.
 */
rtu_command *rtu_command_copy(const rtu_command *command);

#endif
