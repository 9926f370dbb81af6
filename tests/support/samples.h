/* Small made-up inputs for the rig, and a set of structures that covers every kind of tree. */
#ifndef RTU_TESTS_SAMPLES_H
#define RTU_TESTS_SAMPLES_H

#include "support/rig.h"

/* A bumpy indexed grid of 2 * side * side triangles. Each pose moves its vertices differently. */
rtu_geometry_source test_sample_grid(test_rig *rig, uint32_t side, uint32_t pose);

/* Scattered and turned instances of a BLAS. With gaps, every seventh is null, from the fourth. */
rtu_instance_desc *test_sample_instances(test_rig *rig, rtu_address blas, uint32_t count,
                                         uint32_t pose, bool gaps);

typedef struct {
    const char *name;
    test_primitive_kind kind;
    uint32_t size; /* A grid's side, or the number of AABBs or instances. */
    uint32_t flags;
    enum {
        TEST_ALL_ACTIVE,
        TEST_SOME_INACTIVE, /* A BLAS also gets an empty and a further geometry. */
        TEST_NONE_ACTIVE
    } activity;
} test_sample;

extern const test_sample test_samples[];
extern const size_t test_sample_count;

/* A build that is ready to run. Poses of one sample differ only as an update allows. */
rtu_job *test_sample_job(test_rig *rig, const test_sample *sample, uint32_t more_flags,
                         uint32_t pose);

#endif
