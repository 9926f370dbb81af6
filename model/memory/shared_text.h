/* A name or message with the line that gave it, so that a later diagnostic can point back at it. */
#ifndef RTU_MEMORY_SHARED_TEXT_H
#define RTU_MEMORY_SHARED_TEXT_H

#include <stdarg.h>
#include <stdint.h>

#include "memory/shared.h"
#include "rtusim/support.h"

typedef struct {
    rtu_shared shared;
    uint64_t line;
    char text[];
} rtu_shared_text;

/* The text is never cut short. NULL when the host is out of memory. */
rtu_shared_text *rtu_shared_text_create(uint64_t line, const char *format, ...) RTU_PRINTF(2);
rtu_shared_text *rtu_shared_text_create_from(uint64_t line, const char *format, va_list arguments);

#endif
