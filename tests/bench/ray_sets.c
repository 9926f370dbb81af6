#include "ray_sets.h"

#include "import/portable_math.h"
#include "measure.h"
#include "ray/view.h"

static rtu_box box_of(const rtu_mesh *mesh)
{
    rtu_box box = rtu_box_empty();
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const float *at = mesh->vertices + 3 * (size_t)mesh->indices[i];
        box = rtu_box_merge(box, (rtu_box){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}});
    }
    return box;
}

double mesh_size(const rtu_mesh *mesh)
{
    return rtu_view_of(&(rtu_camera){0}, box_of(mesh), 1, 1).scene_size;
}

vector normal_of(vector a, vector b)
{
    vector normal;
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] = a.at[(axis + 1) % 3] * b.at[(axis + 2) % 3] -
                          a.at[(axis + 2) % 3] * b.at[(axis + 1) % 3];
    double length = sqrt(inner(normal, normal));
    return plus_times((vector){{0}}, normal, length > 0 ? 1 / length : 0);
}

vector triangle_normal(const rtu_mesh *mesh, uint32_t triangle)
{
    vector first = corner_of(mesh, triangle, 0);
    return normal_of(plus_times(corner_of(mesh, triangle, 1), first, -1),
                     plus_times(corner_of(mesh, triangle, 2), first, -1));
}

static rtu_ray ray_of(vector origin, vector direction)
{
    rtu_ray ray = {.t_max = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        ray.origin[axis] = (float)origin.at[axis];
        ray.direction[axis] = (float)direction.at[axis];
    }
    return ray;
}

ray_set primary_rays(const rtu_mesh *mesh, uint32_t width, uint32_t height)
{
    rtu_view view = rtu_view_of(&(rtu_camera){0}, box_of(mesh), width, height);
    ray_set set = {bench_allocate((size_t)width * height, sizeof(rtu_ray)), width * height};
    for (uint32_t i = 0; i < set.count; i++) {
        uint32_t x = i / 32 % (width / 8) * 8 + i % 8;
        uint32_t y = i / 32 / (width / 8) * 4 + i / 8 % 4;
        vector in_row = plus_times(vector_of(view.corner), vector_of(view.right), x + 0.5);
        set.rays[i] =
            ray_of(vector_of(view.eye), plus_times(in_row, vector_of(view.down), y + 0.5));
    }
    return set;
}

ray_set diffuse_rays(const rtu_mesh *mesh, ray_set primary, const rtu_hit *hits)
{
    ray_set set = {bench_allocate(primary.count, sizeof(rtu_ray)), 0};
    double lift = 1e-5 * mesh_size(mesh);
    uint64_t state = 1;

    for (uint32_t i = 0; i < primary.count; i++) {
        if (hits[i].primitive == RTU_NO_INDEX)
            continue;
        vector sight = vector_of(primary.rays[i].direction);
        vector normal = triangle_normal(mesh, hits[i].primitive);
        double side = inner(normal, sight) < 0 ? 1 : -1;
        vector point = plus_times(vector_of(primary.rays[i].origin), sight, hits[i].t);

        double z = 2 * rtu_random_unit(&state) - 1;
        double turns = rtu_random_unit(&state);
        double radius = sqrt(1 - z * z);
        vector random = {{radius * rtu_cos_turns(turns), radius * rtu_sin_turns(turns), z}};
        set.rays[set.count++] =
            ray_of(plus_times(point, normal, side * lift), plus_times(random, normal, side));
    }
    return set;
}

ray_set random_rays(const rtu_mesh *mesh, uint32_t count)
{
    rtu_box box = box_of(mesh);
    ray_set set = {bench_allocate(count, sizeof(rtu_ray)), count};
    uint64_t state = 2;
    for (uint32_t i = 0; i < count; i++) {
        vector ends[2];
        for (int k = 0; k < 6; k++)
            ends[k / 3].at[k % 3] =
                box.min[k % 3] + (box.max[k % 3] - box.min[k % 3]) * rtu_random_unit(&state);
        set.rays[i] = ray_of(ends[0], plus_times(ends[1], ends[0], -1));
    }
    return set;
}
