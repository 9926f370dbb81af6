/*
 * Builds an indexed mesh from corners, joining those at exactly the same position. assimp's own
 * welding is slow, and merges vertices that are merely close.
 */
#ifndef RTU_IMPORT_WELD_H
#define RTU_IMPORT_WELD_H

#include "import/mesh.h"

typedef struct {
    rtu_mesh *mesh;
    uint64_t *tags;  /* Of each vertex. */
    uint32_t *slots; /* Open addressing: a vertex's index plus one, or 0. */
    size_t slot_mask;
} rtu_welder;

/* Allocates the mesh, for that many triangles over at most that many different vertices. */
bool rtu_welder_open(rtu_welder *welder, rtu_mesh *mesh, uint64_t vertices, uint64_t triangles,
                     rtu_error *error);

/* Corners with different tags stay apart. Returns the corner's vertex. */
uint32_t rtu_welder_add_corner(rtu_welder *welder, const float position[3], uint64_t tag);

/* The mesh lives on. */
void rtu_welder_close(rtu_welder *welder);

#endif
