/*
 * What the program's memory holds, and how much of it is known.
 *
 * Memory holds references to the file, not bytes, and copies move the references. Only what a
 * command reads is ever loaded and written to the device, so uploads of textures cost nothing.
 * Every range is cut to its buffer, and a spot without a buffer has no bytes.
 */
#ifndef RTU_IMPORT_GFXR_CONTENTS_H
#define RTU_IMPORT_GFXR_CONTENTS_H

#include "import/gfxr/objects.h"

typedef enum {
    GFXR_FROM_FILE,
    GFXR_FROM_PATTERN, /* Four bytes, repeated. */
    GFXR_FROM_DEVICE   /* The device wrote them, so they are only there. */
} gfxr_origin;

typedef struct {
    gfxr_origin origin;
    uint32_t pattern;
    gfxr_payload payload;
    uint64_t payload_offset;
} gfxr_bytes;

void rtu_gfxr_write_memory(gfxr_capture *capture, gfxr_memory *memory, gfxr_range range,
                           gfxr_bytes bytes);
void rtu_gfxr_write(gfxr_capture *capture, gfxr_spot spot, uint64_t size_bytes, gfxr_bytes bytes);
void rtu_gfxr_copy_contents(gfxr_capture *capture, gfxr_spot dest, gfxr_spot source,
                            uint64_t size_bytes);

/*
 * Both give the number of unknown bytes, for which they take the last known ones, or zeros.
 * The first writes to the device what it does not have yet. The second is for bytes that the caller
 * reads, or changes and writes to the device itself.
 */
uint64_t rtu_gfxr_deliver(gfxr_capture *capture, gfxr_spot spot, uint64_t size_bytes);
uint64_t rtu_gfxr_fetch(gfxr_capture *capture, gfxr_spot spot, void *data, uint64_t size_bytes);

#endif
