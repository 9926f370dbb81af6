/* Triangle meshes, from files and from generated shapes. */
#ifndef RTU_IMPORT_MESH_H
#define RTU_IMPORT_MESH_H

#include "rtusim/rtusim.h"

typedef struct {
    uint32_t vertex_count;
    float *vertices; /* x, y, z each */
    uint32_t index_count;
    uint32_t *indices;
    uint64_t skipped_faces; /* Points and lines. */
} rtu_mesh;

typedef enum {
    RTU_SHAPE_GRID,
    RTU_SHAPE_SPHERE,
    RTU_SHAPE_SOUP,
    RTU_SHAPE_CITY
} rtu_shape;

/* Every instance of every mesh in the file, in world space, with equal positions welded. */
bool rtu_mesh_load(rtu_mesh *mesh, const char *path, rtu_error *error);

/* Exactly that many triangles, the same on every machine. */
bool rtu_mesh_generate(rtu_mesh *mesh, rtu_shape shape, uint64_t triangles, uint64_t seed,
                       rtu_error *error);

void rtu_mesh_free(rtu_mesh *mesh);

#endif
