/* Rays for both rtusim and Embree, like those that dispatch_rays generates. Each is malloc'd. */
#ifndef RTU_BENCH_RAY_SETS_H
#define RTU_BENCH_RAY_SETS_H

#include "import/mesh.h"

typedef struct {
    rtu_ray *rays;
    uint32_t count;
} ray_set;

/* The diagonal of the mesh's box. */
double mesh_size(const rtu_mesh *mesh);

/* Through the default camera, in tiles of 8 x 4, of which the picture must hold a whole number. */
ray_set primary_rays(const rtu_mesh *mesh, uint32_t width, uint32_t height);

/* A cosine-weighted bounce from each ray that has a hit. */
ray_set diffuse_rays(const rtu_mesh *mesh, ray_set primary, const rtu_hit *hits);

/* From a random point of the mesh's box towards another. */
ray_set random_rays(const rtu_mesh *mesh, uint32_t count);

typedef struct {
    double at[3];
} vector;

static inline vector vector_of(const float from[3])
{
    return (vector){{from[0], from[1], from[2]}};
}

static inline vector corner_of(const rtu_mesh *mesh, uint32_t triangle, uint32_t corner)
{
    return vector_of(mesh->vertices + 3 * (size_t)mesh->indices[3 * triangle + corner % 3]);
}

static inline vector plus_times(vector a, vector b, double scale)
{
    for (int axis = 0; axis < 3; axis++)
        a.at[axis] += b.at[axis] * scale;
    return a;
}

static inline double inner(vector a, vector b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

/* A triangle's normal, or a segment's and a ray's. Of length 1 unless it is 0. */
vector normal_of(vector a, vector b);
vector triangle_normal(const rtu_mesh *mesh, uint32_t triangle);

#endif
