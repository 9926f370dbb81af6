/* The table of objects by id. Buffers and their addresses are in buffers.c. */
#include "import/gfxr/objects.h"

#include "import/gfxr/structures.h"
#include "import/gfxr/work.h"

typedef struct {
    gfxr_range range;
    uint64_t id;
} id_link;

static gfxr_object *find_any(const gfxr_capture *capture, uint64_t id)
{
    gfxr_object *object;
    HASH_FIND(hh, capture->objects, &id, sizeof id, object);
    return object;
}

gfxr_object *rtu_gfxr_find(const gfxr_capture *capture, uint64_t id, gfxr_kind kind)
{
    gfxr_object *object = find_any(capture, id);
    return object && object->kind == kind ? object : NULL;
}

/* A queue stays with the capture, because it may have work left. */
static void free_object(gfxr_object *object)
{
    if (object->kind == GFXR_MEMORY)
        rtu_gfxr_memory_release(object->memory);
    else if (object->kind == GFXR_BUFFER)
        rtu_gfxr_buffer_clear(object);
    else if (object->kind == GFXR_LIST)
        rtu_gfxr_recording_release(object->list.recording);
    free(object->name);
    free(object);
}

gfxr_object *rtu_gfxr_create(gfxr_capture *capture, uint64_t id, gfxr_kind kind)
{
    if (id == 0 || !rtu_gfxr_is_sound(capture))
        return NULL;
    rtu_gfxr_destroy(capture, id);

    gfxr_object *object = rtu_gfxr_allocate(capture, 1, sizeof *object);
    if (!object)
        return NULL;
    object->id = id;
    object->kind = kind;
    if (kind == GFXR_MEMORY &&
        (object->memory = rtu_gfxr_allocate(capture, 1, sizeof(gfxr_memory))))
        object->memory->references = 1;

    if (!capture->has_failed)
        HASH_ADD(hh, capture->objects, id, sizeof id, object);
    if (rtu_gfxr_allocated(capture, object->hh.tbl != NULL))
        return object;
    free_object(object);
    return NULL;
}

gfxr_object *rtu_gfxr_find_or_create(gfxr_capture *capture, uint64_t id, gfxr_kind kind)
{
    gfxr_object *object = rtu_gfxr_is_sound(capture) ? rtu_gfxr_find(capture, id, kind) : NULL;
    return object ? object : rtu_gfxr_create(capture, id, kind);
}

void rtu_gfxr_rename(gfxr_capture *capture, uint64_t id, const char *name)
{
    gfxr_object *object = find_any(capture, id);
    if (!object || !name[0])
        return;
    free(object->name);
    object->name = strdup(name);
    rtu_gfxr_allocated(capture, object->name != NULL);
}

void rtu_gfxr_destroy(gfxr_capture *capture, uint64_t id)
{
    gfxr_object *object = find_any(capture, id);
    if (!object)
        return;
    if (object->kind == GFXR_BUFFER)
        rtu_gfxr_buffer_retire(capture, object);
    else if (object->kind == GFXR_STRUCTURE)
        rtu_gfxr_structure_retire(capture, object);
    HASH_DEL(capture->objects, object);
    free_object(object);
}

void rtu_gfxr_objects_clear(gfxr_capture *capture)
{
    RTU_HASH_FREE_ALL(capture->objects, free_object);
    rtu_gfxr_ranges_clear(&capture->buffer_addresses);
    rtu_gfxr_ranges_clear(&capture->structure_addresses);
    rtu_gfxr_ranges_clear(&capture->mapped_pointers);
    rtu_gfxr_ranges_clear(&capture->device_addresses);
}

gfxr_text rtu_gfxr_name_of(const gfxr_object *object, const char *noun)
{
    gfxr_text name;
    if (object->name)
        snprintf(name.text, sizeof name.text, "%s", object->name);
    else
        snprintf(name.text, sizeof name.text, "%s_%" PRIu64, noun, object->id);
    return name;
}

void rtu_gfxr_link(gfxr_capture *capture, gfxr_ranges *map, gfxr_range range, uint64_t id)
{
    rtu_gfxr_allocated(capture,
                       id ? rtu_gfxr_ranges_assign(map, &(id_link){range, id}, sizeof(id_link))
                          : rtu_gfxr_ranges_erase(map, range));
}

uint64_t rtu_gfxr_linked(const gfxr_ranges *map, uint64_t key)
{
    const id_link *link = rtu_gfxr_ranges_at(map, key);
    return link ? link->id : 0;
}
