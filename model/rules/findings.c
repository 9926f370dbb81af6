#include "rules/findings.h"

static rtu_rule rule_of(rtu_finding_type type, const rtu_job *job)
{
    switch (type) {
    case RTU_FOUND_INDEX_RANGE:
        return RTU_RULE_INDEX_RANGE;
    case RTU_FOUND_NAN_PARTIAL:
        return RTU_RULE_NAN_PARTIAL;
    case RTU_FOUND_INDICES_CHANGED:
        return RTU_RULE_UPDATE_INDEX_MATCH;
    case RTU_FOUND_RAY_NAN:
        return RTU_RULE_RAY_NAN;
    case RTU_FOUND_RAY_EXTENT:
        return RTU_RULE_RAY_EXTENT;
    default:
        return job->kind == RTU_OP_UPDATE_TLAS ? RTU_RULE_UPDATE_INSTANCE_ACTIVITY
                                               : RTU_RULE_UPDATE_ACTIVITY;
    }
}

static const char *fault_text(rtu_checker *checker, rtu_rule rule, const rtu_job *job,
                              const rtu_finding *found)
{
    if (rule == RTU_RULE_RAY_NAN || rule == RTU_RULE_RAY_EXTENT)
        return rtu_text(checker, "ray %" PRIu32 " has %s, and so misses", found->primitive,
                        rule == RTU_RULE_RAY_NAN ? "a NaN" : "a TMin below 0 or above its TMax");
    if (rule == RTU_RULE_UPDATE_INSTANCE_ACTIVITY)
        return rtu_text(checker, "instance %" PRIu32 " has %s, unlike in the source",
                        found->primitive, found->value ? "a BLAS" : "a null BLAS");
    if (rule == RTU_RULE_UPDATE_INDEX_MATCH)
        return rtu_text(checker, "the indices of geometry %" PRIu32 " differ from the source's",
                        found->geometry);

    const rtu_geometry_desc *geometry = &job->geometries[found->geometry].desc;
    const char *primitive = rtu_text(checker, "%s %" PRIu32 " of geometry %" PRIu32,
                                     geometry->type == RTU_GEOMETRY_AABBS ? "AABB" : "triangle",
                                     found->primitive, found->geometry);
    if (rule == RTU_RULE_INDEX_RANGE)
        return rtu_text(checker, "%s has the index %" PRIu64 ", but the vertex count is %" PRIu32,
                        primitive, found->value, geometry->triangles.vertex_count);
    if (rule == RTU_RULE_NAN_PARTIAL)
        return rtu_text(checker, "%s has a NaN, but not in x, so it is neither valid nor inactive",
                        primitive);
    return rtu_text(checker, "%s is %s, unlike in the source", primitive,
                    found->value ? "active" : "inactive");
}

/* A primitive that was left out for a fault also looks switched off, and a bad index changed. */
static bool follows_from_another(rtu_rule rule, const rtu_job *job, bool lacks_instances)
{
    const rtu_finding *found = job->findings;
    switch (rule) {
    case RTU_RULE_UPDATE_INSTANCE_ACTIVITY:
        return lacks_instances;
    case RTU_RULE_UPDATE_INDEX_MATCH:
        return found[RTU_FOUND_INDEX_RANGE].count > 0 &&
               found[RTU_FOUND_INDEX_RANGE].geometry == found[RTU_FOUND_INDICES_CHANGED].geometry;
    case RTU_RULE_UPDATE_ACTIVITY:
        return found[RTU_FOUND_INDEX_RANGE].count > 0 || found[RTU_FOUND_NAN_PARTIAL].count > 0 ||
               found[RTU_FOUND_INDICES_CHANGED].count > 0;
    case RTU_RULE_NAN_PARTIAL:
        return !job->geometries; /* In an instance's transform: instance-singular. */
    default:
        return false;
    }
}

void rtu_report_findings(rtu_checker *checker, const rtu_subject *subject, const rtu_job *job,
                         bool lacks_instances)
{
    for (size_t type = 0; type < RTU_FOUND_COUNT; type++) {
        const rtu_finding *found = &job->findings[type];
        rtu_rule rule = rule_of((rtu_finding_type)type, job);
        if (found->count == 0 || follows_from_another(rule, job, lacks_instances))
            continue;

        rtu_severity severity = rule == RTU_RULE_UPDATE_INSTANCE_ACTIVITY
                                    ? rtu_vulkan_severity(checker)
                                    : RTU_SEVERITY_ERROR;
        if (rtu_diagnostics_count(&checker->diagnostics, rule, severity, subject->line))
            rtu_diagnostics_deliver(&checker->diagnostics, rule, severity, subject,
                                    rtu_text(checker, "%s%s", fault_text(checker, rule, job, found),
                                             rtu_others_text(checker, found->count)));
    }
}
