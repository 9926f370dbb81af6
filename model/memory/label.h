/* A shared name with the line that gave it, so that a later diagnostic can point back at it. */
#ifndef RTU_MEMORY_LABEL_H
#define RTU_MEMORY_LABEL_H

#include <stdarg.h>
#include <stdint.h>

#include "memory/shared.h"
#include "rtusim/support.h"

typedef struct {
    rtu_shared shared;
    uint64_t line;
    char text[];
} rtu_label;

/* The text is never cut short. NULL when the host is out of memory. */
rtu_label *rtu_label_create(uint64_t line, const char *format, ...) RTU_PRINTF(2);
rtu_label *rtu_label_create_from(uint64_t line, const char *format, va_list arguments);

#endif
