/*
 * The recorded program's objects, and where its buffers lie in the device.
 *
 * A buffer is created in the device when a command first uses it. It keeps its recorded address if
 * it can, and otherwise gets one of ours, so every address is translated on its way to the device.
 */
#ifndef RTU_IMPORT_GFXR_OBJECTS_H
#define RTU_IMPORT_GFXR_OBJECTS_H

#include "import/gfxr/capture.h"
#include "trace/hash_map.h"

typedef enum {
    GFXR_MEMORY,
    GFXR_BUFFER,
    GFXR_STRUCTURE,
    GFXR_LIST,
    GFXR_QUEUE,
    GFXR_FENCE,
    GFXR_SIGNATURE,
    GFXR_DESCRIPTOR_SET
} gfxr_kind;

/* A heap, a committed resource's own memory, or a VkDeviceMemory. It outlasts its buffers. */
typedef struct {
    uint32_t heap; /* rtu_heap */
    uint64_t mapped_offset;
    gfxr_ranges contents;
    size_t references;
    struct gfxr_object *buffers;
} gfxr_memory;

typedef struct {
    rtu_buffer_command desc; /* Its at is 0 until it is in the device. */
    bool is_shader_writable;
    bool is_from_snapshot;
    uint64_t address;    /* The program's; 0 until a call reveals it. */
    bool is_overlapping; /* It has shared addresses with another buffer. */

    gfxr_memory *memory; /* NULL until it is bound. */
    uint64_t memory_offset;
    struct gfxr_object *prev; /* Among its memory's buffers. */
    struct gfxr_object *next;

    uint64_t shader_step;   /* Of the latest shader that is likely to have written it. */
    gfxr_ranges structures; /* A gfxr_written at the first byte of each. */
} gfxr_buffer;

typedef struct {
    gfxr_place place;
    uint64_t address;
} gfxr_structure;

typedef struct {
    struct gfxr_recording *recording; /* NULL while it is empty. */
} gfxr_list;

/* Any D3D12 fence, Vulkan fence or semaphore. Those without values count their signals. */
typedef struct {
    bool has_values;
    uint64_t submitted_signals;
    uint64_t value;
    uint64_t device_value;  /* The latest that a queue signalled; the CPU may signal others. */
    uint64_t awaited_value; /* The CPU waits for it, but its signal has not run. */
    uint64_t seen_value;    /* The highest that the CPU has waited for. */
} gfxr_fence;

typedef struct {
    bool dispatches_rays;
    uint32_t stride_bytes;
    uint64_t rays_offset;
} gfxr_signature;

typedef struct gfxr_object {
    uint64_t id;
    gfxr_kind kind;
    char *name; /* NULL unless the program gave one. */
    union {
        gfxr_memory *memory;
        gfxr_buffer buffer;
        gfxr_structure structure;
        gfxr_list list;
        struct gfxr_queue *queue;
        gfxr_fence fence;
        gfxr_signature signature;
        uint64_t bound_structure; /* Of a descriptor set. */
    };
    UT_hash_handle hh;
} gfxr_object;

/* A place, found. Without a buffer, the offset is the address that led nowhere. */
typedef struct {
    gfxr_object *buffer;
    uint64_t offset;
} gfxr_spot;

/* NULL if no live object of that kind has the id. */
gfxr_object *rtu_gfxr_find(const gfxr_capture *capture, uint64_t id, gfxr_kind kind);

/* Both are NULL for the id 0 and in an unsound call. The first replaces an object of that id. */
gfxr_object *rtu_gfxr_create(gfxr_capture *capture, uint64_t id, gfxr_kind kind);
gfxr_object *rtu_gfxr_find_or_create(gfxr_capture *capture, uint64_t id, gfxr_kind kind);

/* These do nothing to an unknown id. */
void rtu_gfxr_rename(gfxr_capture *capture, uint64_t id, const char *name);
void rtu_gfxr_destroy(gfxr_capture *capture, uint64_t id);

/* Sends nothing. */
void rtu_gfxr_objects_clear(gfxr_capture *capture);

/* The program's name for it, or else NOUN_ID. */
gfxr_text rtu_gfxr_name_of(const gfxr_object *object, const char *noun);

/* The maps from one number to an object's id. 0 stands for none. */
void rtu_gfxr_link(gfxr_capture *capture, gfxr_ranges *map, gfxr_range range, uint64_t id);
uint64_t rtu_gfxr_linked(const gfxr_ranges *map, uint64_t key);

gfxr_object *rtu_gfxr_create_buffer(gfxr_capture *capture, uint64_t id, rtu_buffer_command desc);

/* Without a memory object, the buffer gets memory of its own. */
void rtu_gfxr_bind(gfxr_capture *capture, gfxr_object *buffer, const gfxr_object *memory,
                   uint64_t offset);
void rtu_gfxr_set_address(gfxr_capture *capture, gfxr_object *buffer, uint64_t address);

/* A buffer that the program did not have. Its id is also its address. 0 on failure. */
uint64_t rtu_gfxr_create_own_buffer(gfxr_capture *capture, const char *name,
                                    rtu_buffer_command desc);

/* What the destruction of a buffer and the end of a memory's last use entail. */
void rtu_gfxr_buffer_retire(gfxr_capture *capture, gfxr_object *buffer);
void rtu_gfxr_buffer_clear(gfxr_object *buffer);
void rtu_gfxr_memory_release(gfxr_memory *memory);

gfxr_spot rtu_gfxr_locate(const gfxr_capture *capture, gfxr_place place);
uint64_t rtu_gfxr_room(gfxr_spot spot);

/* Creates the buffer in the device if it is not there yet. */
rtu_address rtu_gfxr_device_address(gfxr_capture *capture, gfxr_spot spot);

static inline gfxr_place rtu_gfxr_at(uint64_t address)
{
    return (gfxr_place){0, address};
}

static inline rtu_address rtu_gfxr_translate(gfxr_capture *capture, gfxr_place place)
{
    return rtu_gfxr_device_address(capture, rtu_gfxr_locate(capture, place));
}

#endif
