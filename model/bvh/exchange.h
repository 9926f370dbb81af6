/* What the executor must know of copies, blobs and postbuild info before it can run them. */
#ifndef RTU_BVH_EXCHANGE_H
#define RTU_BVH_EXCHANGE_H

#include "bvh/job.h"

/* The bytes that a copy of this structure writes, in any mode but deserialize. */
uint64_t rtu_copy_dest_bytes(uint32_t mode, const rtu_descriptor *source);

uint64_t rtu_postbuild_record_bytes(uint32_t type);

/* CheckDriverMatchingIdentifier: an rtu_identifier_status. */
uint32_t rtu_identifier_check(const rtu_config *config, const rtu_driver_identifier *identifier);

/*
 * Whether the blob at the start of these bytes is whole, and unaltered but for its pointers. Only
 * such a blob, with a compatible identifier, may be given to a deserialize job.
 */
bool rtu_blob_check(rtu_span blob, rtu_error *error);

/* The BLAS address that a finished TLAS holds for an instance; 0 for an inactive one. */
rtu_address rtu_tlas_blas_address(const uint8_t *tlas, uint32_t instance);

#endif
