/*
 * Takes the animation from assimp's scene.
 *
 * A file may hold one clip for each object, to be played together, or several clips of one
 * character, to choose from. So a clip plays unless an earlier one drives one of its nodes.
 */
#include "trace/mistake.h"

#ifdef RTU_HAVE_ASSIMP

#include <stdlib.h>

#include "import/scene_assimp.h"

/* For a format that states no rate. */
static const double default_ticks_per_second = 25;

static bool allocate_curve(rtu_curve *curve, unsigned count)
{
    curve->keys = calloc((size_t)count + 1, sizeof *curve->keys);
    curve->count = curve->keys ? count : 0;
    return curve->keys != NULL;
}

static bool read_vectors(rtu_curve *curve, const struct aiVectorKey *keys, unsigned count)
{
    bool allocated = allocate_curve(curve, keys ? count : 0);
    for (uint32_t i = 0; keys && i < curve->count; i++) {
        struct aiVector3D value = keys[i].mValue;
        curve->keys[i] = (rtu_key){keys[i].mTime, {value.x, value.y, value.z, 0}};
    }
    return allocated;
}

static bool read_quaternions(rtu_curve *curve, const struct aiQuatKey *keys, unsigned count)
{
    bool allocated = allocate_curve(curve, keys ? count : 0);
    for (uint32_t i = 0; keys && i < curve->count; i++) {
        struct aiQuaternion value = keys[i].mValue;
        curve->keys[i] = (rtu_key){keys[i].mTime, {value.x, value.y, value.z, value.w}};
    }
    return allocated;
}

static bool varies(const rtu_curve *curve)
{
    for (uint32_t i = 1; i < curve->count; i++) {
        for (int part = 0; part < 4; part++) {
            if (curve->keys[i].value[part] != curve->keys[0].value[part])
                return true;
        }
    }
    return false;
}

static bool read_motion(rtu_scene_node *node, const struct aiAnimation *clip,
                        const struct aiNodeAnim *from)
{
    rtu_motion *motion = calloc(1, sizeof *motion);
    if (!motion)
        return false;
    node->motion = motion;
    motion->ticks_per_second =
        clip->mTicksPerSecond > 0 ? clip->mTicksPerSecond : default_ticks_per_second;
    motion->loop_ticks = clip->mDuration;
    if (!read_vectors(&motion->translation, from->mPositionKeys, from->mNumPositionKeys) ||
        !read_quaternions(&motion->rotation, from->mRotationKeys, from->mNumRotationKeys) ||
        !read_vectors(&motion->scale, from->mScalingKeys, from->mNumScalingKeys))
        return false;

    node->moves =
        varies(&motion->translation) || varies(&motion->rotation) || varies(&motion->scale);
    return true;
}

/* targets has room for the node of each of the clip's channels. */
static bool read_clip(const rtu_scene_import *import, const struct aiAnimation *clip,
                      uint32_t *targets)
{
    rtu_scene *scene = import->scene;
    scene->skipped_morphs += clip->mNumMeshChannels + clip->mNumMorphMeshChannels;
    for (unsigned i = 0; i < clip->mNumChannels; i++) {
        const struct aiNodeAnim *channel = clip->mChannels[i];
        targets[i] =
            channel ? rtu_scene_import_find_node(import, &channel->mNodeName) : RTU_NO_NODE;
        if (targets[i] != RTU_NO_NODE && scene->nodes[targets[i]].motion) {
            scene->skipped_clips++;
            return true;
        }
    }

    for (unsigned i = 0; i < clip->mNumChannels; i++) {
        if (targets[i] != RTU_NO_NODE && !scene->nodes[targets[i]].motion &&
            !read_motion(&scene->nodes[targets[i]], clip, clip->mChannels[i]))
            return false;
    }
    return true;
}

bool rtu_scene_import_motions(const rtu_scene_import *import)
{
    for (unsigned i = 0; i < import->from->mNumAnimations; i++) {
        const struct aiAnimation *clip = import->from->mAnimations[i];
        if (!clip)
            continue;
        uint32_t *targets = malloc((clip->mNumChannels + 1U) * sizeof *targets);
        bool is_read = targets && read_clip(import, clip, targets);
        free(targets);
        if (!is_read)
            return rtu_fail_no_memory(import->error);
    }

    rtu_scene_node *nodes = import->scene->nodes;
    for (uint32_t i = 0; i < import->scene->node_count; i++)
        nodes[i].moves |= nodes[i].parent != RTU_NO_NODE && nodes[nodes[i].parent].moves;
    return true;
}

#endif
