/* The rules of build inputs: what the descs say, and the memory that they point at. */
#ifndef RTU_RULES_INPUTS_H
#define RTU_RULES_INPUTS_H

#include "bvh/job.h"
#include "rules/checker.h"

#define RTU_MAX_DESCS ((uint64_t)1 << 24)

/* All that can be told without addresses. The other checks need inputs that have passed it. */
bool rtu_check_inputs(rtu_checker *checker, const rtu_build_inputs *inputs);

/* Fills in a source for each geometry of a BLAS. */
bool rtu_claim_geometries(rtu_checker *checker, const rtu_build_inputs *inputs,
                          rtu_geometry_source *sources);

typedef struct {
    rtu_instance_source *sources; /* The caller provides one, zeroed, for each instance. */
    rtu_span table;
    bool lacks_instances; /* Some are inactive only because of an error. */
} rtu_instance_list;

bool rtu_claim_instances(rtu_checker *checker, const rtu_build_inputs *inputs,
                         rtu_instance_list *list);

/* Finds the BLAS of each instance of a TLAS that is traced. sources starts out zeroed. */
bool rtu_claim_traced_blases(rtu_checker *checker, rtu_structure *tlas,
                             rtu_instance_source *sources);

/* Checks that a structure, found at the address, is of this rtu_structure_type. */
bool rtu_check_type(rtu_checker *checker, rtu_rule rule, rtu_part part, rtu_address address,
                    const rtu_structure *structure, uint32_t type);

#endif
