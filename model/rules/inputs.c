/* Build flags, limits and geometry descs. Instances are in instances.c. */
#include "rules/inputs.h"

#include "bvh/sizes.h"
#include "bvh/vertex.h"
#include "rules/claims.h"

#define MAX_PRIMITIVES ((uint64_t)1 << 29)

enum {
    KNOWN_BUILD_FLAGS = 2 * RTU_BUILD_PERFORM_UPDATE - 1,
    KNOWN_GEOMETRY_FLAGS = RTU_GEOMETRY_OPAQUE | RTU_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION,
    BOTH_PREFERENCES = RTU_BUILD_PREFER_FAST_TRACE | RTU_BUILD_PREFER_FAST_BUILD,
    TRANSFORM_BYTES = 48,
    TRANSFORM_ALIGNMENT = 16,
    AABB_ALIGNMENT = 8,
    PACKED_STRIDE_BYTES = 4
};

static bool check_limit(rtu_checker *checker, rtu_rule rule, const char *things, uint64_t count,
                        uint64_t dxr_limit)
{
    uint64_t limit = rtu_is_vulkan(checker) ? dxr_limit - 1 : dxr_limit;
    return count <= limit ||
           RTU_REPORT(checker, rule, "it has %" PRIu64 " %s, but the limit is %" PRIu64, count,
                      things, limit);
}

/* Only the low half of a stride counts. */
static uint32_t stride_of(rtu_strided_address data)
{
    return (uint32_t)data.stride_bytes;
}

static void check_stride(rtu_checker *checker, rtu_rule rule, uint32_t index,
                         rtu_strided_address data, uint32_t alignment)
{
    if (stride_of(data) % alignment != 0)
        RTU_REPORT(checker, rule,
                   "geometry %" PRIu32 " has a stride of %" PRIu32
                   " bytes, which is no multiple of %" PRIu32,
                   index, stride_of(data), alignment);
}

static bool check_vertices(rtu_checker *checker, const rtu_triangles_desc *desc, uint32_t index)
{
    rtu_vertex_format format = rtu_vertex_format_of(desc->vertex_format);
    if (format.bits == 0)
        return RTU_REPORT(checker, RTU_RULE_VERTEX_FORMAT,
                          "geometry %" PRIu32 " has vertices of DXGI format %" PRIu32
                          ", which builds do not take",
                          index, desc->vertex_format);

    if (desc->vertex_format != RTU_FORMAT_R10G10B10A2_UNORM)
        check_stride(checker, RTU_RULE_VERTEX_STRIDE_ALIGN, index, desc->vertices,
                     format.align_bytes);
    else if (stride_of(desc->vertices) != PACKED_STRIDE_BYTES)
        RTU_REPORT(checker, RTU_RULE_VERTEX_STRIDE_PACKED,
                   "geometry %" PRIu32 " has r10g10b10a2_unorm vertices %" PRIu32
                   " bytes apart, not 4",
                   index, stride_of(desc->vertices));
    return true;
}

static bool check_indices(rtu_checker *checker, const rtu_triangles_desc *desc, uint32_t index)
{
    bool has_format = desc->index_format != RTU_FORMAT_UNKNOWN;
    if (has_format ? rtu_index_bytes(desc->index_format) == 0 : desc->indices != 0)
        return RTU_REPORT(checker, RTU_RULE_INDEX_FORMAT,
                          "geometry %" PRIu32 " has indices of DXGI format %" PRIu32, index,
                          desc->index_format);
    if (desc->indices == 0 && desc->index_count > 0)
        return RTU_REPORT(checker, RTU_RULE_INDEX_COUNT_NULL,
                          "geometry %" PRIu32 " has an index count of %" PRIu32
                          ", but no index buffer",
                          index, desc->index_count);
    /* An empty geometry may have null pointers, whatever its formats. */
    if (desc->indices == 0 && has_format && desc->vertex_count > 0)
        return RTU_REPORT(checker, RTU_RULE_INDEX_FORMAT,
                          "geometry %" PRIu32 " has the index format %" PRIu32
                          ", but no index buffer",
                          index, desc->index_format);

    uint32_t count = has_format ? desc->index_count : desc->vertex_count;
    if (count % 3 != 0)
        RTU_REPORT(checker, RTU_RULE_COUNT_MULTIPLE_3,
                   "geometry %" PRIu32 " has %" PRIu32 " %s, which leaves %" PRIu32 " unused",
                   index, count, has_format ? "indices" : "vertices", count % 3);
    return true;
}

static bool check_geometry(rtu_checker *checker, const rtu_geometry_desc *desc, uint32_t index)
{
    if (!rtu_check_enum(checker, RTU_NUMBERED("the type of geometry", index), desc->type,
                        RTU_GEOMETRY_AABBS) ||
        !rtu_check_bits(checker, RTU_NUMBERED("the flags of geometry", index), desc->flags,
                        KNOWN_GEOMETRY_FLAGS))
        return false;

    if (desc->type == RTU_GEOMETRY_AABBS) {
        check_stride(checker, RTU_RULE_AABB_ALIGN, index, desc->aabbs.boxes, AABB_ALIGNMENT);
        return true;
    }
    bool has_vertices = check_vertices(checker, &desc->triangles, index);
    return check_indices(checker, &desc->triangles, index) && has_vertices;
}

static bool check_geometries(rtu_checker *checker, const rtu_build_inputs *inputs)
{
    bool is_valid = true;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const rtu_geometry_desc *desc = rtu_inputs_geometry(inputs, i);
        if (!desc)
            return RTU_REPORT(checker, RTU_RULE_DESCS_NULL,
                              "the pointer to geometry %" PRIu32 " of %" PRIu32 " is null", i,
                              inputs->count);
        if (!check_geometry(checker, desc, i))
            is_valid = false;
        else if (is_valid && desc->type != rtu_inputs_geometry(inputs, 0)->type)
            is_valid = RTU_REPORT(checker, RTU_RULE_BLAS_ONE_TYPE,
                                  "geometry %" PRIu32 " holds %s, but geometry 0 does not", i,
                                  desc->type == RTU_GEOMETRY_AABBS ? "AABBs" : "triangles");
    }
    if (!is_valid)
        return false;

    uint64_t primitives = rtu_inputs_primitives(inputs);
    return check_limit(checker, RTU_RULE_LIMIT_PRIMITIVES, "primitives", primitives,
                       MAX_PRIMITIVES) &&
           (primitives <= RTU_MAX_BUILDABLE_PRIMITIVES ||
            RTU_REPORT(checker, RTU_RULE_MODEL_LIMIT,
                       "it has %" PRIu64 " primitives, but node pointers reach only %" PRIu64,
                       primitives, RTU_MAX_BUILDABLE_PRIMITIVES));
}

bool rtu_check_inputs(rtu_checker *checker, const rtu_build_inputs *inputs)
{
    if (!rtu_check_enum(checker, RTU_PART("the structure type"), inputs->type, RTU_BOTTOM_LEVEL) ||
        !rtu_check_enum(checker, RTU_PART("the layout"), inputs->layout,
                        RTU_LAYOUT_ARRAY_OF_POINTERS) ||
        !rtu_check_bits(checker, RTU_PART("the build flags"), inputs->flags, KNOWN_BUILD_FLAGS))
        return false;
    if ((inputs->flags & BOTH_PREFERENCES) == BOTH_PREFERENCES)
        RTU_REPORT(checker, RTU_RULE_FLAGS_TRACE_VS_BUILD,
                   "it has both prefer_fast_trace and prefer_fast_build");

    if (inputs->type == RTU_BOTTOM_LEVEL)
        return check_limit(checker, RTU_RULE_LIMIT_GEOMETRIES, "geometries", inputs->count,
                           RTU_MAX_DESCS) &&
               check_geometries(checker, inputs);
    return check_limit(checker, RTU_RULE_LIMIT_INSTANCES, "instances", inputs->count,
                       RTU_MAX_DESCS) &&
           (inputs->count == 0 || inputs->instances != 0 ||
            RTU_REPORT(checker, RTU_RULE_DESCS_NULL,
                       "the address of its %" PRIu32 " instances is null", inputs->count));
}

static bool claim_input(rtu_checker *checker, rtu_claim claim, rtu_span *span)
{
    claim.use = RTU_USE_BUILD_INPUT;
    claim.size_rule = RTU_RULE_RANGE_MAPPED;
    rtu_region region;
    bool is_claimed = rtu_claim_range(checker, &claim, &region);
    *span = rtu_region_span(region);
    return is_claimed;
}

/* The last element needs only the bytes that a build reads. */
static uint64_t strided_bytes(rtu_strided_address data, uint64_t count, uint64_t element_bytes)
{
    return count == 0 ? 0 : (count - 1) * stride_of(data) + element_bytes;
}

static bool claim_triangles(rtu_checker *checker, uint32_t index, rtu_geometry_source *source)
{
    rtu_triangles_desc *desc = &source->desc.triangles;
    rtu_vertex_format format = rtu_vertex_format_of(desc->vertex_format);
    uint32_t index_bytes = rtu_index_bytes(desc->index_format);
    desc->vertices.stride_bytes = stride_of(desc->vertices);

    uint32_t vertex_count = rtu_geometry_primitives(&source->desc) > 0 ? desc->vertex_count : 0;
    rtu_claim vertices = {.part = RTU_NUMBERED("the vertices of geometry", index),
                          .address = desc->vertices.address,
                          .size_bytes =
                              strided_bytes(desc->vertices, vertex_count, format.used_bytes),
                          .alignment = format.align_bytes,
                          .align_rule = RTU_RULE_VERTEX_ALIGN};
    rtu_claim indices = {.part = RTU_NUMBERED("the indices of geometry", index),
                         .address = desc->indices,
                         .size_bytes = (uint64_t)desc->index_count * index_bytes,
                         .alignment = index_bytes,
                         .align_rule = RTU_RULE_INDEX_ALIGN};
    rtu_claim transform = {.part = RTU_NUMBERED("the transform of geometry", index),
                           .address = desc->transform,
                           .size_bytes = desc->transform ? TRANSFORM_BYTES : 0,
                           .alignment = TRANSFORM_ALIGNMENT,
                           .align_rule = RTU_RULE_TRANSFORM_ALIGN};

    bool is_claimed = claim_input(checker, vertices, &source->data);
    is_claimed &= claim_input(checker, indices, &source->indices);
    is_claimed &= claim_input(checker, transform, &source->transform);
    return is_claimed;
}

static bool claim_aabbs(rtu_checker *checker, uint32_t index, rtu_geometry_source *source)
{
    rtu_aabbs_desc *desc = &source->desc.aabbs;
    desc->boxes.stride_bytes = stride_of(desc->boxes);
    rtu_claim boxes = {.part = RTU_NUMBERED("the AABBs of geometry", index),
                       .address = desc->boxes.address,
                       .size_bytes = strided_bytes(desc->boxes, desc->count, sizeof(rtu_aabb)),
                       .alignment = AABB_ALIGNMENT,
                       .align_rule = RTU_RULE_AABB_ALIGN};
    return claim_input(checker, boxes, &source->data);
}

bool rtu_claim_geometries(rtu_checker *checker, const rtu_build_inputs *inputs,
                          rtu_geometry_source *sources)
{
    bool is_claimed = true;
    for (uint32_t i = 0; i < inputs->count; i++) {
        rtu_geometry_source *source = &sources[i];
        *source = (rtu_geometry_source){.desc = *rtu_inputs_geometry(inputs, i)};
        is_claimed &= source->desc.type == RTU_GEOMETRY_AABBS ? claim_aabbs(checker, i, source)
                                                              : claim_triangles(checker, i, source);
    }
    return is_claimed;
}
