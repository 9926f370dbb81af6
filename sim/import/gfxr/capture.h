/*
 * The state of a capture's replay.
 *
 * The readers of each API's calls (calls.h) keep the program's objects up to date (objects.h,
 * contents.h) and record its commands in lists (work.h). A queue (queues.h) turns those into
 * command records when it gets to run them.
 *
 * A failure sets has_failed. From then on nothing is sent, and the replay ends with the block.
 */
#ifndef RTU_IMPORT_GFXR_CAPTURE_H
#define RTU_IMPORT_GFXR_CAPTURE_H

#include <inttypes.h>

#include "import/gfxr/file.h"
#include "import/gfxr/params.h"
#include "import/gfxr/ranges.h"

/* Ids and addresses from here on are ours. No recorder or GPU gives out any so high. */
#define GFXR_OWN_BASE ((uint64_t)1 << 60)

enum {
    GFXR_RECENT_TLASES = 16
};

/* Somewhere in the program's memory, as a call names it. */
typedef struct {
    uint64_t object; /* A buffer or a Vulkan structure. 0 makes the offset a GPU address. */
    uint64_t offset;
} gfxr_place;

typedef struct {
    rtu_channel *channel;
    gfxr_file file;
    bool has_failed;

    /* The call that is being read. */
    const struct gfxr_call *call;
    uint64_t self; /* The object of a D3D12 method. */
    gfxr_params params;
    gfxr_payload payload; /* Where the parameters lie. */
    uint8_t *param_bytes;
    size_t param_capacity;

    bool is_vulkan;
    bool is_in_snapshot;
    bool is_just_presented;
    bool may_lack_structures; /* A call that writes structures was left out. */
    uint64_t structure_commands;

    struct gfxr_object *objects;     /* By id. */
    gfxr_ranges buffer_addresses;    /* The buffer at each of the program's addresses. */
    gfxr_ranges structure_addresses; /* The Vulkan structure that each address stands for. */
    gfxr_ranges mapped_pointers;     /* The D3D12 buffer that each was last returned for. */
    gfxr_ranges device_addresses;    /* Those of the device's live buffers. */
    uint64_t own_bytes;              /* Of the addresses from GFXR_OWN_BASE, those in use. */
    uint64_t textures;               /* The buffer that stands for every texture in barriers. */

    /* Each write and each shader is a step. */
    uint64_t step;
    uint64_t shader_step;
    uint64_t published_shader_step; /* The latest whose writes a barrier handed to builds. */
    gfxr_place recent_tlases[GFXR_RECENT_TLASES]; /* The latest written comes first. */

    struct gfxr_queue **queues;
    size_t queue_count;
    size_t queue_capacity;

    uint8_t *staging;
    size_t staging_capacity;
} gfxr_capture;

/* Each passes on whether all is well. The first takes the result of a function that sets the error.
 */
bool rtu_gfxr_check(gfxr_capture *capture, bool succeeded);
bool rtu_gfxr_allocated(gfxr_capture *capture, bool succeeded);

/* Whether what has been read of the call can be acted on. */
static inline bool rtu_gfxr_is_sound(const gfxr_capture *capture)
{
    return !capture->has_failed && !capture->params.is_unsound;
}

/* Zeroed items, or NULL. */
void *rtu_gfxr_allocate(gfxr_capture *capture, size_t count, size_t item_bytes);

/* At least that many bytes until the next call, or NULL. */
uint8_t *rtu_gfxr_stage(gfxr_capture *capture, size_t size_bytes);

void rtu_gfxr_send(gfxr_capture *capture, const rtu_command *command);
void rtu_gfxr_send_bare(gfxr_capture *capture, rtu_command_type type);
void rtu_gfxr_send_write(gfxr_capture *capture, rtu_address address, const void *data,
                         uint64_t size_bytes);
void rtu_gfxr_send_gap(gfxr_capture *capture, uint32_t kind, rtu_address structure,
                       const char *format, ...) RTU_PRINTF(4);

static inline uint64_t rtu_gfxr_least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#endif
