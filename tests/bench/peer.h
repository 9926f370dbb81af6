/* Embree on one thread, as the peer that rates and hits are measured against. */
#ifndef RTU_BENCH_PEER_H
#define RTU_BENCH_PEER_H

#include "ray_sets.h"

typedef enum {
    PEER_MEDIUM, /* Its default: a binned SAH build. */
    PEER_LOW,    /* Its Morton builder. */
    PEER_REFIT
} peer_mode;

typedef struct peer peer;

const char *peer_version(void);
const char *peer_mode_name(peer_mode mode);

/* A scene for each mesh, not yet built. */
peer *peer_create(const rtu_mesh *meshes, size_t count, peer_mode mode);
void peer_destroy(peer *embree);

/* Builds all the scenes again, or refits them. context is the peer. */
void peer_build(void *context);

typedef struct {
    const peer *embree;
    ray_set set;
    rtu_hit *hits; /* Each gets its t, u, v and primitive. */
} peer_rays;

/* rtcIntersect1 on each ray, in the first scene. context is a peer_rays. */
void peer_trace(void *context);

#endif
