/* Mesh files, read by assimp and flattened into one indexed mesh. */
#include "import/mesh.h"

#include "rtusim/support.h"

#ifdef RTU_HAVE_ASSIMP

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "import/input_file.h"
#include "import/mesh_text.h"

/* Visits every instance of every mesh: once to count, and once more with a mesh to fill. */
typedef struct {
    const struct aiScene *scene;
    uint64_t triangles;
    uint64_t vertices;
    uint64_t skipped_faces;

    rtu_mesh *mesh;
    uint32_t *weld_slots; /* Open addressing: a vertex's index plus one, or 0. */
    size_t weld_mask;
} flattener;

/* assimp's own welding is slow, and merges vertices that are merely close. */
static uint32_t weld(flattener *flat, struct aiVector3D position)
{
    /* Adding zero turns -0 into 0. */
    const float key[3] = {position.x + 0.0F, position.y + 0.0F, position.z + 0.0F};
    rtu_mesh *mesh = flat->mesh;

    size_t slot = XXH3_64bits(key, sizeof key) & flat->weld_mask;
    for (; flat->weld_slots[slot]; slot = (slot + 1) & flat->weld_mask) {
        uint32_t index = flat->weld_slots[slot] - 1;
        const void *known = &mesh->vertices[3 * (size_t)index];
        if (memcmp(known, (const void *)key, sizeof key) == 0)
            return index;
    }
    memcpy(&mesh->vertices[3 * (size_t)mesh->vertex_count], key, sizeof key);
    flat->weld_slots[slot] = ++mesh->vertex_count;
    return mesh->vertex_count - 1;
}

/* Ours rather than assimp's, whose rounding depends on how the library was compiled. */
static float row_times(const float row[4], float x, float y, float z, float w)
{
    return row[0] * x + row[1] * y + row[2] * z + row[3] * w;
}

typedef struct {
    float rows[3][4];
    bool is_identity;
} placement;

static placement place_child(const placement *parent, const struct aiMatrix4x4 *child)
{
    float local[4][4];
    memcpy(local, child, sizeof local);

    placement placed = {.is_identity = true};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            float value = row_times(parent->rows[row], local[0][column], local[1][column],
                                    local[2][column], column == 3 ? 1.0F : 0.0F);
            placed.rows[row][column] = value;
            placed.is_identity &= value == (row == column ? 1.0F : 0.0F);
        }
    }
    return placed;
}

static struct aiVector3D place_vertex(const placement *place, struct aiVector3D v)
{
    /* Multiplying by zero would spread a NaN to the other coordinates. */
    if (place->is_identity)
        return v;
    return (struct aiVector3D){row_times(place->rows[0], v.x, v.y, v.z, 1),
                               row_times(place->rows[1], v.x, v.y, v.z, 1),
                               row_times(place->rows[2], v.x, v.y, v.z, 1)};
}

static void visit_part(flattener *flat, const struct aiMesh *part, const placement *place)
{
    flat->vertices += part->mNumVertices;
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        if (face->mNumIndices != 3) {
            flat->skipped_faces++;
            continue;
        }
        flat->triangles++;
        for (int corner = 0; flat->mesh && corner < 3; corner++) {
            uint32_t index =
                weld(flat, place_vertex(place, part->mVertices[face->mIndices[corner]]));
            flat->mesh->indices[flat->mesh->index_count++] = index;
        }
    }
}

static void visit_node(flattener *flat, const struct aiNode *node, const placement *parent)
{
    /* Some readers leave holes among a node's children. */
    if (!node)
        return;

    placement place = place_child(parent, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes && flat->triangles <= RTU_MESH_MAX_TRIANGLES; i++) {
        if (node->mMeshes[i] < flat->scene->mNumMeshes)
            visit_part(flat, flat->scene->mMeshes[node->mMeshes[i]], &place);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        visit_node(flat, node->mChildren[i], &place);
}

static void visit_scene(flattener *flat)
{
    const placement world = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}, true};
    visit_node(flat, flat->scene->mRootNode, &world);
}

static bool flatten(rtu_mesh *mesh, const struct aiScene *scene, rtu_error *error)
{
    flattener count = {.scene = scene};
    visit_scene(&count);
    if (count.triangles == 0)
        return rtu_fail(error, "it holds no triangles%s",
                        count.skipped_faces ? ", only points or lines" : "");
    if (count.triangles > RTU_MESH_MAX_TRIANGLES)
        return rtu_fail(error, "it has more than %d triangles", RTU_MESH_MAX_TRIANGLES);

    uint64_t vertices = count.vertices < 3 * count.triangles ? count.vertices : 3 * count.triangles;
    size_t slots = 2;
    while (slots < 2 * vertices)
        slots *= 2;

    flattener fill = {.scene = scene, .mesh = mesh, .weld_mask = slots - 1};
    fill.weld_slots = calloc(slots, sizeof *fill.weld_slots);
    if (!fill.weld_slots)
        return rtu_fail(error, "the host has no memory to weld its vertices");

    bool allocated = rtu_mesh_allocate(mesh, vertices, count.triangles, error);
    if (allocated) {
        visit_scene(&fill);
        mesh->skipped_faces = fill.skipped_faces;
    }
    free(fill.weld_slots);
    return allocated;
}

/* Some of assimp's readers pass on any index, and its triangulation trusts them. */
static bool check_indices(const struct aiMesh *part, rtu_error *error)
{
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        if (!part->mFaces || !part->mVertices || part->mFaces[i].mNumIndices == 0)
            return rtu_fail(error, "face %u is empty; the file may be cut short", i);
        for (unsigned corner = 0; corner < part->mFaces[i].mNumIndices; corner++) {
            unsigned index = part->mFaces[i].mIndices[corner];
            if (index >= part->mNumVertices)
                return rtu_fail(error, "face %u uses vertex %u, but there are only %u", i, index,
                                part->mNumVertices);
        }
    }
    return true;
}

/* Releases the scene. */
static bool convert(rtu_mesh *mesh, const struct aiScene *scene, rtu_error *error)
{
    bool valid = true;
    for (unsigned i = 0; valid && i < scene->mNumMeshes; i++)
        valid = check_indices(scene->mMeshes[i], error);
    if (valid && scene->mNumMeshes > 0 && !aiApplyPostProcessing(scene, aiProcess_Triangulate))
        return rtu_fail(error, "its polygons cannot be split into triangles");

    valid = valid && flatten(mesh, scene, error);
    aiReleaseImport(scene);
    return valid;
}

static const struct aiScene *import_scene(const char *path, const rtu_mesh_text *text,
                                          rtu_error *error)
{
    const char *extension = strrchr(path, '.');

    /* Otherwise assimp invents triangles to show a bare skeleton. */
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene =
        text->bytes
            ? aiImportFileFromMemoryWithProperties(text->bytes, text->size_bytes, 0,
                                                   extension ? extension + 1 : "", properties)
            : aiImportFileExWithProperties(path, 0, NULL, properties);
    aiReleasePropertyStore(properties);

    if (!scene && extension && !aiIsExtensionSupported(extension))
        rtu_fail(error, "no mesh format has that extension, and a trace's name ends in .trace");
    else if (!scene)
        rtu_fail(error, "%s", aiGetErrorString());
    return scene;
}

static bool import(rtu_mesh *mesh, FILE *file, uint64_t size_bytes, const char *path,
                   rtu_error *error)
{
    rtu_mesh_text text;
    if (!rtu_mesh_text_prepare(&text, file, size_bytes, path, error))
        return false;

    const struct aiScene *scene = import_scene(path, &text, error);
    free(text.bytes);
    if (scene && convert(mesh, scene, error))
        return true;

    /* UTF-16 looks empty or damaged to assimp. Asking first would misjudge binary formats. */
    if (text.is_utf16)
        rtu_fail(error, "it is UTF-16 text; save it as UTF-8");
    return false;
}

bool rtu_mesh_load(rtu_mesh *mesh, const char *path, rtu_error *error)
{
    *mesh = (rtu_mesh){0};
    uint64_t size_bytes = 0;
    FILE *file = rtu_input_file_open(path, &size_bytes, error);
    if (!file)
        return false;

    rtu_error cause;
    bool loaded = import(mesh, file, size_bytes, path, &cause);
    fclose(file);
    return loaded || rtu_fail(error, "cannot read the mesh '%s': %s", path, cause.text);
}

#else

bool rtu_mesh_load(rtu_mesh *mesh, const char *path, rtu_error *error)
{
    *mesh = (rtu_mesh){0};
    return rtu_fail(error,
                    "cannot read the mesh '%s': this rtusim was built without assimp; rebuild it "
                    "with -DRTUSIM_ASSIMP=ON, or use a generated shape",
                    path);
}

#endif
