/* A mesh or scene file as an engine would hold it: meshes, a tree of nodes, skins and animation. */
#ifndef RTU_IMPORT_SCENE_H
#define RTU_IMPORT_SCENE_H

#include "import/mesh.h"
#include "import/transform.h"

#define RTU_NO_NODE UINT32_MAX

typedef struct {
    double ticks;
    float value[4]; /* x, y, z, and for a rotation the quaternion's w. */
} rtu_key;

/* Keys in the order of time. Without any, the node keeps that part of its own transform. */
typedef struct {
    rtu_key *keys;
    uint32_t count;
} rtu_curve;

typedef struct {
    double ticks_per_second;
    double loop_ticks;
    rtu_curve translation;
    rtu_curve rotation;
    rtu_curve scale;
} rtu_motion;

typedef struct {
    uint32_t parent; /* An earlier node, or RTU_NO_NODE. */
    rtu_transform local;
    rtu_motion *motion; /* NULL if no animation drives it. */
    bool moves;         /* Its place changes over time, by its own motion or an ancestor's. */
} rtu_scene_node;

typedef struct {
    uint32_t node;
    rtu_transform from_mesh; /* The inverse bind matrix. */
} rtu_bone;

typedef struct {
    uint32_t bone;
    float weight;
} rtu_influence;

/* The last bone is the mesh's own node. It carries the vertices that no other bone does. */
typedef struct {
    rtu_bone *bones;
    uint32_t bone_count; /* 0 for a rigid mesh. */
    rtu_influence *influences;
    size_t *starts; /* Vertex v has the influences from starts[v] up to starts[v + 1]. */
} rtu_skin;

typedef struct {
    char *name;
    rtu_mesh mesh;
    rtu_skin skin;
} rtu_scene_mesh;

typedef struct {
    uint32_t node;
    uint32_t mesh;
} rtu_scene_instance;

/* Every mesh has triangles and an instance. */
typedef struct {
    rtu_scene_node *nodes;
    uint32_t node_count;
    rtu_scene_mesh *meshes;
    uint32_t mesh_count;
    rtu_scene_instance *instances;
    uint32_t instance_count;

    /* What was left out, or may be wrong. */
    uint64_t skipped_faces;  /* Points and lines. */
    uint32_t skipped_clips;  /* They drive nodes that an earlier clip drives. */
    uint32_t skipped_morphs; /* Animations of single vertices. */
    uint32_t unclear_names;  /* Bones and motions whose name fits no node, or several. */
} rtu_scene;

/* A scene whose loading failed is empty, and may be freed too. */
bool rtu_scene_load(rtu_scene *scene, const char *path, rtu_error *error);
void rtu_scene_free(rtu_scene *scene);
void rtu_skin_free(rtu_skin *skin);

/* Fills world with the place of each node, as the file has it before any animation. */
void rtu_scene_pose_at_rest(const rtu_scene *scene, rtu_transform *world);

/* The same at a moment of the animation, which loops. */
void rtu_scene_pose(const rtu_scene *scene, double seconds, rtu_transform *world);

/* Whether the animation changes the mesh's vertices. */
bool rtu_scene_mesh_deforms(const rtu_scene *scene, const rtu_scene_mesh *mesh);

/* Fills vertices with a skinned mesh in world space. palette has room for a transform per bone. */
void rtu_scene_skin(const rtu_scene_mesh *mesh, const rtu_transform *world, rtu_transform *palette,
                    float *vertices);

#endif
