#include "rules/claims.h"

#include "memory/journal.h"
#include "rules/hazards.h"
#include "rules/states.h"

bool rtu_check_aligned(rtu_checker *checker, rtu_rule rule, rtu_part part, rtu_address address,
                       uint32_t alignment)
{
    return alignment == 0 || address % alignment == 0 ||
           RTU_REPORT(checker, rule, "the address of %s is %" PRIu64 " past a multiple of %" PRIu32,
                      rtu_where_text(checker, part, address), address % alignment, alignment);
}

rtu_buffer *rtu_check_mapped(rtu_checker *checker, rtu_rule rule, rtu_part part,
                             rtu_address address)
{
    rtu_buffer *buffer = rtu_space_find(&checker->space, address, checker->sequence);
    if (buffer && checker->sequence < buffer->freed_sequence)
        return buffer;

    if (buffer)
        RTU_REPORT(checker, rule, "a free%s has ended the buffer that held %s",
                   rtu_line_text(checker, buffer->freed_line),
                   rtu_where_text(checker, part, address));
    else if (address == 0)
        RTU_REPORT(checker, rule, "the address of %s is null", rtu_part_text(checker, part));
    else
        RTU_REPORT(checker, rule, "no buffer holds %s", rtu_where_text(checker, part, address));
    return NULL;
}

rtu_buffer *rtu_find_usable(const rtu_checker *checker, rtu_address address)
{
    rtu_buffer *buffer = rtu_space_find(&checker->space, address, checker->sequence);
    bool is_usable = buffer && buffer->backing && checker->sequence < buffer->freed_sequence;
    return is_usable ? buffer : NULL;
}

bool rtu_check_room(rtu_checker *checker, rtu_rule rule, rtu_part part, const rtu_buffer *buffer,
                    rtu_address address, uint64_t size_bytes)
{
    uint64_t room_bytes = rtu_buffer_room(buffer, address);
    return size_bytes <= room_bytes ||
           RTU_REPORT(checker, rule,
                      "it needs %" PRIu64 " bytes for %s, but the buffer%s has only %" PRIu64
                      " from there",
                      size_bytes, rtu_where_text(checker, part, address),
                      rtu_line_text(checker, buffer->name->line), room_bytes);
}

bool rtu_check_not_opaque(rtu_checker *checker, rtu_part part, const rtu_buffer *buffer)
{
    return !buffer->holds_structures ||
           RTU_REPORT(checker, RTU_RULE_AS_OPAQUE,
                      "%s lies in %s, a buffer for structures, whose bytes are opaque",
                      rtu_part_text(checker, part), rtu_cited_text(checker, buffer->name));
}

void rtu_bring_up_to_date(rtu_checker *checker, rtu_region region, bool writes)
{
    if (!rtu_journal_is_at(region.backing, checker->sequence)) {
        rtu_settle(checker);
        rtu_journal_wind(region.backing, checker->sequence);
    } else if (rtu_hazards_is_busy(checker, region, writes)) {
        rtu_settle(checker);
    }
}

static bool add_touch(rtu_checker *checker, rtu_touch touch)
{
    if (!rtu_allocated(&checker->memory, RTU_RESERVE(checker->touches, checker->touch_capacity,
                                                     checker->touch_count + 1)))
        return false;
    checker->touches[checker->touch_count++] = touch;
    return true;
}

/* An offset that breaks the alignment is likely to be what breaks the size too: one report will do.
 */
static bool check_extent(rtu_checker *checker, const rtu_claim *claim, const rtu_buffer *buffer,
                         bool is_aligned)
{
    bool is_foreign = checker->has_foreign_sizes && claim->foreign_bytes > 0;
    if (claim->use == RTU_USE_SCRATCH && (is_foreign || !is_aligned))
        return true;
    bool has_place = rtu_buffer_room(buffer, claim->address) > 0;
    if (is_aligned)
        return (is_foreign && has_place) ||
               rtu_check_room(checker, claim->size_rule, claim->part, buffer, claim->address,
                              claim->size_bytes);
    return claim->alignment < RTU_STRUCTURE_ALIGNMENT &&
           claim->size_bytes <= rtu_buffer_room(buffer, claim->address);
}

bool rtu_claim_range(rtu_checker *checker, const rtu_claim *claim, rtu_region *region)
{
    *region = (rtu_region){0};
    if (claim->size_bytes == 0)
        return true;

    const rtu_use_info *use = &rtu_uses[claim->use];
    bool is_aligned = rtu_check_aligned(checker, claim->align_rule, claim->part, claim->address,
                                        claim->alignment);
    rtu_buffer *buffer =
        rtu_check_mapped(checker, RTU_RULE_RANGE_MAPPED, claim->part, claim->address);
    if (!buffer || !buffer->backing)
        return false;

    bool wants_bytes = use->role == RTU_ROLE_PLAIN || claim->use == RTU_USE_SHADER_WRITE;
    if (wants_bytes && !rtu_check_not_opaque(checker, claim->part, buffer))
        return false;
    bool is_in_state = rtu_states_use(checker, buffer, claim->use, claim->part);
    /* It would destroy the structures there or take them for data, and more reports would follow.
     */
    if (buffer->holds_structures && use->role != RTU_ROLE_STRUCTURE && use->role != RTU_ROLE_SHADER)
        return false;
    if (!check_extent(checker, claim, buffer, is_aligned))
        return false;

    bool is_foreign = checker->has_foreign_sizes && claim->foreign_bytes > 0;
    *region = rtu_buffer_region(buffer, claim->address,
                                is_foreign ? claim->foreign_bytes : claim->size_bytes);
    if (use->role != RTU_ROLE_SHADER)
        rtu_bring_up_to_date(checker, *region, use->writes);
    if (use->role == RTU_ROLE_INPUT && rtu_table_is_lost(*region))
        return false;

    bool needs_bytes = use->role != RTU_ROLE_SHADER && use->role != RTU_ROLE_SCRATCH &&
                       !(is_foreign && use->role == RTU_ROLE_STRUCTURE);
    return (!needs_bytes || rtu_backing_touch(buffer->backing)) &&
           add_touch(checker,
                     (rtu_touch){claim->use, !is_in_state, claim->part, buffer, *region, NULL});
}

static void report_no_structure(rtu_checker *checker, const rtu_structure_claim *claim,
                                const rtu_buffer *buffer, const rtu_structure *found,
                                uint64_t offset)
{
    if (found && found->place.offset != offset) {
        RTU_REPORT(checker, claim->valid_rule, "%s lies %" PRIu64 " bytes into the result of %s",
                   rtu_where_text(checker, claim->part, claim->address),
                   offset - found->place.offset, rtu_cited_text(checker, found->origin));
    } else if (found) {
        const rtu_ending *ending = &found->ending;
        RTU_REPORT(checker, claim->valid_rule, "%s was written by %s, but then %s%s%s",
                   rtu_where_text(checker, claim->part, claim->address),
                   rtu_cited_text(checker, found->origin), ending->cause,
                   ending->operation ? " by " : "",
                   ending->operation ? rtu_cited_text(checker, ending->operation)
                                     : rtu_line_text(checker, ending->line));
    } else if (claim->use == RTU_USE_COPY_SOURCE && !buffer->holds_structures &&
               !rtu_is_vulkan(checker)) {
        RTU_REPORT(checker, RTU_RULE_COPY_SOURCE_STATE, "%s must be in %s, but %s is in %s",
                   claim->part.text, rtu_state_text(checker, RTU_STATE_ACCELERATION_STRUCTURE),
                   rtu_cited_text(checker, buffer->name),
                   rtu_state_text(checker, buffer->state.bits));
    } else {
        RTU_REPORT(checker, claim->valid_rule, "no build or copy has written %s",
                   rtu_where_text(checker, claim->part, claim->address));
    }
}

/* buffer is what rtu_find_usable() gives for the address. */
static rtu_structure *find_structure(rtu_checker *checker, const rtu_structure_claim *claim,
                                     const rtu_buffer *buffer)
{
    rtu_region start = buffer ? rtu_buffer_region(buffer, claim->address, 1) : (rtu_region){0};
    if (buffer && rtu_range_at(&start.backing->lost, start.offset))
        return NULL;
    if (!rtu_check_aligned(checker, claim->align_rule, claim->part, claim->address,
                           RTU_STRUCTURE_ALIGNMENT))
        return NULL;
    if (!buffer) {
        rtu_check_mapped(checker, claim->valid_rule, claim->part, claim->address);
        return NULL;
    }

    if (!rtu_journal_is_at(start.backing, checker->sequence))
        rtu_bring_up_to_date(checker, start, false);
    rtu_structure *found = rtu_table_find(start.backing, start.offset);
    if (found && found->is_blob)
        found = NULL;
    if (found && found->place.offset == start.offset &&
        rtu_structure_is_live(found, checker->sequence))
        return found;
    report_no_structure(checker, claim, buffer, found, start.offset);
    return NULL;
}

rtu_structure *rtu_check_structure(rtu_checker *checker, const rtu_structure_claim *claim)
{
    return find_structure(checker, claim, rtu_find_usable(checker, claim->address));
}

rtu_structure *rtu_claim_structure(rtu_checker *checker, const rtu_structure_claim *claim)
{
    rtu_buffer *buffer = rtu_find_usable(checker, claim->address);
    rtu_structure *structure = find_structure(checker, claim, buffer);
    if (!structure || structure->last_claim_step == checker->now.step)
        return structure;

    if (structure->is_pending)
        rtu_settle(checker);
    structure->last_claim_step = checker->now.step;
    bool is_in_state = rtu_states_use(checker, buffer, claim->use, claim->part);
    rtu_touch touch = {claim->use, !is_in_state, claim->part, buffer, structure->place, structure};
    return add_touch(checker, touch) && !checker->memory.host_exhausted ? structure : NULL;
}

static rtu_rule overlap_rule(rtu_use written, rtu_use other)
{
    if (written == RTU_USE_SCRATCH || other == RTU_USE_SCRATCH)
        return RTU_RULE_SCRATCH_OVERLAP;
    if (written == RTU_USE_BUILD_DEST && other == RTU_USE_UPDATE_SOURCE)
        return RTU_RULE_UPDATE_OVERLAP;
    bool is_copy = written == RTU_USE_COPY_DEST || written == RTU_USE_BLOB_DEST ||
                   written == RTU_USE_PLAIN_DEST;
    return is_copy ? RTU_RULE_COPY_OVERLAP : RTU_RULE_DEST_OVERLAP;
}

static const char *touch_text(rtu_checker *checker, const rtu_touch *touch)
{
    const rtu_buffer *buffer = touch->buffer;
    rtu_address address = buffer->address + (touch->region.offset - buffer->backing_offset);
    return rtu_text(checker, "%s (%" PRIu64 " bytes)",
                    rtu_where_text(checker, touch->part, address), touch->region.size_bytes);
}

static bool check_disjoint(rtu_checker *checker, const rtu_touch *written, const rtu_touch *other)
{
    rtu_region a = written->region;
    rtu_region b = other->region;
    if (a.backing != b.backing || a.offset >= rtu_region_end(b) || b.offset >= rtu_region_end(a))
        return true;

    rtu_rule rule = overlap_rule(written->use, other->use);
    return (rule == RTU_RULE_UPDATE_OVERLAP && a.offset == b.offset) ||
           RTU_REPORT(checker, rule, "%s overlaps %s", touch_text(checker, written),
                      touch_text(checker, other));
}

bool rtu_check_overlaps(rtu_checker *checker)
{
    for (size_t i = 0; i < checker->touch_count; i++) {
        const rtu_touch *written = &checker->touches[i];
        if (!rtu_uses[written->use].writes)
            continue;
        for (size_t j = 0; j < checker->touch_count; j++) {
            if (j != i && !check_disjoint(checker, written, &checker->touches[j]))
                return false;
        }
    }
    return true;
}

void rtu_mark_lost(rtu_checker *checker, rtu_address address, uint64_t size_bytes)
{
    const rtu_buffer *buffer = rtu_find_usable(checker, address);
    if (!buffer)
        return;

    /* Even past the end of its buffer, the address may be used again. */
    rtu_region region = rtu_buffer_region(buffer, address, size_bytes);
    region.size_bytes = rtu_max(region.size_bytes, rtu_min(size_bytes, 1));
    rtu_table_set_lost(region, true);
}

bool rtu_check_pool(rtu_checker *checker, rtu_pool *pool, rtu_part part, uint64_t size_bytes)
{
    if (!rtu_pool_has_capacity(pool, size_bytes))
        rtu_memory_reclaim(&checker->memory);
    bool has_gap = rtu_pool_has_gap(pool, size_bytes);
    if (has_gap && rtu_pool_has_capacity(pool, size_bytes))
        return true;

    bool is_tolerated = has_gap && checker->has_foreign_sizes;
    if (is_tolerated && pool->used_bytes > pool->capacity_bytes)
        return true; /* The allocation that passed the capacity has warned. */
    RTU_REPORT_AS(
        checker, RTU_RULE_OUT_OF_MEMORY, is_tolerated ? RTU_SEVERITY_WARNING : RTU_SEVERITY_ERROR,
        "%s needs %" PRIu64 " bytes, but %" PRIu64 " of the %s pool's %" PRIu64 " are in use",
        part.text, size_bytes, pool->used_bytes,
        pool == &checker->memory.pools[RTU_POOL_FAST] ? "fast" : "standard", pool->capacity_bytes);
    return is_tolerated;
}
