#include "unit/ray/scene.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "import/portable_math.h"

rtu_instance_desc instance_of(const rtu_job *blas)
{
    return (rtu_instance_desc){.transform = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                               .id_and_mask = 0xffU << 24,
                               .blas = blas->dest_address};
}

rtu_job *build_blas(test_rig *rig, rtu_geometry_source geometry, uint32_t flags)
{
    return test_run(rig, test_blas_job(rig, &geometry, 1, flags));
}

rtu_job *build_tlas(test_rig *rig, rtu_instance_desc instance)
{
    return test_run(rig, test_tlas_job(rig, &instance, 1, 0));
}

rtu_geometry_source wall_at(test_rig *rig, float z)
{
    const float vertices[] = {0, 0, z, 4, 0, z, 0, 4, z};
    rtu_geometry_source wall = test_triangles(rig, vertices, 3, NULL, 0);
    wall.desc.flags = RTU_GEOMETRY_OPAQUE;
    return wall;
}

rtu_job *dispatch_job(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command)
{
    rtu_job *job = test_plain_job(rig, RTU_OP_DISPATCH_RAYS, command.count * sizeof(rtu_hit));
    if (command.count == 0)
        job->dest = (rtu_span){0};
    if (tlas) {
        job->source.bytes = tlas->dest;
        job->instances = tlas->instances;
    }
    command.mask = command.mask ? command.mask : 0xff;
    command.depth = command.depth ? command.depth : 1;
    job->dispatch = command;
    return job;
}

rtu_job *dispatch_pattern(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command)
{
    return test_run(rig, dispatch_job(rig, tlas, command));
}

rtu_job *dispatch_given(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command,
                        const rtu_ray *rays, uint32_t count)
{
    command.count = count;
    rtu_job *job = dispatch_job(rig, tlas, command);
    job->rays = test_span(rig, rays, count * sizeof *rays);
    return test_run(rig, job);
}

float random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)rtu_random_unit(state);
}

rtu_geometry_source random_triangles(test_rig *rig, uint64_t *state, uint32_t count, float size)
{
    float(*vertices)[3][3] = malloc(count * sizeof *vertices);
    cr_assert(vertices);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            float centre = random_between(state, -1, 1);
            for (uint32_t corner = 0; corner < 3; corner++)
                vertices[i][corner][axis] = centre + random_between(state, -size, size);
        }
    }
    rtu_geometry_source source = test_triangles(rig, vertices[0][0], 3 * count, NULL, 0);
    free(vertices);
    return source;
}

rtu_geometry_source random_aabbs(test_rig *rig, uint64_t *state, uint32_t count, float size)
{
    rtu_aabb *boxes = malloc(count * sizeof *boxes);
    cr_assert(boxes);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = random_between(state, -1, 1);
            boxes[i].max[axis] = boxes[i].min[axis] + random_between(state, 0, size);
        }
    }
    rtu_geometry_source source = test_aabbs(rig, boxes, count);
    free(boxes);
    return source;
}
