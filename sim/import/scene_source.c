/* A mesh or scene file as an input: it is loaded, and then animated and traced frame by frame. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/scene_work.h"
#include "trace/formats.h"
#include "trace/mistake.h"

enum {
    FRAMES_PER_SECOND = 60,
    PICTURE_WIDTH = 1920,
    PICTURE_HEIGHT = 1080,
    ALL_RAYS_MASK = 0xff,
    INSTANCE_MASK_SHIFT = 24
};

typedef struct {
    rtu_scene scene;
    rtu_scene_work work;
    rtu_instance_desc *instances;
    rtu_build_desc tlas;
} scene_source;

static void note_omissions(const rtu_scene *scene, const rtu_channel *channel)
{
    if (scene->skipped_faces > 0)
        rtu_channel_note(channel, "points and lines left out: %" PRIu64, scene->skipped_faces);
    if (scene->unclear_names > 0)
        rtu_channel_note(channel,
                         "bones and animations whose name fits no node, or several: %" PRIu32
                         "; the pose may be wrong",
                         scene->unclear_names);
    if (channel->options.frame_count <= 1)
        return;
    if (scene->skipped_clips > 0)
        rtu_channel_note(channel,
                         "animations left out, as an earlier one drives their nodes: %" PRIu32,
                         scene->skipped_clips);
    if (scene->skipped_morphs > 0)
        rtu_channel_note(channel, "morph animations left out: %" PRIu32, scene->skipped_morphs);
}

static bool allocate(scene_source *source)
{
    const rtu_scene *scene = &source->scene;
    size_t most_bones = 1;
    size_t most_vertices = 1;
    for (const rtu_scene_mesh *mesh = scene->meshes; mesh < scene->meshes + scene->mesh_count;
         mesh++) {
        if (mesh->skin.bone_count > most_bones)
            most_bones = mesh->skin.bone_count;
        if (mesh->skin.bone_count > 0 && mesh->mesh.vertex_count > most_vertices)
            most_vertices = mesh->mesh.vertex_count;
    }

    rtu_scene_work *work = &source->work;
    work->world = calloc(scene->node_count, sizeof *work->world);
    work->palette = calloc(most_bones, sizeof *work->palette);
    work->skinned = calloc(most_vertices, sizeof(float[3]));
    work->blases = calloc(scene->mesh_count, sizeof *work->blases);
    source->instances = calloc(scene->instance_count, sizeof *source->instances);
    return (work->world && work->palette && work->skinned && work->blases && source->instances) ||
           rtu_fail_no_memory(work->channel->error);
}

static void close_scene(void *state)
{
    scene_source *source = state;
    rtu_scene_free(&source->scene);
    free(source->work.world);
    free(source->work.palette);
    free(source->work.skinned);
    free(source->work.blases);
    free(source->instances);
    free(source);
}

static void *open_scene(const char *path, rtu_channel *channel)
{
    scene_source *source = calloc(1, sizeof *source);
    if (!source) {
        rtu_fail_no_memory(channel->error);
        return NULL;
    }
    uint32_t frame_count = channel->options.frame_count;
    source->work = (rtu_scene_work){
        .scene = &source->scene, .channel = channel, .frame_count = frame_count ? frame_count : 1};
    if (rtu_scene_load(&source->scene, path, channel->error) && allocate(source))
        return source;

    close_scene(source);
    return NULL;
}

static bool add_tlas_buffers(scene_source *source)
{
    const rtu_scene_work *work = &source->work;
    rtu_build_desc *tlas = &source->tlas;
    tlas->inputs = (rtu_build_inputs){.type = RTU_TOP_LEVEL,
                                      .flags = RTU_BUILD_PREFER_FAST_TRACE,
                                      .count = source->scene.instance_count};
    rtu_prebuild_info sizes = rtu_device_prebuild_info(work->channel->device, &tlas->inputs);
    return rtu_scene_add_buffer(work, "instances", tlas->inputs.count * sizeof(rtu_instance_desc),
                                RTU_STATE_NON_PIXEL_SHADER_RESOURCE, &tlas->inputs.instances) &&
           rtu_scene_add_buffer(work, "tlas", sizes.result_bytes, RTU_STATE_ACCELERATION_STRUCTURE,
                                &tlas->dest) &&
           rtu_scene_add_buffer(work, "tlas_scratch", sizes.scratch_bytes,
                                RTU_STATE_UNORDERED_ACCESS, &tlas->scratch);
}

static bool write_instances(scene_source *source)
{
    const rtu_scene *scene = &source->scene;
    const rtu_scene_work *work = &source->work;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const rtu_scene_instance *instance = &scene->instances[i];
        /* Skinning leaves its vertices in world space. */
        rtu_transform place = scene->meshes[instance->mesh].skin.bone_count > 0
                                  ? rtu_transform_identity()
                                  : work->world[instance->node];
        XXH3_64bits_update(work->channel->hash, &place, sizeof place);
        XXH3_64bits_update(work->channel->hash, &instance->mesh, sizeof instance->mesh);

        rtu_instance_desc *desc = &source->instances[i];
        memcpy(desc->transform, &place, sizeof place);
        desc->id_and_mask = i | (uint32_t)ALL_RAYS_MASK << INSTANCE_MASK_SHIFT;
        desc->blas = work->blases[instance->mesh].blas;
    }
    return rtu_channel_write(work->channel, source->tlas.inputs.instances, source->instances,
                             scene->instance_count * sizeof *source->instances);
}

static bool draw(scene_source *source)
{
    rtu_channel *channel = source->work.channel;
    rtu_command build = {.type = RTU_CMD_BUILD, .name = "TLAS", .build.desc = source->tlas};
    rtu_command wait = {.type = RTU_CMD_BARRIER_UAV, .name = "wait for the TLAS"};
    rtu_command rays = {.type = RTU_CMD_DISPATCH_RAYS,
                        .name = "primary rays",
                        .dispatch_rays = {.tlas = source->tlas.dest,
                                          .pattern = RTU_PATTERN_PRIMARY,
                                          .mask = ALL_RAYS_MASK,
                                          .width = PICTURE_WIDTH,
                                          .height = PICTURE_HEIGHT,
                                          .depth = 1}};
    return write_instances(source) && rtu_channel_send(channel, &build, NULL) &&
           rtu_channel_send(channel, &wait, NULL) && rtu_channel_send(channel, &rays, NULL) &&
           rtu_channel_send(channel, &(rtu_command){.type = RTU_CMD_FRAME}, NULL);
}

static bool replay_scene(void *state)
{
    scene_source *source = state;
    rtu_scene_work *work = &source->work;
    note_omissions(&source->scene, work->channel);

    for (uint32_t frame = 0; frame < work->frame_count; frame++) {
        rtu_scene_pose(&source->scene, (double)frame / FRAMES_PER_SECOND, work->world);
        bool is_ready = frame == 0 ? rtu_scene_load_blases(work) && add_tlas_buffers(source)
                                   : rtu_scene_update_blases(work);
        /* Loading counts as one more frame. */
        double share = (frame + 2.0) / (work->frame_count + 1);
        if (!is_ready || !draw(source) || !rtu_channel_progress(work->channel, share))
            return false;
    }
    return true;
}

const rtu_source_format rtu_scene_format = {
    .open = open_scene, .replay = replay_scene, .close = close_scene};
