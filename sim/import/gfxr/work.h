/*
 * Recorded commands of either API. They name objects and the program's addresses, and are
 * evaluated when a queue runs them, because only then does memory hold what they read.
 */
#ifndef RTU_IMPORT_GFXR_WORK_H
#define RTU_IMPORT_GFXR_WORK_H

#include "import/gfxr/contents.h"

typedef enum {
    GFXR_WORK_BUILD,
    GFXR_WORK_COPY,
    GFXR_WORK_EMIT,
    GFXR_WORK_COPY_BUFFER,
    GFXR_WORK_WRITE,
    GFXR_WORK_BARRIER,
    GFXR_WORK_TEXTURE_BARRIER,
    GFXR_WORK_COMPUTE,
    GFXR_WORK_DRAW,
    GFXR_WORK_BIND_INPUT,  /* A shader may read source, which may be a TLAS or a descriptor set. */
    GFXR_WORK_BIND_OUTPUT, /* A shader may write dest. */
    GFXR_WORK_RAYS,
    GFXR_WORK_INDIRECT_RAYS,
    GFXR_WORK_MARKER,
    GFXR_WORK_END_MARKER,
    GFXR_WORK_NESTED,
    GFXR_WORK_UNSUPPORTED
} gfxr_work_kind;

typedef struct {
    rtu_geometry_desc desc;
    uint64_t micromap_index_bytes; /* Only to find what follows them in a snapshot. */
} gfxr_geometry;

typedef struct {
    gfxr_work_kind kind;
    uint64_t block;
    gfxr_place dest;
    gfxr_place source;

    /* Malloc'd: a build's geometries, an emit's places, or a marker's text. */
    void *items;
    uint32_t item_count;

    union {
        struct {
            rtu_build_inputs inputs; /* Without its geometries. */
            uint64_t scratch;
            uint32_t postbuild_count;
            rtu_postbuild_desc postbuilds[RTU_POSTBUILD_CURRENT_SIZE + 1];
        } build;
        uint32_t copy_mode;
        uint32_t postbuild_type; /* Vulkan's go to a query pool, not to dest. */
        uint64_t copy_bytes;
        struct {
            gfxr_bytes bytes;
            uint64_t size_bytes;
        } write;
        struct {
            rtu_command command;     /* On dest, and for aliasing from source. */
            bool ends_shader_writes; /* It hands over what shaders wrote. */
        } barrier;
        uint32_t ray_size[3];
        struct {
            uint32_t most;
            uint32_t stride_bytes;
            gfxr_place count; /* All zero if there are always the most. */
        } indirect;           /* Three sizes lie at source. */
        uint64_t nested_list;
        const char *unsupported_call; /* It would have written dest, if that is given. */
    };
} gfxr_work;

/* What a list held when it was submitted. A reset gives the list a new one. */
typedef struct gfxr_recording {
    size_t references;
    gfxr_work *works;
    size_t count;
    size_t capacity;
} gfxr_recording;

/* What one list has bound so far. */
typedef struct {
    gfxr_place tlas;
    uint64_t outputs[16]; /* Buffers, of which the latest overwrite the oldest. */
    size_t output_count;
} gfxr_bindings;

/* Takes over the work's items. */
void rtu_gfxr_record(gfxr_capture *capture, uint64_t list, gfxr_work work);
void rtu_gfxr_record_marker(gfxr_capture *capture, uint64_t list, const char *text);
void rtu_gfxr_reset_list(gfxr_capture *capture, uint64_t list);
void rtu_gfxr_recording_release(gfxr_recording *recording);

/* Sends the records for work of any kind but markers and nested lists, which queues handle. */
void rtu_gfxr_evaluate(gfxr_capture *capture, const gfxr_work *work, gfxr_bindings *bindings);
void rtu_gfxr_evaluate_build(gfxr_capture *capture, const gfxr_work *work);
void rtu_gfxr_evaluate_shader_work(gfxr_capture *capture, const gfxr_work *work,
                                   gfxr_bindings *bindings);

static inline uint64_t rtu_gfxr_index_bytes(uint32_t format)
{
    return format == RTU_FORMAT_R16_UINT ? sizeof(uint16_t) : sizeof(uint32_t);
}

/* The program's name for the Vulkan structure at that place, or NULL. */
const char *rtu_gfxr_structure_name(const gfxr_capture *capture, gfxr_place place);

#endif
