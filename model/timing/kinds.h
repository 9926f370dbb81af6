/* What the timeline needs to know of each kind of operation. */
#ifndef RTU_TIMING_KINDS_H
#define RTU_TIMING_KINDS_H

#include <stdbool.h>

#include "rtusim/result.h"

/* The sets of operations that the driver runs phase by phase, in the order in which it starts them.
 */
typedef enum {
    RTU_JOIN_BLAS_BUILDS,
    RTU_JOIN_TLAS_BUILDS,
    RTU_JOIN_UPDATES,
    RTU_JOIN_NOTHING
} rtu_join;

rtu_join rtu_kind_join(rtu_operation_kind kind);

/* Whether it counts towards structure_time_us. */
bool rtu_kind_is_structure_work(rtu_operation_kind kind);

#endif
