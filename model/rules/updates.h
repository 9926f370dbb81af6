/* The rules that tie an update to its source. */
#ifndef RTU_RULES_UPDATES_H
#define RTU_RULES_UPDATES_H

#include "rules/checker.h"

/* The source, if these inputs can update it. flags becomes those that the update runs with. */
const rtu_structure *rtu_claim_update_source(rtu_checker *checker, const rtu_build_desc *desc,
                                             uint32_t *flags);

#endif
