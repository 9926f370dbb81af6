/* Command lists and command buffers, while they are recorded. */
#include "import/gfxr/work.h"

static bool is_repeated_draw(const gfxr_recording *recording, const gfxr_work *work)
{
    return work->kind == GFXR_WORK_DRAW && recording->count > 0 &&
           recording->works[recording->count - 1].kind == GFXR_WORK_DRAW;
}

static gfxr_recording *recording_of(gfxr_capture *capture, uint64_t id)
{
    gfxr_object *object = rtu_gfxr_find_or_create(capture, id, GFXR_LIST);
    if (!object)
        return NULL;
    gfxr_list *list = &object->list;
    if (!list->recording &&
        (list->recording = rtu_gfxr_allocate(capture, 1, sizeof *list->recording)))
        list->recording->references = 1;
    return list->recording;
}

void rtu_gfxr_record(gfxr_capture *capture, uint64_t list, gfxr_work work)
{
    gfxr_recording *recording = recording_of(capture, list);
    if (!recording || is_repeated_draw(recording, &work) ||
        !rtu_gfxr_allocated(
            capture, RTU_RESERVE(recording->works, recording->capacity, recording->count + 1))) {
        free(work.items);
        return;
    }
    work.block = capture->file.block.number;
    recording->works[recording->count++] = work;
}

void rtu_gfxr_record_marker(gfxr_capture *capture, uint64_t list, const char *text)
{
    gfxr_work work = {.kind = GFXR_WORK_MARKER, .items = strdup(text)};
    rtu_gfxr_allocated(capture, work.items != NULL);
    rtu_gfxr_record(capture, list, work);
}

void rtu_gfxr_reset_list(gfxr_capture *capture, uint64_t list)
{
    gfxr_object *object = rtu_gfxr_find(capture, list, GFXR_LIST);
    if (!object)
        return;
    rtu_gfxr_recording_release(object->list.recording);
    object->list.recording = NULL;
}

void rtu_gfxr_recording_release(gfxr_recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    for (size_t i = 0; i < recording->count; i++)
        free(recording->works[i].items);
    free(recording->works);
    free(recording);
}
