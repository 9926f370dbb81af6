#include "import/gfxr/structures.h"

const gfxr_written *rtu_gfxr_written_at(gfxr_spot spot)
{
    return spot.buffer ? rtu_gfxr_ranges_at(&spot.buffer->buffer.structures, spot.offset) : NULL;
}

static void note_written(gfxr_capture *capture, gfxr_spot spot, uint64_t writer, bool is_tlas)
{
    gfxr_written written = {rtu_gfxr_range(spot.offset, 1), writer, is_tlas};
    if (spot.buffer)
        rtu_gfxr_allocated(capture, rtu_gfxr_ranges_assign(&spot.buffer->buffer.structures,
                                                           &written, sizeof written));
}

static void note_tlas(gfxr_capture *capture, gfxr_place place)
{
    gfxr_place *recent = capture->recent_tlases;
    size_t slot = 0;
    while (slot + 1 < GFXR_RECENT_TLASES && memcmp(&recent[slot], &place, sizeof place) != 0)
        slot++;
    memmove(recent + 1, recent, slot * sizeof place);
    recent[0] = place;
}

rtu_address rtu_gfxr_write_structure(gfxr_capture *capture, gfxr_place place, bool is_tlas)
{
    gfxr_spot spot = rtu_gfxr_locate(capture, place);
    note_written(capture, spot, place.object, is_tlas);
    if (is_tlas)
        note_tlas(capture, place);
    return rtu_gfxr_device_address(capture, spot);
}

rtu_address rtu_gfxr_read_structure(gfxr_capture *capture, gfxr_spot spot)
{
    rtu_address address = rtu_gfxr_device_address(capture, spot);
    if (!spot.buffer || rtu_gfxr_written_at(spot))
        return address;

    /* Otherwise the fault is the program's, and the device reports it. */
    bool is_from_snapshot = spot.buffer->buffer.is_from_snapshot;
    if (is_from_snapshot || capture->may_lack_structures) {
        note_written(capture, spot, 0, false);
        rtu_gfxr_send_gap(capture, RTU_GAP_STRUCTURE, address,
                          "%s the structure at '%s'+%" PRIu64
                          ", so work on it is skipped and instances of it are inactive",
                          is_from_snapshot ? "the snapshot of this trimmed capture lacks"
                                           : "a call that was left out may have written",
                          rtu_gfxr_name_of(spot.buffer, "buffer").text, spot.offset);
    }
    return address;
}

gfxr_spot rtu_gfxr_locate_reference(const gfxr_capture *capture, uint64_t reference)
{
    uint64_t structure = rtu_gfxr_linked(&capture->structure_addresses, reference);
    gfxr_spot spot = rtu_gfxr_locate(capture, (gfxr_place){structure, reference});
    return spot.buffer ? spot : (gfxr_spot){NULL, reference};
}

gfxr_place rtu_gfxr_latest_tlas(const gfxr_capture *capture)
{
    for (size_t i = 0; i < GFXR_RECENT_TLASES; i++) {
        gfxr_place place = capture->recent_tlases[i];
        const gfxr_written *written = rtu_gfxr_written_at(rtu_gfxr_locate(capture, place));
        if (written && written->is_tlas)
            return place;
    }
    return (gfxr_place){0};
}

void rtu_gfxr_structure_retire(gfxr_capture *capture, const gfxr_object *structure)
{
    uint64_t reference = structure->structure.address;
    if (rtu_gfxr_linked(&capture->structure_addresses, reference) == structure->id)
        rtu_gfxr_link(capture, &capture->structure_addresses, rtu_gfxr_range(reference, 1), 0);

    gfxr_spot spot = rtu_gfxr_locate(capture, (gfxr_place){structure->id, 0});
    const gfxr_written *written = rtu_gfxr_written_at(spot);
    if (!written || written->writer != structure->id)
        return;
    note_written(capture, spot, 0, false);
    rtu_address address = rtu_gfxr_device_address(capture, spot);
    rtu_gfxr_send(capture, &(rtu_command){.type = RTU_CMD_RELEASE, .release.address = address});
}
