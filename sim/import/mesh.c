/* A mesh's storage, and the wave that animates it. */
#include "import/mesh.h"

#include <inttypes.h>
#include <stdlib.h>

#include "import/portable_math.h"
#include "rtusim/support.h"

bool rtu_mesh_allocate(rtu_mesh *mesh, uint64_t vertices, uint64_t triangles, rtu_error *error)
{
    *mesh = (rtu_mesh){.vertices = malloc(vertices * 3 * sizeof(float)),
                       .indices = malloc(triangles * 3 * sizeof(uint32_t))};
    if (mesh->vertices && mesh->indices)
        return true;

    rtu_mesh_free(mesh);
    return rtu_fail(error, "the host has no memory for a mesh of %" PRIu64 " triangles", triangles);
}

void rtu_mesh_free(rtu_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->indices);
    *mesh = (rtu_mesh){0};
}

rtu_geometry_desc rtu_mesh_geometry(const rtu_mesh *mesh)
{
    return (rtu_geometry_desc){.type = RTU_GEOMETRY_TRIANGLES,
                               .flags = RTU_GEOMETRY_OPAQUE,
                               .triangles = {.index_format = RTU_FORMAT_R32_UINT,
                                             .vertex_format = RTU_FORMAT_R32G32B32_FLOAT,
                                             .index_count = mesh->index_count,
                                             .vertex_count = mesh->vertex_count,
                                             .vertices.stride_bytes = sizeof(float[3])}};
}

static double longest_side(const rtu_mesh *mesh)
{
    double longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            double value = mesh->vertices[3 * i + axis];
            if (isfinite(value)) {
                low = value < low ? value : low;
                high = value > high ? value : high;
            }
        }
        longest = high - low > longest ? high - low : longest;
    }
    return longest;
}

void rtu_mesh_deform(const rtu_mesh *mesh, double amount, double phase, uint64_t seed, float *moved)
{
    double side = longest_side(mesh);
    for (size_t axis = 0; axis < 3; axis++) {
        /* One to two waves fit along the mesh. Each runs across the axis that it moves. */
        double waves = 1 + rtu_random_unit(&seed);
        double turns_per_unit = side > 0 ? waves / side : 0;
        double start_turns = rtu_random_unit(&seed) + phase / RTU_RADIANS_PER_TURN;

        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const float *rest = &mesh->vertices[3 * i];
            double across = (double)rest[(axis + 1) % 3] + rest[(axis + 2) % 3];
            double wave = rtu_sin_turns(start_turns + across * turns_per_unit);
            moved[3 * i + axis] =
                isfinite(wave) ? (float)(rest[axis] + amount * side * wave) : rest[axis];
        }
    }
}
