#include "rules/enhanced.h"

#include "rules/states.h"

#define STRUCTURE_ACCESS (RTU_ACCESS_STRUCTURE_READ | RTU_ACCESS_STRUCTURE_WRITE)
#define STRUCTURE_WORK (RTU_SYNC_BUILD_STRUCTURE | RTU_SYNC_COPY_STRUCTURE)
#define TRACING_WORK (RTU_SYNC_COMPUTE_SHADING | RTU_SYNC_RAYTRACING | RTU_SYNC_ALL_SHADING)
#define SYNC_CLEAR_UNORDERED_ACCESS_VIEW 0x8000U

static const char *sync_text(rtu_checker *checker, uint32_t sync)
{
    static const rtu_flag_name names[] = {
        {RTU_SYNC_ALL, "all"},
        {RTU_SYNC_COMPUTE_SHADING, "compute_shading"},
        {RTU_SYNC_RAYTRACING, "raytracing"},
        {RTU_SYNC_COPY, "copy"},
        {RTU_SYNC_ALL_SHADING, "all_shading"},
        {RTU_SYNC_NON_PIXEL_SHADING, "non_pixel_shading"},
        {RTU_SYNC_EMIT_POSTBUILD, "emit_raytracing_acceleration_structure_postbuild_info"},
        {RTU_SYNC_BUILD_STRUCTURE, "build_raytracing_acceleration_structure"},
        {RTU_SYNC_COPY_STRUCTURE, "copy_raytracing_acceleration_structure"},
        {RTU_SYNC_SPLIT, "split"},
        {0, "none"}};
    return rtu_flags_text(checker, names, sync);
}

static const char *access_text(rtu_checker *checker, uint32_t access)
{
    static const rtu_flag_name names[] = {
        {RTU_ACCESS_UNORDERED_ACCESS, "unordered_access"},
        {RTU_ACCESS_SHADER_RESOURCE, "shader_resource"},
        {RTU_ACCESS_COPY_DEST, "copy_dest"},
        {RTU_ACCESS_COPY_SOURCE, "copy_source"},
        {RTU_ACCESS_STRUCTURE_READ, "raytracing_acceleration_structure_read"},
        {RTU_ACCESS_STRUCTURE_WRITE, "raytracing_acceleration_structure_write"},
        {RTU_ACCESS_NO_ACCESS, "no_access"},
        {0, "common"}};
    return rtu_flags_text(checker, names, access);
}

/* The accesses that none of these sync scopes can make. */
static uint32_t unmatched_accesses(uint32_t sync, uint32_t access)
{
    static const struct {
        uint32_t access;
        uint32_t sync;
    } makers[] = {
        {RTU_ACCESS_STRUCTURE_WRITE, TRACING_WORK | STRUCTURE_WORK},
        {RTU_ACCESS_STRUCTURE_READ, TRACING_WORK | STRUCTURE_WORK | RTU_SYNC_EMIT_POSTBUILD},
        {RTU_ACCESS_SHADER_RESOURCE, RTU_SYNC_ANY_SHADER | STRUCTURE_WORK},
        {RTU_ACCESS_UNORDERED_ACCESS, RTU_SYNC_ANY_SHADER | STRUCTURE_WORK |
                                          RTU_SYNC_EMIT_POSTBUILD |
                                          SYNC_CLEAR_UNORDERED_ACCESS_VIEW},
        {RTU_ACCESS_COPY_DEST | RTU_ACCESS_COPY_SOURCE, RTU_SYNC_COPY}};

    uint32_t unmatched = 0;
    for (size_t i = 0; i < RTU_COUNT_OF(makers); i++) {
        if (!(sync & (makers[i].sync | RTU_SYNC_ALL | RTU_SYNC_SPLIT)))
            unmatched |= access & makers[i].access;
    }
    return unmatched;
}

static bool check_side(rtu_checker *checker, const char *side, uint32_t sync, uint32_t access)
{
    bool needs_no_access = sync == RTU_SYNC_NONE || (access & RTU_ACCESS_NO_ACCESS);
    if (needs_no_access && access != RTU_ACCESS_NO_ACCESS && !rtu_is_vulkan(checker))
        return RTU_REPORT(checker, RTU_RULE_BARRIER_SYNC_NONE, "sync_%s is %s, but access_%s is %s",
                          side, sync_text(checker, sync), side, access_text(checker, access));

    uint32_t unmatched = unmatched_accesses(sync, access);
    return unmatched == 0 ||
           RTU_REPORT(checker, RTU_RULE_BARRIER_ACCESS_SYNC,
                      "access_%s has %s, which no work in sync_%s, %s, can make", side,
                      access_text(checker, unmatched), side, sync_text(checker, sync));
}

static bool check_structure_access(rtu_checker *checker, const rtu_buffer *buffer,
                                   const rtu_enhanced_command *barrier)
{
    uint32_t access = (barrier->access_before | barrier->access_after) & STRUCTURE_ACCESS;
    if (access == 0)
        return true;
    if (checker->list_type == RTU_LIST_COPY)
        return RTU_REPORT(checker, RTU_RULE_BARRIER_AS_ACCESS, "it names %s on a copy list",
                          access_text(checker, access));
    return !buffer || buffer->holds_structures || rtu_is_vulkan(checker) ||
           RTU_REPORT(checker, RTU_RULE_BARRIER_AS_ACCESS,
                      "it names %s, but %s is no buffer for structures",
                      access_text(checker, access), rtu_cited_text(checker, buffer->name));
}

/* With the narrower scopes that the wide ones stand for. */
static uint32_t widened(uint32_t sync)
{
    if (sync & RTU_SYNC_ALL)
        return UINT32_MAX;
    if (sync & RTU_SYNC_ALL_SHADING)
        return sync | RTU_SYNC_ANY_SHADER;
    if (sync & RTU_SYNC_NON_PIXEL_SHADING)
        return sync | RTU_SYNC_COMPUTE_SHADING | RTU_SYNC_RAYTRACING;
    return sync;
}

static bool check_history(rtu_checker *checker, const rtu_buffer *buffer,
                          const rtu_enhanced_command *barrier)
{
    const rtu_resource_state *state = &buffer->state;
    if (state->origin == RTU_STATE_FROM_TRANSITION && state->bits != RTU_STATE_COMMON)
        return RTU_REPORT(checker, RTU_RULE_BARRIER_MIX, "a legacy transition%s left '%s' in %s",
                          rtu_line_text(checker, state->changed.line), buffer->name->text,
                          rtu_state_text(checker, state->bits));
    if (!rtu_check_split(checker, buffer, barrier->sync_before & RTU_SYNC_SPLIT))
        return false;
    if (barrier->sync_before == RTU_SYNC_NONE && rtu_is_this_submission(checker, state->used))
        return RTU_REPORT(checker, RTU_RULE_BARRIER_SYNC_NONE,
                          "sync_before is none, but a command%s of this submission uses '%s'",
                          rtu_line_text(checker, state->used.line), buffer->name->text);

    uint32_t missing = state->sync_after & ~widened(barrier->sync_before);
    return missing == 0 || !rtu_is_this_submission(checker, state->enhanced) ||
           RTU_REPORT(checker, RTU_RULE_BARRIER_CHAIN,
                      "sync_before, %s, lacks %s from the sync_after of the previous barrier%s on "
                      "'%s'",
                      sync_text(checker, barrier->sync_before), sync_text(checker, missing),
                      rtu_line_text(checker, state->enhanced.line), buffer->name->text);
}

bool rtu_enhanced_apply(rtu_checker *checker, rtu_buffer *buffer,
                        const rtu_enhanced_command *barrier)
{
    bool is_valid = check_structure_access(checker, buffer, barrier) &&
                    check_side(checker, "before", barrier->sync_before, barrier->access_before) &&
                    check_side(checker, "after", barrier->sync_after, barrier->access_after);
    if (!buffer) {
        checker->global_enhanced_step = checker->now.step;
        return is_valid;
    }
    if (rtu_is_vulkan(checker))
        return is_valid;

    rtu_resource_state *state = rtu_states_current(checker, buffer);
    is_valid = is_valid && check_history(checker, buffer, barrier);
    if (state->origin != RTU_STATE_FROM_ERROR)
        state->origin = RTU_STATE_FROM_ENHANCED;
    if (rtu_can_change_state(buffer))
        state->bits = RTU_STATE_COMMON;
    state->changed = checker->now;
    state->is_split = barrier->sync_after & RTU_SYNC_SPLIT;
    state->enhanced = is_valid ? checker->now : (rtu_moment){0};
    state->sync_after = barrier->sync_after;
    return is_valid;
}
