/*
 * Jobs: the operations that move bytes, with their addresses already resolved and checked.
 *
 * The executor vouches for all that the CPU can know: valid enums and counts, spans large enough,
 * sources that are whole structures, an update's counts equal to its source's. A job reports what
 * only the data can tell, and is safe on any input data.
 */
#ifndef RTU_BVH_JOB_H
#define RTU_BVH_JOB_H

#include "base/threads.h"
#include "bvh/descriptor.h"
#include "config/config.h"
#include "memory/span.h"
#include "rtusim/ray.h"
#include "timing/recording.h"

/* Spans start at the desc's addresses. Those that the geometry does not use are empty. */
typedef struct {
    rtu_geometry_desc desc;
    rtu_span data; /* Vertices or AABBs. */
    rtu_span indices;
    rtu_span transform;
} rtu_geometry_source;

typedef struct {
    const uint8_t *desc; /* An rtu_instance_desc; NULL if it cannot be read. */
    uint64_t desc_physical;
    const uint8_t *blas; /* The start of a finished BLAS; NULL makes the instance inactive. */
    uint64_t blas_physical;
} rtu_instance_source;

typedef struct {
    rtu_span bytes;
    const rtu_descriptor *descriptor; /* NULL for plain bytes and blobs. */
} rtu_job_source;

typedef struct {
    uint32_t type; /* rtu_postbuild_type */
    rtu_span dest;
} rtu_job_postbuild;

typedef enum {
    RTU_FOUND_INDEX_RANGE, /* The triangle is left out; value is the index. */
    RTU_FOUND_NAN_PARTIAL, /* The primitive is left out. */
    RTU_FOUND_INDICES_CHANGED,
    RTU_FOUND_ACTIVITY_CHANGED, /* value is 1 if it came alive. It keeps its old activity. */
    RTU_FOUND_RAY_NAN,          /* primitive is the ray, which misses; likewise the next. */
    RTU_FOUND_RAY_EXTENT,
    RTU_FOUND_COUNT
} rtu_finding_type;

/* How often something was found, and the first place. A TLAS's primitives are its instances. */
typedef struct {
    uint64_t count;
    uint32_t geometry;
    uint32_t primitive;
    uint64_t value;
} rtu_finding;

enum {
    RTU_POSTBUILD_TYPES = 4
};

typedef struct {
    rtu_operation_kind kind;
    rtu_span dest;            /* Exactly the bytes that it may write; unused by an emit. */
    rtu_address dest_address; /* What the application calls dest. */
    rtu_job_source source;    /* Of a copy or an update. */

    /* Builds and updates. */
    uint32_t flags;
    uint32_t count;
    const rtu_geometry_source *geometries;
    const rtu_instance_source *instances;
    rtu_span instance_table; /* The pointers of ARRAY_OF_POINTERS; otherwise empty. */
    uint64_t scratch_physical;

    /* A build or update writes a record on itself to each; an emit, one per source to the first. */
    uint32_t postbuild_count;
    rtu_job_postbuild postbuilds[RTU_POSTBUILD_TYPES];
    const rtu_job_source *emit_sources; /* count of them */

    /*
     * A dispatch of rays. source is its TLAS and dest its hits; either may be empty. instances
     * gives the BLAS of each of the TLAS's instances.
     */
    rtu_dispatch_rays_command dispatch;
    rtu_span rays;
    bool wants_picture;

    /* Results, all zero beforehand. The caller clears the descriptor and the recording. */
    rtu_descriptor descriptor; /* Of the structure written, if any. */
    rtu_finding findings[RTU_FOUND_COUNT];
    rtu_recording recording;
    rtu_ray_info ray_info; /* The caller frees its pixels. */
} rtu_job;

static inline uint64_t rtu_dispatch_threads(const rtu_dispatch_rays_command *command)
{
    if (command->pattern == RTU_PATTERN_GIVEN)
        return command->count;
    return (uint64_t)command->width * command->height * command->depth;
}

/* Host threads and working memory for jobs, kept warm from one to the next. */
typedef struct rtu_workshop rtu_workshop;

/* config and threads must outlive it. NULL when the host is out of memory. */
rtu_workshop *rtu_workshop_create(const rtu_config *config, rtu_threads *threads, bool use_avx2,
                                  bool timing_off);
void rtu_workshop_destroy(rtu_workshop *workshop);

/*
 * Runs jobs in any order or at once, so none may write bytes that another reads or writes. Scratch
 * is only an address: its bytes are never touched. False when the host is out of memory.
 */
bool rtu_workshop_run(rtu_workshop *workshop, rtu_job *const *jobs, size_t count,
                      uint32_t sample_mask);

#endif
