#include "command/queues.h"

#include <stdlib.h>
#include <string.h>

#include "command/batch.h"
#include "command/fence.h"
#include "command/host.h"
#include "command/record.h"
#include "rules/hazards.h"

static const char *default_queue_name(uint32_t list_type)
{
    if (list_type == RTU_LIST_COMPUTE)
        return "compute";
    return list_type == RTU_LIST_COPY ? "copy" : "direct";
}

void rtu_queues_open_list(rtu_device *device, const rtu_list_command *list)
{
    rtu_checker *checker = &device->checker;
    bool is_valid = rtu_check_enum(checker, RTU_PART("the list type"), list->type, RTU_LIST_COPY);
    device->list_type = is_valid ? list->type : RTU_LIST_DIRECT;

    const char *name = list->queue ? list->queue : default_queue_name(device->list_type);
    uint32_t queue = 0;
    while (queue < device->queue_count && strcmp(checker->queues[queue].name->text, name) != 0)
        queue++;
    if (queue == RTU_MAX_QUEUES) {
        RTU_REPORT(checker, RTU_RULE_MODEL_LIMIT,
                   "there are %d queues already, so the work for '%s' stays on '%s'",
                   RTU_MAX_QUEUES, name, checker->queues[device->queue].name->text);
        return;
    }
    if (queue == device->queue_count) {
        checker->queues[queue].name = rtu_shared_text_create(0, "%s", name);
        if (!rtu_device_allocated(device, checker->queues[queue].name != NULL))
            return;
        device->queue_count++;
    }
    device->queue = queue;
}

static rtu_milestone milestone_of(const rtu_device *device, uint32_t queue)
{
    return (rtu_milestone){rtu_timeline_ticket(device->timeline, queue),
                           rtu_hazards_clock(&device->checker, queue)};
}

static void queue_wait(rtu_device *device, uint32_t queue, rtu_milestone milestone)
{
    rtu_hazards_wait(&device->checker, queue, &milestone.clock);
    rtu_device_allocated(device,
                         rtu_timeline_queue_wait(device->timeline, queue, milestone.ticket));
}

/* Queues that do not exist yet come after it too. */
static void host_wait(rtu_device *device, rtu_milestone milestone)
{
    for (uint32_t queue = 0; queue < RTU_MAX_QUEUES; queue++)
        rtu_hazards_wait(&device->checker, queue, &milestone.clock);
    rtu_device_allocated(device, rtu_timeline_host_wait(device->timeline, milestone.ticket));
}

static void execute_fence(rtu_device *device, const rtu_listed *listed)
{
    const rtu_fence_command *command = &listed->command->fence;
    rtu_batch_submit(device, listed->queue);
    rtu_fence *fence = rtu_fence_named(device, command->fence);
    if (!fence)
        return;

    if (listed->command->type == RTU_CMD_SIGNAL) {
        rtu_milestone milestone = milestone_of(device, listed->queue);
        rtu_fence_signal(device, fence, command->value, &milestone);
    } else if (command->value > 0) {
        queue_wait(device, listed->queue, rtu_fence_milestone(fence, command->value));
    }
}

static void begin(rtu_device *device, const rtu_listed *listed)
{
    rtu_checker *checker = &device->checker;
    const rtu_command *command = listed->command;
    rtu_checker_begin(checker,
                      (rtu_subject){rtu_command_words(command->type), command->name, command->line},
                      listed->sequence);
    checker->now.queue = listed->queue;
    checker->now.step++;
    checker->list_type = listed->list_type;
}

static void execute(rtu_device *device, const rtu_listed *listed)
{
    static void (*const executors[RTU_CMD_COUNT])(rtu_device *, const rtu_listed *) = {
        [RTU_CMD_BUILD] = rtu_execute_build,
        [RTU_CMD_COPY] = rtu_execute_copy,
        [RTU_CMD_EMIT] = rtu_execute_emit,
        [RTU_CMD_COPY_BUFFER] = rtu_execute_copy_buffer,
        [RTU_CMD_DISPATCH_RAYS] = rtu_execute_dispatch_rays,
        [RTU_CMD_SHADER] = rtu_execute_shader,
        [RTU_CMD_BARRIER_UAV] = rtu_execute_barrier,
        [RTU_CMD_BARRIER_TRANSITION] = rtu_execute_barrier,
        [RTU_CMD_BARRIER_ALIASING] = rtu_execute_barrier,
        [RTU_CMD_BARRIER_ENHANCED] = rtu_execute_barrier,
        [RTU_CMD_SIGNAL] = execute_fence,
        [RTU_CMD_WAIT] = execute_fence};

    begin(device, listed);
    if (listed->command->type == RTU_CMD_SUBMIT)
        rtu_batch_submit(device, listed->queue);
    else
        executors[listed->command->type](device, listed);
}

static bool is_blocked(rtu_device *device, const rtu_command *command)
{
    if (command->type != RTU_CMD_WAIT)
        return false;
    const rtu_fence *fence = rtu_fence_named(device, command->fence.fence);
    return !fence || rtu_fence_value(fence) < command->fence.value;
}

static void hold(rtu_device *device, const rtu_listed *listed)
{
    rtu_listed *held = malloc(sizeof *held);
    rtu_command *command = rtu_command_copy(listed->command);
    if (!rtu_device_allocated(device, held && command)) {
        free(held);
        free(command);
        return;
    }
    *held = *listed;
    held->command = command;
    rtu_retain(held->marker);

    rtu_queue *queue = &device->queues[listed->queue];
    if (queue->first_held)
        queue->last_held->next = held;
    else
        queue->first_held = held;
    queue->last_held = held;
}

static void drop_first_held(rtu_queue *queue)
{
    rtu_listed *held = queue->first_held;
    queue->first_held = held->next;
    rtu_release(held->marker);
    free((void *)held->command);
    free(held);
}

typedef bool held_test(rtu_device *device, const rtu_command *command);

/* The oldest of the queues' next commands that passes the test, if there is a test. */
static const rtu_listed *oldest_next(rtu_device *device, held_test *test)
{
    const rtu_listed *oldest = NULL;
    for (uint32_t queue = 0; queue < device->queue_count; queue++) {
        const rtu_listed *held = device->queues[queue].first_held;
        if (held && (!oldest || held->sequence < oldest->sequence) &&
            (!test || test(device, held->command)))
            oldest = held;
    }
    return oldest;
}

uint64_t rtu_queues_oldest_held(rtu_device *device)
{
    const rtu_listed *oldest = oldest_next(device, NULL);
    return oldest ? oldest->sequence : UINT64_MAX;
}

static void catch_up(rtu_device *device)
{
    const rtu_listed *oldest = oldest_next(device, NULL);
    uint64_t complete_frames = oldest ? oldest->frame : device->frame;
    rtu_host_catch_up(device, oldest ? oldest->sequence : UINT64_MAX);
    for (; device->ended_frames < complete_frames && !device->checker.memory.host_exhausted;
         device->ended_frames++)
        rtu_device_allocated(device, rtu_timeline_end_frame(device->timeline));
}

static bool can_go(rtu_device *device, const rtu_command *command)
{
    return !is_blocked(device, command);
}

/* A wait submits even when it then blocks. */
static void move_on(rtu_device *device, uint32_t queue)
{
    drop_first_held(&device->queues[queue]);
    const rtu_listed *next = device->queues[queue].first_held;
    if (next && is_blocked(device, next->command))
        rtu_batch_submit(device, queue);
    catch_up(device);
}

static void resume(rtu_device *device)
{
    const rtu_listed *held;
    while (!device->checker.memory.host_exhausted && (held = oldest_next(device, can_go))) {
        execute(device, held);
        move_on(device, held->queue);
    }
}

static void add_to(rtu_device *device, uint32_t queue, const rtu_command *command)
{
    size_t depth = rtu_min(device->marker_depth, RTU_MAX_OPEN_MARKERS);
    rtu_listed listed = {.command = command,
                         .sequence = device->sequence,
                         .frame = device->frame,
                         .queue = queue,
                         .list_type = device->list_type,
                         .marker = depth > 0 ? device->markers[depth - 1] : NULL};
    if (device->queues[queue].first_held) {
        hold(device, &listed);
    } else if (is_blocked(device, command)) {
        rtu_batch_submit(device, queue);
        hold(device, &listed);
    } else {
        execute(device, &listed);
    }
}

void rtu_queues_add(rtu_device *device, const rtu_command *command)
{
    add_to(device, device->queue, command);
    if (command->type != RTU_CMD_SIGNAL)
        return;

    rtu_fence *fence = rtu_fence_named(device, command->fence.fence);
    if (fence)
        rtu_fence_promise(fence, command->fence.value);
    resume(device);
}

/* It leaves the checker with the host command that it was called for. */
static void submit_all(rtu_device *device)
{
    static const rtu_command submit = {.type = RTU_CMD_SUBMIT};
    rtu_subject subject = device->checker.subject;
    for (uint32_t queue = 0; queue < device->queue_count; queue++)
        add_to(device, queue, &submit);
    rtu_checker_begin(&device->checker, subject, device->sequence);
}

void rtu_queues_end_frame(rtu_device *device)
{
    submit_all(device);
    device->frame++;
    catch_up(device);
}

static bool is_never_signalled(rtu_device *device, const rtu_command *wait)
{
    const rtu_fence *fence = rtu_fence_named(device, wait->fence.fence);
    return fence && !rtu_fence_is_promised(fence, wait->fence.value);
}

static void report_deadlock(rtu_device *device, const char *waiter, const char *name,
                            uint64_t value, const char *until)
{
    const rtu_fence *fence = rtu_fence_named(device, name);
    if (fence)
        RTU_REPORT(
            &device->checker, RTU_RULE_FENCE_DEADLOCK,
            "%s waits for fence '%s' to reach %" PRIu64 ", but it is at %" PRIu64 " %s, and %s",
            waiter, name ? name : "", value, rtu_fence_value(fence), until,
            rtu_fence_is_promised(fence, value) ? "its signal is itself behind a wait, or was reset"
                                                : "no signal of that value has been listed");
}

/* The wait is given up, and counts as one for all other work, so that no hazard follows from it. */
static void break_deadlock(rtu_device *device, const rtu_listed *wait, rtu_subject host)
{
    rtu_checker *checker = &device->checker;
    begin(device, wait);
    const char *until = host.noun ? rtu_text(checker, "when the host's %s%s waits for all work",
                                             host.noun, rtu_line_text(checker, host.line))
                                  : "when the replay ends";
    report_deadlock(device,
                    rtu_text(checker, "queue '%s'", checker->queues[wait->queue].name->text),
                    wait->command->fence.fence, wait->command->fence.value, until);

    for (uint32_t queue = 0; queue < device->queue_count; queue++)
        queue_wait(device, wait->queue, milestone_of(device, queue));
    move_on(device, wait->queue);
    resume(device);
}

static void wait_for_all(rtu_device *device)
{
    rtu_subject host = device->checker.subject;
    const rtu_listed *oldest;
    while (!device->checker.memory.host_exhausted && (oldest = oldest_next(device, NULL))) {
        const rtu_listed *cause = oldest_next(device, is_never_signalled);
        break_deadlock(device, cause ? cause : oldest, host);
    }
    rtu_checker_begin(&device->checker, host, device->sequence);
    for (uint32_t queue = 0; queue < device->queue_count; queue++)
        host_wait(device, milestone_of(device, queue));
}

void rtu_queues_host_wait(rtu_device *device, const char *fence_name, uint64_t value)
{
    submit_all(device);
    if (!fence_name) {
        wait_for_all(device);
        return;
    }

    const rtu_fence *fence = rtu_fence_named(device, fence_name);
    if (!fence || value == 0)
        return;
    if (rtu_fence_value(fence) >= value)
        host_wait(device, rtu_fence_milestone(fence, value));
    else
        report_deadlock(device, "the host", fence_name, value, "by now");
}

void rtu_queues_clear(rtu_device *device)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        while (device->queues[i].first_held)
            drop_first_held(&device->queues[i]);
        rtu_batch_clear(&device->queues[i].batch);
    }
    rtu_fences_destroy(device);
}
