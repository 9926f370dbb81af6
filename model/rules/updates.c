#include "rules/updates.h"

#include "bvh/exchange.h"
#include "bvh/sizes.h"
#include "rules/claims.h"
#include "rules/inputs.h"

static const char *build_flags_text(rtu_checker *checker, uint32_t flags)
{
    static const rtu_flag_name names[] = {{RTU_BUILD_ALLOW_UPDATE, "allow_update"},
                                          {RTU_BUILD_ALLOW_COMPACTION, "allow_compaction"},
                                          {RTU_BUILD_PREFER_FAST_TRACE, "prefer_fast_trace"},
                                          {RTU_BUILD_PREFER_FAST_BUILD, "prefer_fast_build"},
                                          {RTU_BUILD_MINIMIZE_MEMORY, "minimize_memory"},
                                          {0, "none"}};
    return rtu_flags_text(checker, names, flags & ~(uint32_t)RTU_BUILD_PERFORM_UPDATE);
}

/* The tree stays as it was built, so the update runs with the source's flags, less any it drops. */
static uint32_t check_flags(rtu_checker *checker, uint32_t flags, const rtu_structure *source)
{
    uint32_t source_flags = source->descriptor.info.flags | RTU_BUILD_PERFORM_UPDATE;
    uint32_t dropped = source_flags & ~flags;
    uint32_t may_drop = rtu_is_vulkan(checker) ? 0 : RTU_BUILD_ALLOW_UPDATE;
    uint32_t changed = (flags ^ source_flags) & ~may_drop;
    bool only_drops_compaction = changed == RTU_BUILD_ALLOW_COMPACTION && (dropped & changed);
    if (changed != 0)
        RTU_REPORT_AS(checker, RTU_RULE_UPDATE_FLAGS_MATCH,
                      only_drops_compaction ? rtu_vulkan_severity(checker) : RTU_SEVERITY_ERROR,
                      "its flags are %s, but those of its source, from %s, are %s",
                      build_flags_text(checker, flags), rtu_cited_text(checker, source->origin),
                      build_flags_text(checker, source_flags));
    return source_flags & ~(dropped & (may_drop | RTU_BUILD_ALLOW_COMPACTION));
}

/* One field of one geometry, or of the inputs, in the update and in its source. */
typedef struct {
    rtu_checker *checker;
    const rtu_structure *source;
    uint32_t geometry;
} comparison;

static bool check_field(const comparison *compared, rtu_rule rule, const char *field,
                        uint64_t value, uint64_t source_value)
{
    rtu_checker *checker = compared->checker;
    return value == source_value || RTU_REPORT(checker, rule,
                                               "the %s of geometry %" PRIu32 " is %" PRIu64
                                               ", but was %" PRIu64 " in its source, from %s",
                                               field, compared->geometry, value, source_value,
                                               rtu_cited_text(checker, compared->source->origin));
}

static bool check_triangles(const comparison *compared, const rtu_triangles_desc *now,
                            const rtu_triangles_desc *before)
{
    rtu_checker *checker = compared->checker;
    return check_field(compared, RTU_RULE_UPDATE_GEOMETRY_MATCH, "vertex format",
                       now->vertex_format, before->vertex_format) &&
           check_field(compared, RTU_RULE_UPDATE_GEOMETRY_MATCH, "index format", now->index_format,
                       before->index_format) &&
           check_field(compared, RTU_RULE_UPDATE_COUNT_MATCH, "vertex count", now->vertex_count,
                       before->vertex_count) &&
           check_field(compared, RTU_RULE_UPDATE_COUNT_MATCH, "index count", now->index_count,
                       before->index_count) &&
           ((now->transform != 0) == (before->transform != 0) ||
            RTU_REPORT(checker, RTU_RULE_UPDATE_TRANSFORM_NULL,
                       "geometry %" PRIu32 " has %s transform, unlike in its source, from %s",
                       compared->geometry, now->transform ? "a" : "no",
                       rtu_cited_text(checker, compared->source->origin)));
}

static bool check_geometry(const comparison *compared, const rtu_geometry_desc *now)
{
    const rtu_geometry_desc *before =
        &compared->source->descriptor.geometries[compared->geometry].desc;
    if (!check_field(compared, RTU_RULE_UPDATE_GEOMETRY_MATCH, "type", now->type, before->type) ||
        !check_field(compared, RTU_RULE_UPDATE_GEOMETRY_MATCH, "value of the flags", now->flags,
                     before->flags))
        return false;
    if (now->type == RTU_GEOMETRY_TRIANGLES)
        return check_triangles(compared, &now->triangles, &before->triangles);
    return check_field(compared, RTU_RULE_UPDATE_COUNT_MATCH, "AABB count", now->aabbs.count,
                       before->aabbs.count);
}

static bool check_descs(rtu_checker *checker, const rtu_build_inputs *inputs,
                        const rtu_structure *source)
{
    bool is_tlas = inputs->type == RTU_TOP_LEVEL;
    uint64_t source_count =
        is_tlas ? source->descriptor.info.primitives : source->descriptor.geometry_count;
    if (inputs->count != source_count)
        return RTU_REPORT(checker, RTU_RULE_UPDATE_COUNT_MATCH,
                          "its count of %s is %" PRIu32 ", but that of its source, from %s, is "
                          "%" PRIu64,
                          is_tlas ? "instances" : "geometries", inputs->count,
                          rtu_cited_text(checker, source->origin), source_count);

    bool is_same = true;
    for (uint32_t i = 0; !is_tlas && i < inputs->count; i++)
        is_same &=
            check_geometry(&(comparison){checker, source, i}, rtu_inputs_geometry(inputs, i));
    return is_same;
}

static void check_patched_pointers(rtu_checker *checker, const rtu_structure *tlas)
{
    const rtu_rule rule = RTU_RULE_DESERIALIZE_BLAS_MISSING;
    for (uint32_t i = 0; i < tlas->descriptor.info.primitives && !checker->is_reported[rule]; i++) {
        rtu_structure_claim claim = {RTU_USE_INSTANCE_BLAS,
                                     RTU_NUMBERED("the BLAS of deserialized instance", i),
                                     rtu_tlas_blas_address(tlas->span.bytes, i), rule, rule};
        const rtu_structure *blas = claim.address ? rtu_check_structure(checker, &claim) : NULL;
        if (blas && blas->is_pending)
            rtu_settle(checker);
        if (blas)
            rtu_check_type(checker, rule, claim.part, claim.address, blas, RTU_BOTTOM_LEVEL);
    }
    /* The update's own instances most likely name the same missing BLAS. */
    if (checker->is_reported[rule])
        checker->is_reported[RTU_RULE_INSTANCE_BLAS_VALID] = true;
}

const rtu_structure *rtu_claim_update_source(rtu_checker *checker, const rtu_build_desc *desc,
                                             uint32_t *flags)
{
    if (desc->source == 0) {
        RTU_REPORT(checker, RTU_RULE_UPDATE_SOURCE_ALIGN, "it has perform_update, but no source");
        return NULL;
    }
    rtu_structure_claim claim = {RTU_USE_UPDATE_SOURCE, RTU_PART("the source"), desc->source,
                                 RTU_RULE_UPDATE_SOURCE_ALIGN, RTU_RULE_UPDATE_SOURCE_VALID};
    const rtu_structure *source = rtu_claim_structure(checker, &claim);
    if (!source || !rtu_check_type(checker, claim.valid_rule, claim.part, claim.address, source,
                                   desc->inputs.type))
        return NULL;
    if (!(source->descriptor.info.flags & RTU_BUILD_ALLOW_UPDATE)) {
        RTU_REPORT(checker, RTU_RULE_UPDATE_NOT_ALLOWED,
                   "%s was written by %s with the flags %s, without allow_update",
                   rtu_where_text(checker, claim.part, claim.address),
                   rtu_cited_text(checker, source->origin),
                   build_flags_text(checker, source->descriptor.info.flags));
        return NULL;
    }

    *flags = check_flags(checker, desc->inputs.flags, source);
    if (!check_descs(checker, &desc->inputs, source))
        return NULL;
    if (source->is_deserialized && desc->inputs.type == RTU_TOP_LEVEL)
        check_patched_pointers(checker, source);
    return source;
}
