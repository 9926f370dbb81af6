#include "base/vector.h"

#define LANE(bits, lane)                                                                           \
    (((bits) >> (lane)&1U) * (lane) << 4 * __builtin_popcount((bits) & ((1U << (lane)) - 1)))
#define PACK(bits)                                                                                 \
    (LANE(bits, 1) | LANE(bits, 2) | LANE(bits, 3) | LANE(bits, 4) | LANE(bits, 5) |               \
     LANE(bits, 6) | LANE(bits, 7))
#define PACK4(first) PACK(first), PACK((first) + 1), PACK((first) + 2), PACK((first) + 3)
#define PACK16(first) PACK4(first), PACK4((first) + 4), PACK4((first) + 8), PACK4((first) + 12)
#define PACK64(first)                                                                              \
    PACK16(first), PACK16((first) + 16), PACK16((first) + 32), PACK16((first) + 48)

const uint32_t rtu_packed_lanes[256] = {PACK64(0U), PACK64(64U), PACK64(128U), PACK64(192U)};
