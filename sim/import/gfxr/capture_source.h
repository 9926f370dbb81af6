/* GFXReconstruct captures as an input format. docs/captures.md describes what is read. */
#ifndef RTU_IMPORT_GFXR_CAPTURE_SOURCE_H
#define RTU_IMPORT_GFXR_CAPTURE_SOURCE_H

#include "trace/channel.h"

extern const rtu_source_format rtu_capture_format;

#endif
