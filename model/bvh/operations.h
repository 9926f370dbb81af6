/* What the workshop runs for each kind of job. */
#ifndef RTU_BVH_OPERATIONS_H
#define RTU_BVH_OPERATIONS_H

#include "bvh/runner.h"

/* Each writes the job's dest and, where that is a structure, fills in its descriptor. */
void rtu_run_build(rtu_runner *runner);
void rtu_run_update(rtu_runner *runner);
void rtu_run_clone(rtu_runner *runner);
void rtu_run_compact(rtu_runner *runner);
void rtu_run_serialize(rtu_runner *runner);
void rtu_run_deserialize(rtu_runner *runner);
void rtu_run_decode(rtu_runner *runner);
void rtu_run_copy_buffer(rtu_runner *runner);

/* In ray/. Writes the hits, if any, and the job's ray_info. */
void rtu_run_dispatch_rays(rtu_runner *runner);

/* Writes the job's postbuild records: an emit's, or those of the build or update that just ran. */
void rtu_run_postbuild(rtu_runner *runner);

#endif
