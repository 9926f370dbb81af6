/* Triangle meshes, from files and from generated shapes. */
#ifndef RTU_IMPORT_MESH_H
#define RTU_IMPORT_MESH_H

#include "rtusim/rtusim.h"

enum {
    RTU_MESH_MAX_TRIANGLES = 100000000
};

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

/* Exactly that many triangles, the same on every machine. The seed varies soup and city. */
bool rtu_mesh_generate(rtu_mesh *mesh, rtu_shape shape, uint64_t triangles, uint64_t seed,
                       rtu_error *error);

/*
 * Fills moved with the vertices, displaced along each axis by a wave that the seed picks. Its
 * height is amount times the mesh's longest side, and its phase is in radians.
 */
void rtu_mesh_deform(const rtu_mesh *mesh, double amount, double phase, uint64_t seed,
                     float *moved);

/* An opaque geometry desc for the mesh, without the addresses of its vertices and indices. */
rtu_geometry_desc rtu_mesh_geometry(const rtu_mesh *mesh);

/* An empty mesh with room for that much. */
bool rtu_mesh_allocate(rtu_mesh *mesh, uint64_t vertices, uint64_t triangles, rtu_error *error);

/* A mesh whose loading or generation failed is empty, and may be freed too. */
void rtu_mesh_free(rtu_mesh *mesh);

#endif
