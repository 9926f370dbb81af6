#include "rules/hazards.h"

#include <stdlib.h>

/* What enhanced barriers have ordered, by kind of use. Barriers chain: one waits, a later frees. */
typedef struct rtu_scopes {
    uint64_t awaited_step[RTU_USE_COUNT];
    uint64_t ordered_step[RTU_USE_COUNT][RTU_USE_COUNT]; /* By earlier use, then later use. */
} use_scopes;

/* A logged range has the step as its weight, the operation as its owner and the use as its tag. */
static const rtu_range *latest_in(const rtu_range_map *log, rtu_region region)
{
    return rtu_range_heaviest(log, region.offset, rtu_region_end(region));
}

static bool is_unsettled(const rtu_checker *checker, const rtu_range *access)
{
    return access && access->weight > checker->settled_step;
}

bool rtu_hazards_is_busy(const rtu_checker *checker, rtu_region region, bool writes)
{
    const rtu_backing *backing = region.backing;
    if (backing->last_access_step <= checker->settled_step)
        return false;

    for (size_t queue = 0; queue < backing->log_count; queue++) {
        const rtu_access_log *log = &backing->logs[queue];
        if (is_unsettled(checker, latest_in(&log->writes, region)) ||
            (writes && is_unsettled(checker, latest_in(&log->reads, region))))
            return true;
    }
    return false;
}

static bool orders(const rtu_ordering *ordering, const rtu_range *earlier, rtu_use later)
{
    const use_scopes *scopes = ordering->scopes;
    return earlier->weight <= ordering->full_step ||
           (scopes && earlier->weight <= scopes->ordered_step[earlier->tag][later]);
}

/* A driver keeps plain copies in order, and two shaders may well write different parts. */
static bool needs_no_barrier(rtu_use earlier, rtu_use later)
{
    return earlier == later && (later == RTU_USE_PLAIN_DEST || later == RTU_USE_SHADER_WRITE);
}

static bool is_ordered(const rtu_checker *checker, uint32_t earlier_queue, const rtu_range *earlier,
                       const rtu_touch *touch)
{
    uint32_t queue = checker->now.queue;
    const rtu_queue_order *order = &checker->queues[queue];
    if (earlier->weight <= order->clock.steps[earlier_queue])
        return true;
    if (earlier_queue != queue)
        return false;

    const rtu_buffer *buffer = touch->buffer;
    return needs_no_barrier((rtu_use)earlier->tag, touch->use) ||
           orders(&order->barriers, earlier, touch->use) ||
           (queue < buffer->ordering_count &&
            orders(&buffer->orderings[queue], earlier, touch->use));
}

static rtu_rule hazard_rule(const rtu_use_info *earlier, const rtu_use_info *later)
{
    if (earlier->role == RTU_ROLE_SCRATCH || later->role == RTU_ROLE_SCRATCH)
        return RTU_RULE_HAZARD_SCRATCH;
    if (earlier->role == RTU_ROLE_STRUCTURE || later->role == RTU_ROLE_STRUCTURE) {
        if (!earlier->writes)
            return RTU_RULE_HAZARD_AS_WAR;
        return later->writes ? RTU_RULE_HAZARD_AS_WAW : RTU_RULE_HAZARD_AS_RAW;
    }
    if (earlier->role == RTU_ROLE_OUTPUT)
        return RTU_RULE_HAZARD_READBACK;
    if (earlier->role == RTU_ROLE_INPUT || later->role == RTU_ROLE_INPUT)
        return RTU_RULE_HAZARD_INPUT;
    return later->role == RTU_ROLE_OUTPUT ? RTU_RULE_HAZARD_READBACK : RTU_RULE_HAZARD_BUFFER;
}

static const char *conflict_text(rtu_checker *checker, const rtu_range *earlier,
                                 const rtu_touch *touch)
{
    const rtu_buffer *buffer = touch->buffer;
    uint64_t start = rtu_max(earlier->start, touch->region.offset);
    uint64_t end = rtu_min(earlier->end, rtu_region_end(touch->region));
    rtu_address address = buffer->address + (start - buffer->backing_offset);
    return rtu_text(checker, "it %s %s while %s may still be %s %" PRIu64 " of those bytes, at %s",
                    rtu_uses[touch->use].writes ? "writes" : "reads",
                    rtu_part_text(checker, touch->part), rtu_label_text(checker, earlier->owner),
                    rtu_uses[earlier->tag].writes ? "writing" : "reading", end - start,
                    rtu_address_text(checker, address));
}

/* True if the access is in order with the touch. */
static bool check_against(rtu_checker *checker, uint32_t queue, const rtu_range *earlier,
                          const rtu_touch *touch)
{
    if (!earlier || is_ordered(checker, queue, earlier, touch))
        return true;
    if (queue != checker->now.queue)
        return RTU_REPORT(
            checker, RTU_RULE_HAZARD_CROSS_QUEUE, "%s, and no fence orders queue '%s' after '%s'",
            conflict_text(checker, earlier, touch), checker->queues[checker->now.queue].name->text,
            checker->queues[queue].name->text);

    rtu_rule rule = hazard_rule(&rtu_uses[earlier->tag], &rtu_uses[touch->use]);
    return RTU_REPORT(checker, rule, "%s", conflict_text(checker, earlier, touch));
}

static bool check_touch(rtu_checker *checker, const rtu_touch *touch)
{
    const rtu_backing *backing = touch->region.backing;
    for (uint32_t queue = 0; queue < backing->log_count; queue++) {
        const rtu_access_log *log = &backing->logs[queue];
        if (!check_against(checker, queue, latest_in(&log->writes, touch->region), touch))
            return false;
        if (rtu_uses[touch->use].writes &&
            !check_against(checker, queue, latest_in(&log->reads, touch->region), touch))
            return false;
    }
    return true;
}

static void log_touch(rtu_checker *checker, const rtu_touch *touch, rtu_label *operation)
{
    rtu_backing *backing = touch->region.backing;
    rtu_moment now = checker->now;
    if (!rtu_extend(&checker->memory, &backing->logs, &backing->log_count, now.queue + 1,
                    sizeof *backing->logs))
        return;

    rtu_access_log *log = &backing->logs[now.queue];
    rtu_range access = {touch->region.offset, rtu_region_end(touch->region), now.step, operation,
                        touch->use};
    rtu_range_map *map = rtu_uses[touch->use].writes ? &log->writes : &log->reads;
    rtu_allocated(&checker->memory, rtu_range_assign(map, access));
    backing->last_access_step = now.step;
}

void rtu_hazards_commit(rtu_checker *checker, rtu_label *operation)
{
    /* One barrier on a buffer mends all of a command's hazards on it, such as an update's two. */
    const rtu_buffer *reported = NULL;
    for (size_t i = 0; i < checker->touch_count; i++) {
        const rtu_touch *touch = &checker->touches[i];
        if (touch->is_excused || (touch->buffer != reported && !check_touch(checker, touch)))
            reported = touch->buffer;
    }
    for (size_t i = 0; i < checker->touch_count; i++)
        log_touch(checker, &checker->touches[i], operation);
}

static bool covers_work(uint32_t sync, const rtu_use_info *use)
{
    return (sync & (RTU_SYNC_ALL | use->sync)) != 0;
}

static bool covers_access(uint32_t access, const rtu_use_info *use)
{
    return access == RTU_ACCESS_COMMON || (access & use->access) != 0;
}

/* After a read, waiting is enough. After a write, the accesses on both sides must be named too. */
static void add_scopes(use_scopes *scopes, const use_scopes *global,
                       const rtu_enhanced_command *barrier, uint64_t step)
{
    for (size_t before = 0; before < RTU_USE_COUNT; before++) {
        const rtu_use_info *earlier = &rtu_uses[before];
        uint64_t *awaited_step = &scopes->awaited_step[before];
        if (global)
            *awaited_step = rtu_max(*awaited_step, global->awaited_step[before]);
        if (covers_work(barrier->sync_before, earlier) &&
            (!earlier->writes || covers_access(barrier->access_before, earlier)))
            *awaited_step = step;

        for (size_t after = 0; after < RTU_USE_COUNT; after++) {
            const rtu_use_info *later = &rtu_uses[after];
            if (covers_work(barrier->sync_after, later) &&
                (!earlier->writes || covers_access(barrier->access_after, later)))
                scopes->ordered_step[before][after] = *awaited_step;
        }
    }
}

void rtu_hazards_barrier(rtu_checker *checker, rtu_buffer *buffer,
                         const rtu_enhanced_command *scopes)
{
    rtu_moment now = checker->now;
    rtu_ordering *global = &checker->queues[now.queue].barriers;
    if (buffer && !rtu_extend(&checker->memory, &buffer->orderings, &buffer->ordering_count,
                              now.queue + 1, sizeof *buffer->orderings))
        return;

    rtu_ordering *ordering = buffer ? &buffer->orderings[now.queue] : global;
    if (!scopes) {
        ordering->full_step = now.step;
        return;
    }
    if (!ordering->scopes)
        ordering->scopes = calloc(1, sizeof *ordering->scopes);
    if (rtu_allocated(&checker->memory, ordering->scopes != NULL))
        add_scopes(ordering->scopes, global->scopes, scopes, now.step);
}

void rtu_hazards_submit(rtu_checker *checker, uint32_t queue)
{
    rtu_queue_order *order = &checker->queues[queue];
    order->submitted_step = checker->now.step;
    if (!rtu_is_vulkan(checker))
        order->clock.steps[queue] = checker->now.step;
}

rtu_clock rtu_hazards_clock(const rtu_checker *checker, uint32_t queue)
{
    rtu_clock clock = checker->queues[queue].clock;
    clock.steps[queue] = checker->now.step;
    return clock;
}

void rtu_hazards_wait(rtu_checker *checker, uint32_t queue, const rtu_clock *ended)
{
    rtu_clock *clock = &checker->queues[queue].clock;
    for (size_t i = 0; i < RTU_MAX_QUEUES; i++)
        clock->steps[i] = rtu_max(clock->steps[i], ended->steps[i]);
}
