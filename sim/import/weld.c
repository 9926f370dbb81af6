/* Joins equal corners through a hash table of the vertices so far. */
#include "import/weld.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "rtusim/support.h"

bool rtu_welder_open(rtu_welder *welder, rtu_mesh *mesh, uint64_t vertices, uint64_t triangles,
                     rtu_error *error)
{
    if (triangles > RTU_MESH_MAX_TRIANGLES)
        return rtu_fail(error, "it has more than %d triangles", RTU_MESH_MAX_TRIANGLES);
    if (vertices > 3 * triangles)
        vertices = 3 * triangles;
    size_t slots = 2;
    while (slots < 2 * vertices)
        slots *= 2;

    *welder = (rtu_welder){.mesh = mesh,
                           .tags = malloc(slots / 2 * sizeof *welder->tags),
                           .slots = calloc(slots, sizeof *welder->slots),
                           .slot_mask = slots - 1};
    bool is_open = welder->tags && welder->slots
                       ? rtu_mesh_allocate(mesh, vertices, triangles, error)
                       : rtu_fail(error, "the host has no memory to weld its vertices");
    if (!is_open)
        rtu_welder_close(welder);
    return is_open;
}

static uint32_t find_or_add(rtu_welder *welder, const float key[3], uint64_t tag)
{
    const size_t key_bytes = sizeof(float[3]);
    rtu_mesh *mesh = welder->mesh;

    size_t slot = (XXH3_64bits(key, key_bytes) ^ tag) & welder->slot_mask;
    for (; welder->slots[slot]; slot = (slot + 1) & welder->slot_mask) {
        uint32_t vertex = welder->slots[slot] - 1;
        const void *known = &mesh->vertices[3 * (size_t)vertex];
        if (memcmp(known, (const void *)key, key_bytes) == 0 && welder->tags[vertex] == tag)
            return vertex;
    }

    uint32_t vertex = mesh->vertex_count++;
    memcpy(&mesh->vertices[3 * (size_t)vertex], key, key_bytes);
    welder->tags[vertex] = tag;
    welder->slots[slot] = vertex + 1;
    return vertex;
}

uint32_t rtu_welder_add_corner(rtu_welder *welder, const float position[3], uint64_t tag)
{
    /* Adding zero turns -0 into 0. */
    const float key[3] = {position[0] + 0.0F, position[1] + 0.0F, position[2] + 0.0F};
    uint32_t vertex = find_or_add(welder, key, tag);
    welder->mesh->indices[welder->mesh->index_count++] = vertex;
    return vertex;
}

void rtu_welder_close(rtu_welder *welder)
{
    free(welder->tags);
    free(welder->slots);
    *welder = (rtu_welder){0};
}
