#include "rules/states.h"

enum {
    STATE_STREAM_OUT = 0x100, /* No command here needs it, but an engine's buffers may be in it. */
    WRITE_STATES = RTU_STATE_UNORDERED_ACCESS | RTU_STATE_COPY_DEST | STATE_STREAM_OUT |
                   RTU_STATE_ACCELERATION_STRUCTURE,
    KNOWN_STATES = WRITE_STATES | RTU_STATE_GENERIC_READ
};

const char *rtu_state_text(rtu_checker *checker, uint32_t state)
{
    static const rtu_flag_name names[] = {
        {RTU_STATE_GENERIC_READ, "generic_read"},
        {RTU_STATE_VERTEX_AND_CONSTANT_BUFFER, "vertex_and_constant_buffer"},
        {RTU_STATE_INDEX_BUFFER, "index_buffer"},
        {RTU_STATE_UNORDERED_ACCESS, "unordered_access"},
        {RTU_STATE_NON_PIXEL_SHADER_RESOURCE, "non_pixel_shader_resource"},
        {RTU_STATE_PIXEL_SHADER_RESOURCE, "pixel_shader_resource"},
        {RTU_STATE_INDIRECT_ARGUMENT, "indirect_argument"},
        {RTU_STATE_COPY_DEST, "copy_dest"},
        {RTU_STATE_COPY_SOURCE, "copy_source"},
        {RTU_STATE_ACCELERATION_STRUCTURE, "raytracing_acceleration_structure"},
        {0, "common"}};
    return rtu_flags_text(checker, names, state);
}

/* COMMON for a heap whose buffers may change state. */
static uint32_t fixed_state(uint32_t heap)
{
    if (heap == RTU_HEAP_UPLOAD)
        return RTU_STATE_GENERIC_READ;
    return heap == RTU_HEAP_READBACK ? RTU_STATE_COPY_DEST : RTU_STATE_COMMON;
}

static const char *heap_text(uint32_t heap)
{
    if (heap == RTU_HEAP_GPU_UPLOAD)
        return "gpu_upload";
    return heap == RTU_HEAP_UPLOAD ? "upload" : "readback";
}

bool rtu_can_change_state(const rtu_buffer *buffer)
{
    return !buffer->holds_structures && fixed_state(buffer->heap) == RTU_STATE_COMMON;
}

static bool check_state_value(rtu_checker *checker, rtu_part part, uint32_t state)
{
    if (!rtu_check_bits(checker, part, state, KNOWN_STATES))
        return false;
    bool has_several = (state & (state - 1)) != 0;
    return !(state & WRITE_STATES) || !has_several ||
           RTU_REPORT(checker, RTU_RULE_STATE_COMBINATION,
                      "%s, %s, joins a write state with another", part.text,
                      rtu_state_text(checker, state));
}

/* The buffer then gets the flag, because one change mends all of its uses. */
static void check_uav_flag(rtu_checker *checker, rtu_buffer *buffer, rtu_rule rule)
{
    if (!(buffer->flags & RTU_RESOURCE_ALLOW_UNORDERED_ACCESS))
        RTU_REPORT(checker, rule, "%s needs unordered access, but its flags are 0x%" PRIx32,
                   rtu_cited_text(checker, buffer->name), buffer->flags);
    buffer->flags |= RTU_RESOURCE_ALLOW_UNORDERED_ACCESS;
}

static void create_for_structures(rtu_checker *checker, rtu_buffer *buffer)
{
    buffer->holds_structures = true;
    buffer->state.bits = RTU_STATE_ACCELERATION_STRUCTURE;
    if (buffer->heap == RTU_HEAP_DEFAULT || buffer->heap == RTU_HEAP_CUSTOM)
        check_uav_flag(checker, buffer, RTU_RULE_AS_UAV_FLAG);
    else
        RTU_REPORT(checker, RTU_RULE_AS_HEAP_DEFAULT, "it is for structures, but in the %s heap",
                   heap_text(buffer->heap));
}

static bool report_fixed_state(rtu_checker *checker, const rtu_buffer *buffer, uint32_t state)
{
    return RTU_REPORT(checker, RTU_RULE_HEAP_FIXED_STATE,
                      "'%s' is in the %s heap, so it stays in %s and cannot be put in %s",
                      buffer->name->text, heap_text(buffer->heap),
                      rtu_state_text(checker, fixed_state(buffer->heap)),
                      rtu_state_text(checker, state));
}

void rtu_states_create(rtu_checker *checker, rtu_buffer *buffer, const rtu_buffer_command *command)
{
    bool has_heap = command->heap != 0 && rtu_check_enum(checker, RTU_PART("the heap"),
                                                         command->heap, RTU_HEAP_GPU_UPLOAD);
    buffer->heap = has_heap ? command->heap : RTU_HEAP_DEFAULT;
    uint32_t fixed = fixed_state(buffer->heap);
    uint32_t allowed_flags = fixed ? 0 : RTU_RESOURCE_ALLOW_UNORDERED_ACCESS;
    buffer->flags = command->has_flags ? command->flags : allowed_flags;
    buffer->state = (rtu_resource_state){.bits = fixed, .changed = checker->now};
    if (rtu_is_vulkan(checker))
        return;

    bool is_valid = check_state_value(checker, RTU_PART("its state"), command->state);
    if (command->state & RTU_STATE_ACCELERATION_STRUCTURE ||
        buffer->flags & RTU_RESOURCE_ACCELERATION_STRUCTURE) {
        create_for_structures(checker, buffer);
    } else if (is_valid && fixed) {
        is_valid =
            !(command->state & ~fixed) || report_fixed_state(checker, buffer, command->state);
    } else if (is_valid) {
        if (command->state == RTU_STATE_UNORDERED_ACCESS)
            check_uav_flag(checker, buffer, RTU_RULE_UAV_FLAG);
        if (checker->profile == RTU_PROFILE_XBOX)
            buffer->state.bits = command->state;
    }
    if (!is_valid)
        buffer->state.origin = RTU_STATE_FROM_ERROR;
}

rtu_resource_state *rtu_states_current(const rtu_checker *checker, rtu_buffer *buffer)
{
    rtu_resource_state *state = &buffer->state;
    bool can_decay =
        state->origin == RTU_STATE_FROM_PROMOTION || state->origin == RTU_STATE_FROM_TRANSITION;
    if (checker->profile == RTU_PROFILE_WINDOWS && can_decay && !state->is_split &&
        state->changed.step <= checker->queues[state->changed.queue].submitted_step) {
        state->bits = RTU_STATE_COMMON;
        state->origin = RTU_STATE_FROM_CREATION;
        state->shaded = (rtu_moment){0};
    }
    return state;
}

/* Enhanced barriers know no states, and one on all buffers takes over those without a legacy one.
 */
static bool is_stateless(const rtu_checker *checker, const rtu_buffer *buffer)
{
    const rtu_resource_state *state = &buffer->state;
    bool has_legacy_state =
        state->origin == RTU_STATE_FROM_TRANSITION && state->bits != RTU_STATE_COMMON;
    return rtu_can_change_state(buffer) &&
           (state->origin == RTU_STATE_FROM_ENHANCED ||
            (!has_legacy_state && checker->global_enhanced_step > state->changed.step));
}

static bool promote(const rtu_checker *checker, rtu_buffer *buffer, uint32_t needed)
{
    rtu_resource_state *state = &buffer->state;
    if (!rtu_can_change_state(buffer) || needed == RTU_STATE_ACCELERATION_STRUCTURE)
        return false;
    if (checker->profile != RTU_PROFILE_WINDOWS)
        return state->bits == RTU_STATE_COMMON && checker->list_type == RTU_LIST_COPY;

    bool only_reads = !((state->bits | needed) & WRITE_STATES);
    if (state->bits != RTU_STATE_COMMON &&
        !(state->origin == RTU_STATE_FROM_PROMOTION && only_reads))
        return false;
    state->bits |= needed;
    state->origin = RTU_STATE_FROM_PROMOTION;
    state->changed = checker->now;
    return true;
}

static const char *current_text(rtu_checker *checker, const rtu_buffer *buffer)
{
    const rtu_resource_state *state = &buffer->state;
    const char *cause = "";
    if (state->origin == RTU_STATE_FROM_PROMOTION || state->origin == RTU_STATE_FROM_TRANSITION)
        cause = rtu_text(checker, " since its %s%s",
                         state->origin == RTU_STATE_FROM_PROMOTION ? "promotion" : "transition",
                         rtu_line_text(checker, state->changed.line));
    return rtu_text(checker, "%s is in %s%s", rtu_cited_text(checker, buffer->name),
                    rtu_state_text(checker, state->bits), cause);
}

static bool check_no_barrier_forbids(rtu_checker *checker, const rtu_buffer *buffer, rtu_part part)
{
    const rtu_resource_state *state = &buffer->state;
    if (state->is_split)
        return RTU_REPORT(checker, RTU_RULE_SPLIT_BARRIER_PENDING,
                          "it uses '%s' for %s before the end of the split barrier%s",
                          buffer->name->text, rtu_part_text(checker, part),
                          rtu_line_text(checker, state->changed.line));
    return state->sync_after != RTU_SYNC_NONE || rtu_is_vulkan(checker) ||
           !rtu_is_this_submission(checker, state->enhanced) ||
           RTU_REPORT(checker, RTU_RULE_BARRIER_SYNC_NONE,
                      "it uses '%s' for %s in the same submission as the barrier%s whose "
                      "sync_after is none",
                      buffer->name->text, rtu_part_text(checker, part),
                      rtu_line_text(checker, state->enhanced.line));
}

/* Whatever state the trace left the buffer in, a shader can only have written it as a UAV. */
static bool check_not_shaded(rtu_checker *checker, const rtu_buffer *buffer, rtu_use use,
                             rtu_part part)
{
    const rtu_use_info *info = &rtu_uses[use];
    rtu_moment shaded = buffer->state.shaded;
    return info->role != RTU_ROLE_INPUT || shaded.step == 0 || is_stateless(checker, buffer) ||
           RTU_REPORT(checker, info->state_rule,
                      "%s must be in %s, but a shader%s has written %s as unordered_access, and no "
                      "transition has followed",
                      rtu_part_text(checker, part), rtu_state_text(checker, info->state),
                      rtu_line_text(checker, shaded.line), rtu_cited_text(checker, buffer->name));
}

bool rtu_states_use(rtu_checker *checker, rtu_buffer *buffer, rtu_use use, rtu_part part)
{
    const rtu_use_info *info = &rtu_uses[use];
    rtu_resource_state *state = rtu_states_current(checker, buffer);
    state->used = checker->now;
    if (!check_no_barrier_forbids(checker, buffer, part))
        return false;
    if (rtu_is_vulkan(checker) || state->origin == RTU_STATE_FROM_ERROR)
        return true;

    /* A structure that lies in the wrong kind of buffer was reported when it was written. */
    bool is_structure = info->role == RTU_ROLE_STRUCTURE;
    if (is_structure && !info->writes)
        return true;

    if (use == RTU_USE_SHADER_WRITE && rtu_can_change_state(buffer))
        state->shaded = checker->now;
    if (!check_not_shaded(checker, buffer, use, part))
        return false;

    bool is_allowed = (state->bits & info->state) ||
                      (!is_structure && is_stateless(checker, buffer)) ||
                      promote(checker, buffer, info->state) || info->role == RTU_ROLE_SHADER;
    if (is_allowed && info->state == RTU_STATE_UNORDERED_ACCESS)
        check_uav_flag(checker, buffer, RTU_RULE_UAV_FLAG);
    return is_allowed ||
           RTU_REPORT(checker, info->state_rule, "%s must be in %s, but %s",
                      rtu_part_text(checker, part), rtu_state_text(checker, info->state),
                      current_text(checker, buffer));
}

bool rtu_check_split(rtu_checker *checker, const rtu_buffer *buffer, bool is_end)
{
    if (is_end == buffer->state.is_split)
        return true;
    if (is_end)
        return RTU_REPORT(checker, RTU_RULE_SPLIT_BARRIER_PENDING,
                          "it ends a split barrier on '%s', but none has begun",
                          buffer->name->text);
    return RTU_REPORT(checker, RTU_RULE_SPLIT_BARRIER_PENDING,
                      "the split barrier on '%s'%s has not ended", buffer->name->text,
                      rtu_line_text(checker, buffer->state.changed.line));
}

static const char *change_text(rtu_checker *checker, uint32_t before, uint32_t after)
{
    return rtu_text(checker, "from %s to %s", rtu_state_text(checker, before),
                    rtu_state_text(checker, after));
}

static bool check_transition_allowed(rtu_checker *checker, const rtu_buffer *buffer,
                                     const rtu_transition_command *transition)
{
    if (!rtu_check_enum(checker, RTU_PART("the split"), transition->split, RTU_SPLIT_END))
        return false;
    if (buffer->holds_structures ||
        (transition->before | transition->after) & RTU_STATE_ACCELERATION_STRUCTURE)
        return RTU_REPORT(checker, RTU_RULE_AS_NO_TRANSITION, "it goes %s, and %s",
                          change_text(checker, transition->before, transition->after),
                          current_text(checker, buffer));
    if (!rtu_can_change_state(buffer))
        return report_fixed_state(checker, buffer, transition->after);
    return check_state_value(checker, RTU_PART("the state before"), transition->before) &&
           check_state_value(checker, RTU_PART("the state after"), transition->after);
}

static void check_state_before(rtu_checker *checker, const rtu_buffer *buffer,
                               const rtu_transition_command *transition)
{
    const rtu_resource_state *state = &buffer->state;
    if (state->origin == RTU_STATE_FROM_ERROR ||
        !rtu_check_split(checker, buffer, transition->split == RTU_SPLIT_END))
        return;

    if (state->is_split) {
        if (transition->before != state->split_before || transition->after != state->bits)
            RTU_REPORT(checker, RTU_RULE_SPLIT_BARRIER_PENDING,
                       "it goes %s, but the half that began it%s went %s",
                       change_text(checker, transition->before, transition->after),
                       rtu_line_text(checker, state->changed.line),
                       change_text(checker, state->split_before, state->bits));
        return;
    }

    bool is_promotable = checker->profile == RTU_PROFILE_WINDOWS && state->bits == RTU_STATE_COMMON;
    bool may_be_common = transition->before == RTU_STATE_COMMON && is_stateless(checker, buffer);
    if (transition->before != state->bits && !is_promotable && !may_be_common)
        RTU_REPORT(checker, RTU_RULE_STATE_BEFORE, "it starts from %s, but %s",
                   rtu_state_text(checker, transition->before), current_text(checker, buffer));
}

void rtu_states_transition(rtu_checker *checker, rtu_buffer *buffer,
                           const rtu_transition_command *transition)
{
    if (rtu_is_vulkan(checker))
        return;

    rtu_resource_state *state = rtu_states_current(checker, buffer);
    if (!check_transition_allowed(checker, buffer, transition)) {
        state->origin = RTU_STATE_FROM_ERROR;
        state->is_split = false;
        return;
    }
    check_state_before(checker, buffer, transition);
    if (transition->after == RTU_STATE_UNORDERED_ACCESS)
        check_uav_flag(checker, buffer, RTU_RULE_UAV_FLAG);

    *state = (rtu_resource_state){.bits = transition->after,
                                  .origin = RTU_STATE_FROM_TRANSITION,
                                  .changed = checker->now,
                                  .used = state->used,
                                  .is_split = transition->split == RTU_SPLIT_BEGIN,
                                  .split_before = transition->before};
}
