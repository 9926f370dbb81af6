/* The input formats that have a row in source.c. */
#ifndef RTU_TRACE_FORMATS_H
#define RTU_TRACE_FORMATS_H

#include "trace/channel.h"

extern const rtu_source_format rtu_text_format;
extern const rtu_source_format rtu_rtb_format;
extern const rtu_source_format rtu_scene_format;

#endif
