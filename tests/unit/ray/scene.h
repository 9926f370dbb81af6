/* Small scenes on the rig, and dispatches of rays into them. */
#ifndef RTU_TESTS_RAY_SCENE_H
#define RTU_TESTS_RAY_SCENE_H

#include "support/rig.h"

/* In place, with every mask bit and no flags. */
rtu_instance_desc instance_of(const rtu_job *blas);

/* Builds a BLAS of one geometry, or a TLAS of one instance. */
rtu_job *build_blas(test_rig *rig, rtu_geometry_source geometry, uint32_t flags);
rtu_job *build_tlas(test_rig *rig, rtu_instance_desc instance);

/* An opaque, unindexed triangle in the plane at z, which faces rays that run down z. */
rtu_geometry_source wall_at(test_rig *rig, float z);

/* A dispatch that has run. tlas may be NULL. A mask of 0 stands for 0xff. */
rtu_job *dispatch_pattern(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command);
rtu_job *dispatch_given(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command,
                        const rtu_ray *rays, uint32_t count);

/* The same, not yet run. */
rtu_job *dispatch_job(test_rig *rig, const rtu_job *tlas, rtu_dispatch_rays_command command);

static inline const rtu_hit *hits_of(const rtu_job *dispatch)
{
    return (const rtu_hit *)dispatch->dest.bytes;
}

/* Repeatable, in [low, high). */
float random_between(uint64_t *state, float low, float high);

/* Loose triangles or AABBs of about this size, with centres in the cube from -1 to 1. */
rtu_geometry_source random_triangles(test_rig *rig, uint64_t *state, uint32_t count, float size);
rtu_geometry_source random_aabbs(test_rig *rig, uint64_t *state, uint32_t count, float size);

#endif
