/* Which structures the replay has written, so that those that the capture lacks can be told. */
#ifndef RTU_IMPORT_GFXR_STRUCTURES_H
#define RTU_IMPORT_GFXR_STRUCTURES_H

#include "import/gfxr/objects.h"

typedef struct {
    gfxr_range range;
    uint64_t writer; /* The Vulkan structure through which it was written, or 0. */
    bool is_tlas;
} gfxr_written;

/* NULL if nothing has been written there, nor reported as missing. */
const gfxr_written *rtu_gfxr_written_at(gfxr_spot spot);

/* Gives the address in the device. */
rtu_address rtu_gfxr_write_structure(gfxr_capture *capture, gfxr_place place, bool is_tlas);

/* Gives the address in the device, after a warning if the capture should have held its build. */
rtu_address rtu_gfxr_read_structure(gfxr_capture *capture, gfxr_spot spot);

/* The structure that an instance's reference names. */
gfxr_spot rtu_gfxr_locate_reference(const gfxr_capture *capture, uint64_t reference);

/* The live TLAS that was written last; all zero if there is none. */
gfxr_place rtu_gfxr_latest_tlas(const gfxr_capture *capture);

void rtu_gfxr_structure_retire(gfxr_capture *capture, const gfxr_object *structure);

#endif
