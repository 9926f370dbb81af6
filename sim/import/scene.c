/* A scene's storage, and its flattening into one mesh. */
#include "import/scene.h"

#include <stdlib.h>

#include "import/weld.h"
#include "trace/mistake.h"

void rtu_skin_free(rtu_skin *skin)
{
    free(skin->bones);
    free(skin->influences);
    free(skin->starts);
    *skin = (rtu_skin){0};
}

void rtu_scene_free(rtu_scene *scene)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        rtu_motion *motion = scene->nodes[i].motion;
        if (motion) {
            free(motion->translation.keys);
            free(motion->rotation.keys);
            free(motion->scale.keys);
        }
        free(motion);
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        free(scene->meshes[i].name);
        rtu_mesh_free(&scene->meshes[i].mesh);
        rtu_skin_free(&scene->meshes[i].skin);
    }
    free(scene->nodes);
    free(scene->meshes);
    free(scene->instances);
    *scene = (rtu_scene){0};
}

static void weld_instance(rtu_welder *welder, const rtu_mesh *part, const rtu_transform *place)
{
    /* Multiplying by zero would spread a NaN to the other coordinates. */
    bool stays = rtu_transform_is_identity(place);
    for (uint32_t i = 0; i < part->index_count; i++) {
        const float *vertex = &part->vertices[3 * (size_t)part->indices[i]];
        float placed[3];
        rtu_transform_point(place, vertex, placed);
        rtu_welder_add_corner(welder, stays ? vertex : placed, 0);
    }
}

static bool flatten(rtu_mesh *mesh, rtu_scene *scene, const rtu_transform *world, rtu_error *error)
{
    if (scene->instance_count == 1 && scene->meshes[0].skin.bone_count == 0 &&
        rtu_transform_is_identity(&world[scene->instances[0].node])) {
        *mesh = scene->meshes[0].mesh;
        scene->meshes[0].mesh = (rtu_mesh){0};
        return true;
    }

    uint64_t vertices = 0;
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const rtu_mesh *part = &scene->meshes[scene->instances[i].mesh].mesh;
        vertices += part->vertex_count;
        triangles += part->index_count / 3;
    }

    rtu_welder welder;
    if (!rtu_welder_open(&welder, mesh, vertices, triangles, error))
        return false;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const rtu_scene_instance *instance = &scene->instances[i];
        weld_instance(&welder, &scene->meshes[instance->mesh].mesh, &world[instance->node]);
    }
    rtu_welder_close(&welder);
    return true;
}

bool rtu_mesh_load(rtu_mesh *mesh, const char *path, rtu_error *error)
{
    *mesh = (rtu_mesh){0};
    rtu_scene scene;
    if (!rtu_scene_load(&scene, path, error))
        return false;

    rtu_transform *world = malloc(scene.node_count * sizeof *world);
    if (world)
        rtu_scene_pose_at_rest(&scene, world);
    bool loaded = world ? flatten(mesh, &scene, world, error) : rtu_fail_no_memory(error);
    mesh->skipped_faces = scene.skipped_faces;
    free(world);
    rtu_scene_free(&scene);
    return loaded || rtu_fail_in(error, path);
}
