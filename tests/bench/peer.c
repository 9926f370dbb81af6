#include "peer.h"

#if RTU_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <stdlib.h>
#include <string.h>

#include "measure.h"

struct peer {
    RTCDevice device;
    size_t count;
    RTCScene *scenes;
};

const char *peer_version(void)
{
    return RTC_VERSION_STRING;
}

const char *peer_mode_name(peer_mode mode)
{
    static const char *const NAMES[] = {"Embree MEDIUM", "Embree LOW", "Embree refit"};
    return NAMES[mode];
}

static void on_error(void *context, enum RTCError code, const char *message)
{
    (void)context;
    bench_fail("Embree error %d: %s", (int)code, message);
}

/* Embree's own buffers have the padding that its vector loads need. */
static void upload(RTCGeometry geometry, enum RTCBufferType type, enum RTCFormat format,
                   const void *triples, size_t count)
{
    const size_t stride_bytes = 12;
    memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, stride_bytes, count), triples,
           count * stride_bytes);
}

static RTCScene create_scene(RTCDevice device, const rtu_mesh *mesh, peer_mode mode)
{
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    upload(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh->vertices, mesh->vertex_count);
    upload(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh->indices, mesh->index_count / 3);

    /* Only a low-quality scene heeds its geometry's quality; a dynamic one keeps its memory. */
    if (mode != PEER_MEDIUM) {
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryBuildQuality(geometry, mode == PEER_LOW ? RTC_BUILD_QUALITY_LOW
                                                              : RTC_BUILD_QUALITY_REFIT);
    }
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    return scene;
}

peer *peer_create(const rtu_mesh *meshes, size_t count, peer_mode mode)
{
    peer *embree = bench_allocate(1, sizeof *embree);
    embree->device = rtcNewDevice("threads=1");
    if (!embree->device)
        bench_fail("Embree does not start");
    rtcSetDeviceErrorFunction(embree->device, on_error, NULL);

    embree->count = count;
    embree->scenes = bench_allocate(count, sizeof(RTCScene));
    for (size_t i = 0; i < count; i++)
        embree->scenes[i] = create_scene(embree->device, &meshes[i], mode);
    return embree;
}

void peer_destroy(peer *embree)
{
    for (size_t i = 0; i < embree->count; i++)
        rtcReleaseScene(embree->scenes[i]);
    rtcReleaseDevice(embree->device);
    free(embree->scenes);
    free(embree);
}

void peer_build(void *context)
{
    peer *embree = context;
    for (size_t i = 0; i < embree->count; i++) {
        RTCGeometry geometry = rtcGetGeometry(embree->scenes[i], 0);
        rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(geometry);
        rtcCommitScene(embree->scenes[i]);
    }
}

static void intersect(RTCScene scene, struct RTCRayHit *query)
{
#if RTU_EMBREE_MAJOR >= 4
    rtcIntersect1(scene, query, NULL);
#else
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, query);
#endif
}

void peer_trace(void *context)
{
    const peer_rays *work = context;
    for (uint32_t i = 0; i < work->set.count; i++) {
        const rtu_ray *ray = &work->set.rays[i];
        struct RTCRayHit query = {
            .ray = {ray->origin[0], ray->origin[1], ray->origin[2], ray->t_min, ray->direction[0],
                    ray->direction[1], ray->direction[2], .tfar = ray->t_max, .mask = UINT32_MAX},
            .hit = {.primID = RTU_NO_INDEX, .geomID = RTC_INVALID_GEOMETRY_ID}};
        intersect(work->embree->scenes[0], &query);
        work->hits[i] =
            (rtu_hit){query.ray.tfar, query.hit.u, query.hit.v, .primitive = query.hit.primID};
    }
}
