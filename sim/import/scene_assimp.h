/* The steps from assimp's scene to ours. Each returns false with the cause in error. */
#ifndef RTU_IMPORT_SCENE_ASSIMP_H
#define RTU_IMPORT_SCENE_ASSIMP_H

#include <assimp/scene.h>
#include <string.h>

#include "import/scene.h"

typedef struct {
    const char *name;
    uint32_t node;
} rtu_node_name;

typedef struct {
    const struct aiScene *from;
    rtu_scene *scene;
    rtu_error *error;

    rtu_node_name *names; /* One for each node; sorted once the tree is read. */
    size_t name_capacity;
    size_t node_capacity;
    size_t instance_capacity;
} rtu_scene_import;

/* The caller frees the scene on failure too. */
bool rtu_scene_from_assimp(rtu_scene *scene, const struct aiScene *from, rtu_error *error);

/* The first node of that name, or RTU_NO_NODE. Counts an unclear name. */
uint32_t rtu_scene_import_find_node(const rtu_scene_import *import, const struct aiString *name);

/* Adds a mesh that has that many triangles and was first seen on that node. */
bool rtu_scene_import_mesh(const rtu_scene_import *import, const struct aiMesh *from,
                           uint64_t triangles, uint32_t node);

bool rtu_scene_import_motions(const rtu_scene_import *import);

static inline rtu_transform rtu_transform_from_assimp(const struct aiMatrix4x4 *matrix)
{
    rtu_transform transform;
    memcpy(&transform, matrix, sizeof transform);
    return transform;
}

#endif
