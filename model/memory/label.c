#include "memory/label.h"

#include <stdio.h>
#include <stdlib.h>

rtu_label *rtu_label_create_from(uint64_t line, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    rtu_label *label = length < 0 ? NULL : malloc(sizeof *label + (size_t)length + 1);
    if (!label)
        return NULL;
    label->shared = (rtu_shared){1, free};
    label->line = line;
    vsnprintf(label->text, (size_t)length + 1, format, arguments);
    return label;
}

rtu_label *rtu_label_create(uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rtu_label *label = rtu_label_create_from(line, format, arguments);
    va_end(arguments);
    return label;
}
