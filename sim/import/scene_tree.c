/* Takes the nodes and instances from assimp's scene, and the meshes that they use. */
#include "trace/mistake.h"

#ifdef RTU_HAVE_ASSIMP

#include <assert.h>
#include <stdlib.h>

#include "import/scene_assimp.h"

/* What became of one of assimp's meshes. */
typedef struct {
    uint64_t triangles;
    bool is_imported;
    uint32_t index; /* In our scene. */
} mesh_fate;

/* Until the meshes are imported, an instance holds assimp's index. */
static bool add_instance(rtu_scene_import *import, const mesh_fate *fates, uint32_t node,
                         unsigned mesh)
{
    rtu_scene *scene = import->scene;
    if (mesh >= import->from->mNumMeshes || fates[mesh].triangles == 0)
        return true;
    if (!RTU_RESERVE(scene->instances, import->instance_capacity, scene->instance_count + 1U))
        return rtu_fail_no_memory(import->error);
    scene->instances[scene->instance_count++] = (rtu_scene_instance){node, mesh};
    return true;
}

static bool add_node(rtu_scene_import *import, const char *name, uint32_t parent,
                     rtu_transform local)
{
    rtu_scene *scene = import->scene;
    uint32_t node = scene->node_count;
    size_t count = (size_t)node + 1;
    if (!RTU_RESERVE(scene->nodes, import->node_capacity, count) ||
        !RTU_RESERVE(import->names, import->name_capacity, count))
        return rtu_fail_no_memory(import->error);
    scene->nodes[node] = (rtu_scene_node){.parent = parent, .local = local};
    import->names[node] = (rtu_node_name){name, node};
    scene->node_count++;
    return true;
}

static bool add_subtree(rtu_scene_import *import, const mesh_fate *fates, const struct aiNode *from,
                        uint32_t parent)
{
    /* Some readers leave holes among a node's children. */
    if (!from)
        return true;

    uint32_t node = import->scene->node_count;
    bool added = add_node(import, from->mName.data, parent,
                          rtu_transform_from_assimp(&from->mTransformation));
    for (unsigned i = 0; added && i < from->mNumMeshes; i++)
        added = add_instance(import, fates, node, from->mMeshes[i]);
    for (unsigned i = 0; added && i < from->mNumChildren; i++)
        added = add_subtree(import, fates, from->mChildren[i], node);
    return added;
}

/* A library of meshes, which no node uses, stands at the origin. */
static bool add_loose_meshes(rtu_scene_import *import, const mesh_fate *fates)
{
    uint32_t node = import->scene->node_count;
    bool added = add_node(import, "", RTU_NO_NODE, rtu_transform_identity());
    for (unsigned i = 0; added && i < import->from->mNumMeshes; i++)
        added = add_instance(import, fates, node, i);
    return added;
}

static int compare_names(const void *left, const void *right)
{
    const rtu_node_name *a = left;
    const rtu_node_name *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

uint32_t rtu_scene_import_find_node(const rtu_scene_import *import, const struct aiString *name)
{
    const rtu_node_name *names = import->names;
    uint32_t count = import->scene->node_count;
    uint32_t first = 0;
    for (uint32_t end = count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (strcmp(names[middle].name, name->data) < 0)
            first = middle + 1;
        else
            end = middle;
    }

    bool is_found = first < count && strcmp(names[first].name, name->data) == 0;
    if (!is_found || (first + 1 < count && strcmp(names[first + 1].name, name->data) == 0))
        import->scene->unclear_names++;
    return is_found ? names[first].node : RTU_NO_NODE;
}

static void count_faces(const rtu_scene_import *import, mesh_fate *fates)
{
    for (unsigned i = 0; i < import->from->mNumMeshes; i++) {
        const struct aiMesh *mesh = import->from->mMeshes[i];
        for (unsigned face = 0; face < mesh->mNumFaces; face++)
            fates[i].triangles += mesh->mFaces[face].mNumIndices == 3;
        /* A point cloud may have no faces at all. */
        import->scene->skipped_faces +=
            mesh->mNumFaces ? mesh->mNumFaces - fates[i].triangles : mesh->mNumVertices;
    }
}

static bool import_used_meshes(const rtu_scene_import *import, mesh_fate *fates)
{
    rtu_scene *scene = import->scene;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        rtu_scene_instance *instance = &scene->instances[i];
        mesh_fate *fate = &fates[instance->mesh];
        if (!fate->is_imported) {
            fate->is_imported = true;
            fate->index = scene->mesh_count;
            if (!rtu_scene_import_mesh(import, import->from->mMeshes[instance->mesh],
                                       fate->triangles, instance->node))
                return false;
        }
        instance->mesh = fate->index;
    }
    return true;
}

static bool import_all(rtu_scene_import *import, mesh_fate *fates)
{
    rtu_scene *scene = import->scene;
    count_faces(import, fates);
    if (!add_subtree(import, fates, import->from->mRootNode, RTU_NO_NODE) ||
        (scene->instance_count == 0 && !add_loose_meshes(import, fates)))
        return false;
    if (scene->instance_count == 0)
        return rtu_fail(import->error, "it holds no triangles%s",
                        scene->skipped_faces           ? ", only points or lines"
                        : import->from->mNumAnimations ? ", only animation"
                                                       : "");

    assert(import->names);
    qsort(import->names, scene->node_count, sizeof *import->names, compare_names);
    return import_used_meshes(import, fates) && rtu_scene_import_motions(import);
}

bool rtu_scene_from_assimp(rtu_scene *scene, const struct aiScene *from, rtu_error *error)
{
    rtu_scene_import import = {.from = from, .scene = scene, .error = error};
    mesh_fate *fates = calloc(from->mNumMeshes + 1U, sizeof *fates);
    *scene = (rtu_scene){.meshes = calloc(from->mNumMeshes + 1U, sizeof *scene->meshes)};
    bool imported = fates && scene->meshes ? import_all(&import, fates) : rtu_fail_no_memory(error);
    free(fates);
    free(import.names);
    return imported;
}

#endif
