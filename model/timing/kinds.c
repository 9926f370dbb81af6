/* The kinds of operations. */
#include "timing/kinds.h"

static const struct {
    const char *name;
    rtu_join join;
    bool is_structure_work;
} kinds[RTU_OP_KIND_COUNT] = {
    [RTU_OP_BUILD_BLAS] = {"build_blas", RTU_JOIN_BLAS_BUILDS, true},
    [RTU_OP_BUILD_TLAS] = {"build_tlas", RTU_JOIN_TLAS_BUILDS, true},
    [RTU_OP_UPDATE_BLAS] = {"update_blas", RTU_JOIN_UPDATES, true},
    [RTU_OP_UPDATE_TLAS] = {"update_tlas", RTU_JOIN_UPDATES, true},
    [RTU_OP_CLONE] = {"clone", RTU_JOIN_NOTHING, true},
    [RTU_OP_COMPACT] = {"compact", RTU_JOIN_NOTHING, true},
    [RTU_OP_SERIALIZE] = {"serialize", RTU_JOIN_NOTHING, true},
    [RTU_OP_DESERIALIZE] = {"deserialize", RTU_JOIN_NOTHING, true},
    [RTU_OP_DECODE] = {"decode", RTU_JOIN_NOTHING, true},
    [RTU_OP_EMIT] = {"emit", RTU_JOIN_NOTHING, true},
    [RTU_OP_COPY_BUFFER] = {"copy_buffer", RTU_JOIN_NOTHING, false},
    [RTU_OP_BARRIER] = {"barrier", RTU_JOIN_NOTHING, false},
    [RTU_OP_SHADER] = {"shader", RTU_JOIN_NOTHING, false},
    [RTU_OP_DISPATCH_RAYS] = {"dispatch_rays", RTU_JOIN_NOTHING, false},
};

const char *rtu_operation_kind_name(rtu_operation_kind kind)
{
    return (unsigned)kind < RTU_OP_KIND_COUNT ? kinds[kind].name : NULL;
}

rtu_join rtu_kind_join(rtu_operation_kind kind)
{
    return kinds[kind].join;
}

bool rtu_kind_is_structure_work(rtu_operation_kind kind)
{
    return kinds[kind].is_structure_work;
}
