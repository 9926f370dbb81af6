/* XXH3 at the speed of the host's widest vectors. */
#ifndef RTU_BVH_DIGEST_H
#define RTU_BVH_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

RTU_VEC_DECLARE(uint64_t, rtu_digest, const void *bytes, size_t size_bytes);

#endif
