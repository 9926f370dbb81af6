#include "memory/shared_text.h"

#include <stdio.h>
#include <stdlib.h>

rtu_shared_text *rtu_shared_text_create_from(uint64_t line, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    rtu_shared_text *made = length < 0 ? NULL : malloc(sizeof *made + (size_t)length + 1);
    if (!made)
        return NULL;
    made->shared = (rtu_shared){1, free};
    made->line = line;
    vsnprintf(made->text, (size_t)length + 1, format, arguments);
    return made;
}

rtu_shared_text *rtu_shared_text_create(uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rtu_shared_text *made = rtu_shared_text_create_from(line, format, arguments);
    va_end(arguments);
    return made;
}
