/* The commands that an engine would give for a scene: loading it, and drawing its frames. */
#ifndef RTU_IMPORT_SCENE_WORK_H
#define RTU_IMPORT_SCENE_WORK_H

#include "import/scene.h"
#include "trace/channel.h"

/* A mesh on the GPU. */
typedef struct {
    bool deforms; /* Then it is updated in each frame, and otherwise compacted. */
    rtu_geometry_desc geometry;
    rtu_prebuild_info sizes;
    rtu_address blas;
} rtu_scene_blas;

typedef struct {
    const rtu_scene *scene;
    rtu_channel *channel;
    uint32_t frame_count;

    rtu_transform *world;   /* Of each node, in the current frame. */
    rtu_transform *palette; /* Room for the bones of any mesh. */
    float *skinned;         /* Room for the vertices of any skinned mesh. */
    rtu_scene_blas *blases; /* One for each mesh. */

    rtu_address scratch; /* Shared by all builds and updates of BLASes. */
    uint64_t scratch_bytes;
} rtu_scene_work;

/* Both take the pose from work->world, and leave the BLASes ready for a TLAS build. */
bool rtu_scene_load_blases(rtu_scene_work *work);
bool rtu_scene_update_blases(rtu_scene_work *work);

bool rtu_scene_add_buffer(const rtu_scene_work *work, const char *name, uint64_t size_bytes,
                          uint32_t state, rtu_address *address);

/* A barrier on all buffers. */
bool rtu_scene_wait(const rtu_scene_work *work, const char *name);

#endif
