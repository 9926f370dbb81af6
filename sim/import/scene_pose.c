/*
 * A scene at a moment: keys are blended linearly, rotations along the shorter arc, and vertices by
 * linear blend skinning. Before its first key and after its last, a curve holds still.
 */
#include <string.h>

#include "import/portable_math.h"
#include "import/scene.h"

/* Two neighbouring keys, and how far a moment lies from the first towards the second. */
typedef struct {
    const float *from;
    const float *to;
    double share;
} key_pair;

static key_pair keys_around(const rtu_curve *curve, double ticks)
{
    uint32_t passed = 0;
    for (uint32_t end = curve->count; passed < end;) {
        uint32_t middle = passed + (end - passed) / 2;
        if (curve->keys[middle].ticks <= ticks)
            passed = middle + 1;
        else
            end = middle;
    }

    const rtu_key *from = &curve->keys[passed > 0 ? passed - 1 : 0];
    const rtu_key *to = &curve->keys[passed < curve->count ? passed : passed - 1];
    double span_ticks = to->ticks - from->ticks;
    return (key_pair){from->value, to->value,
                      span_ticks > 0 ? (ticks - from->ticks) / span_ticks : 0};
}

static void sample_vector(const rtu_curve *curve, double ticks, double vector[3])
{
    key_pair keys = keys_around(curve, ticks);
    for (int i = 0; i < 3; i++)
        vector[i] = keys.from[i] + ((double)keys.to[i] - keys.from[i]) * keys.share;
}

/* The result is not of unit length. */
static void sample_quaternion(const rtu_curve *curve, double ticks, double quaternion[4])
{
    key_pair keys = keys_around(curve, ticks);
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)keys.from[i] * keys.to[i];

    double from_weight = 1 - keys.share;
    double to_weight = keys.share;
    if (fabs(cosine) < 1) {
        double arc_turns = rtu_acos_turns(fabs(cosine));
        from_weight = rtu_sin_turns(from_weight * arc_turns);
        to_weight = rtu_sin_turns(to_weight * arc_turns);
    }
    if (cosine < 0)
        to_weight = -to_weight;
    for (int i = 0; i < 4; i++)
        quaternion[i] = from_weight * keys.from[i] + to_weight * keys.to[i];
}

static void sample_rotation(const rtu_curve *curve, double ticks, double rotation[3][3])
{
    double quaternion[4];
    sample_quaternion(curve, ticks, quaternion);
    double x = quaternion[0];
    double y = quaternion[1];
    double z = quaternion[2];
    double w = quaternion[3];
    double length_squared = x * x + y * y + z * z + w * w;
    double k = length_squared > 0 ? 2 / length_squared : 0;

    const double rows[3][3] = {{1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w)},
                               {k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w)},
                               {k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y)}};
    memcpy(rotation, rows, sizeof rows);
}

typedef struct {
    double translation[3];
    double rotation[3][3];
    double scale[3];
} transform_parts;

static transform_parts split(const rtu_transform *transform)
{
    transform_parts parts;
    for (int axis = 0; axis < 3; axis++) {
        double length_squared = 0;
        for (int row = 0; row < 3; row++)
            length_squared += (double)transform->rows[row][axis] * transform->rows[row][axis];

        double length = sqrt(length_squared);
        parts.translation[axis] = transform->rows[axis][3];
        parts.scale[axis] = length;
        for (int row = 0; row < 3; row++)
            parts.rotation[row][axis] =
                length > 0 ? transform->rows[row][axis] / length : (double)(row == axis);
    }
    return parts;
}

static rtu_transform animate(const rtu_scene_node *node, double seconds)
{
    const rtu_motion *motion = node->motion;
    double ticks = seconds * motion->ticks_per_second;
    if (motion->loop_ticks > 0)
        ticks -= floor(ticks / motion->loop_ticks) * motion->loop_ticks;

    transform_parts parts = split(&node->local);
    if (motion->translation.count > 0)
        sample_vector(&motion->translation, ticks, parts.translation);
    if (motion->rotation.count > 0)
        sample_rotation(&motion->rotation, ticks, parts.rotation);
    if (motion->scale.count > 0)
        sample_vector(&motion->scale, ticks, parts.scale);

    rtu_transform local;
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            local.rows[row][axis] = (float)(parts.rotation[row][axis] * parts.scale[axis]);
        local.rows[row][3] = (float)parts.translation[row];
    }
    return local;
}

static void place_nodes(const rtu_scene *scene, bool animated, double seconds, rtu_transform *world)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const rtu_scene_node *node = &scene->nodes[i];
        rtu_transform local = animated && node->motion ? animate(node, seconds) : node->local;
        world[i] =
            node->parent == RTU_NO_NODE ? local : rtu_transform_chain(&world[node->parent], &local);
    }
}

void rtu_scene_pose_at_rest(const rtu_scene *scene, rtu_transform *world)
{
    place_nodes(scene, false, 0, world);
}

void rtu_scene_pose(const rtu_scene *scene, double seconds, rtu_transform *world)
{
    place_nodes(scene, true, seconds, world);
}

bool rtu_scene_mesh_deforms(const rtu_scene *scene, const rtu_scene_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->skin.bone_count; i++) {
        if (scene->nodes[mesh->skin.bones[i].node].moves)
            return true;
    }
    return false;
}

void rtu_scene_skin(const rtu_scene_mesh *mesh, const rtu_transform *world, rtu_transform *palette,
                    float *vertices)
{
    const rtu_skin *skin = &mesh->skin;
    for (uint32_t i = 0; i < skin->bone_count; i++)
        palette[i] = rtu_transform_chain(&world[skin->bones[i].node], &skin->bones[i].from_mesh);

    for (size_t vertex = 0; vertex < mesh->mesh.vertex_count; vertex++) {
        float sum[3] = {0};
        float total_weight = 0;
        for (size_t i = skin->starts[vertex]; i < skin->starts[vertex + 1]; i++) {
            const rtu_influence *influence = &skin->influences[i];
            float moved[3];
            rtu_transform_point(&palette[influence->bone], &mesh->mesh.vertices[3 * vertex], moved);
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += influence->weight * moved[axis];
            total_weight += influence->weight;
        }
        for (size_t axis = 0; axis < 3; axis++)
            vertices[3 * vertex + axis] = sum[axis] / total_weight;
    }
}
