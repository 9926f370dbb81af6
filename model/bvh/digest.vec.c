/* Inlined here so that it is compiled for AVX2 as well; the hashes are the same either way. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "bvh/digest.h"

uint64_t RTU_VEC(rtu_digest)(const void *bytes, size_t size_bytes)
{
    return XXH3_64bits(bytes, size_bytes);
}
