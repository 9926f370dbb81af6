/*
 * A rig that runs builds, updates and copies from host arrays, with no device around them.
 *
 * A job that has run stands for its result: dest, descriptor, findings and recording. The rig owns
 * every job and span, and any failure of its own fails the test.
 */
#ifndef RTU_TESTS_RIG_H
#define RTU_TESTS_RIG_H

#include "bvh/job.h"
#include "support/structure_check.h"

typedef struct test_rig test_rig;

/* All zero is one thread, timing on, and AVX2 where the host has it. */
typedef struct {
    uint32_t threads;
    bool plain;
    bool timing_off;
    uint32_t sample_mask;
    uint8_t junk;             /* Varies what new spans are filled with; it is never plain zeros. */
    const char *settings[16]; /* Keys and values by turns. */
} test_rig_options;

test_rig *test_rig_create(test_rig_options options);
void test_rig_destroy(test_rig *rig);
const rtu_config *test_rig_config(const test_rig *rig);

/* Memory of exactly this size, 256-byte aligned, with a copy of data or, for NULL, junk. */
rtu_span test_span(test_rig *rig, const void *data, uint64_t size_bytes);

/* R32G32B32_FLOAT vertices, with 32-bit indices or none. The data is copied. */
rtu_geometry_source test_triangles(test_rig *rig, const float *vertices, uint32_t vertex_count,
                                   const uint32_t *indices, uint32_t index_count);
rtu_geometry_source test_aabbs(test_rig *rig, const rtu_aabb *boxes, uint32_t count);

/* Jobs that are ready to run. An instance names a BLAS by its job's dest_address. */
rtu_job *test_blas_job(test_rig *rig, const rtu_geometry_source *geometries, uint32_t count,
                       uint32_t flags);
rtu_job *test_tlas_job(test_rig *rig, const rtu_instance_desc *instances, uint32_t count,
                       uint32_t flags);
rtu_job *test_plain_job(test_rig *rig, rtu_operation_kind kind, uint64_t dest_bytes);

/* Turns a build job into an update of source, and returns it. */
rtu_job *test_as_update(test_rig *rig, rtu_job *job, const rtu_job *source, bool in_place);

/* Returns the job. */
rtu_job *test_run(test_rig *rig, rtu_job *job);

/* Run a copy in any rtu_copy_mode but deserialize; and deserialize a blob, which must be sound. */
rtu_job *test_copy(test_rig *rig, uint32_t mode, const rtu_job *source);
rtu_job *test_deserialize(test_rig *rig, rtu_span blob);

/*
 * What a structure made from a job's inputs should hold, worked out without the model. Triangles
 * must be untransformed R32G32B32_FLOAT; for others, fill in test_contents by hand.
 */
test_contents test_contents_of(test_rig *rig, const rtu_job *inputs);

/* Fails the test unless the checker accepts the job's structure, and agrees with its descriptor. */
test_verdict test_expect_structure(const rtu_job *job, const test_contents *contents);

/* The bytes that the recorded sweeps of one access type cover within a span. */
uint64_t test_swept_bytes(const rtu_job *job, rtu_access access, rtu_span span);

#endif
