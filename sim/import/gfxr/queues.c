#include "import/gfxr/queues.h"

#include <utlist.h>

enum {
    MAX_QUEUES = 1024,
    MAX_MARKER_DEPTH = 64,
    MAX_NESTING = 1
};

typedef enum {
    ENTRY_LIST,
    ENTRY_SUBMIT,
    ENTRY_SIGNAL,
    ENTRY_WAIT,
    ENTRY_MARKER
} entry_kind;

typedef struct entry {
    entry_kind kind;
    uint64_t block;
    gfxr_recording *recording;
    uint64_t fence;
    uint64_t value;
    char *marker; /* NULL ends one. */
    struct entry *prev;
    struct entry *next;
} entry;

struct gfxr_queue {
    uint64_t id;
    uint32_t type;
    gfxr_text name; /* Empty until its first use, since a program names it after creating it. */
    entry *backlog;

    /* Markers may span lists, and each queue has its own, while the device has one set. */
    char *markers[MAX_MARKER_DEPTH];
    size_t marker_depth; /* May pass the array's length. */
    uint64_t idle_waits;
};

gfxr_queue *rtu_gfxr_queue(gfxr_capture *capture, uint64_t id, uint32_t type)
{
    gfxr_object *object = rtu_gfxr_find_or_create(capture, id, GFXR_QUEUE);
    if (!object || object->queue)
        return object ? object->queue : NULL;

    size_t count = capture->queue_count;
    if (!rtu_gfxr_check(capture,
                        count < MAX_QUEUES ||
                            rtu_gfxr_file_fail(&capture->file, "it passes the limit of %d queues",
                                               MAX_QUEUES)) ||
        !rtu_gfxr_allocated(capture, rtu_reserve(&capture->queues, &capture->queue_capacity,
                                                 count + 1, sizeof(gfxr_queue *))))
        return NULL;
    object->queue = rtu_gfxr_allocate(capture, 1, sizeof *object->queue);
    if (!object->queue)
        return NULL;
    object->queue->id = id;
    object->queue->type = type;
    capture->queues[capture->queue_count++] = object->queue;
    return object->queue;
}

static void name_queue(const gfxr_capture *capture, gfxr_queue *queue)
{
    const gfxr_object *object = rtu_gfxr_find(capture, queue->id, GFXR_QUEUE);
    const char *name = queue->type == RTU_LIST_COMPUTE ? "compute" : "direct";
    if (queue->type == RTU_LIST_COPY)
        name = "copy";
    if (object && object->name)
        name = object->name;

    bool is_taken = false;
    for (size_t i = 0; i < capture->queue_count; i++)
        is_taken |= strcmp(capture->queues[i]->name.text, name) == 0;
    snprintf(queue->name.text, sizeof queue->name.text, is_taken ? "%.200s_%" PRIu64 : "%s", name,
             queue->id);
}

static void open_list(gfxr_capture *capture, gfxr_queue *queue)
{
    if (!queue->name.text[0])
        name_queue(capture, queue);
    rtu_gfxr_send(capture,
                  &(rtu_command){.type = RTU_CMD_LIST, .list = {queue->type, queue->name.text}});
}

static void send_marker(gfxr_capture *capture, const char *text)
{
    rtu_gfxr_send(capture, &(rtu_command){.type = text ? RTU_CMD_MARKER : RTU_CMD_END_MARKER,
                                          .marker.text = text});
}

/* False if it is too deep, or ends a marker that began before a trimmed capture did. */
static bool change_markers(gfxr_capture *capture, gfxr_queue *queue, const char *text)
{
    if (!text && queue->marker_depth == 0)
        return false;
    size_t slot = text ? queue->marker_depth++ : --queue->marker_depth;
    if (slot >= MAX_MARKER_DEPTH)
        return false;
    free(queue->markers[slot]);
    queue->markers[slot] = text ? strdup(text) : NULL;
    return rtu_gfxr_allocated(capture, !text || queue->markers[slot]);
}

static void run_works(gfxr_capture *capture, gfxr_queue *queue, const gfxr_recording *recording,
                      gfxr_bindings *bindings, int nesting)
{
    for (size_t i = 0; recording && i < recording->count && !capture->has_failed; i++) {
        const gfxr_work *work = &recording->works[i];
        capture->channel->line = work->block;
        if (work->kind == GFXR_WORK_MARKER || work->kind == GFXR_WORK_END_MARKER) {
            if (change_markers(capture, queue, work->items))
                send_marker(capture, work->items);
        } else if (work->kind != GFXR_WORK_NESTED) {
            rtu_gfxr_evaluate(capture, work, bindings);
        } else if (nesting == MAX_NESTING) {
            capture->may_lack_structures = true;
            rtu_gfxr_send_gap(capture, RTU_GAP_CALL, 0, "a list that is nested twice is left out");
        } else {
            const gfxr_object *nested = rtu_gfxr_find(capture, work->nested_list, GFXR_LIST);
            run_works(capture, queue, nested ? nested->list.recording : NULL, bindings,
                      nesting + 1);
        }
    }
}

static void run_list(gfxr_capture *capture, gfxr_queue *queue, const gfxr_recording *recording)
{
    open_list(capture, queue);
    for (size_t i = 0; i < rtu_gfxr_least(queue->marker_depth, MAX_MARKER_DEPTH); i++)
        send_marker(capture, queue->markers[i]);
    run_works(capture, queue, recording, &(gfxr_bindings){0}, 0);
    for (size_t i = 0; i < rtu_gfxr_least(queue->marker_depth, MAX_MARKER_DEPTH); i++)
        send_marker(capture, NULL);
}

/* By its id, because a program may give two fences one name. */
static void send_fence(gfxr_capture *capture, rtu_command_type type, uint64_t id, uint64_t value)
{
    char name[32];
    snprintf(name, sizeof name, "fence_%" PRIu64, id);
    rtu_gfxr_send(capture, &(rtu_command){.type = type, .fence = {name, value}});
}

static void wait_on_host(gfxr_capture *capture, gfxr_object *object, uint64_t value)
{
    gfxr_fence *fence = &object->fence;
    if (value > fence->value) {
        fence->awaited_value = value;
        return;
    }
    value = rtu_gfxr_least(value, fence->device_value);
    if (value > fence->seen_value) {
        fence->seen_value = value;
        send_fence(capture, RTU_CMD_HOST_WAIT, object->id, value);
    }
}

static void set_value(gfxr_fence *fence, uint64_t value)
{
    if (value < fence->value)
        fence->awaited_value = fence->seen_value = 0;
    fence->value = value;
}

static void run_fence_entry(gfxr_capture *capture, gfxr_queue *queue, const entry *next)
{
    gfxr_object *object = rtu_gfxr_find(capture, next->fence, GFXR_FENCE);
    if (!object)
        return;
    gfxr_fence *fence = &object->fence;
    if (next->kind == ENTRY_SIGNAL) {
        open_list(capture, queue);
        send_fence(capture, RTU_CMD_SIGNAL, object->id, next->value);
        set_value(fence, next->value);
        fence->device_value = next->value;
        wait_on_host(capture, object, fence->awaited_value);
    } else if (next->value > 0 && next->value <= fence->device_value) {
        open_list(capture, queue);
        send_fence(capture, RTU_CMD_WAIT, object->id, next->value);
    }
}

static void drop_first(gfxr_queue *queue)
{
    entry *first = queue->backlog;
    DL_DELETE(queue->backlog, first);
    rtu_gfxr_recording_release(first->recording);
    free(first->marker);
    free(first);
}

static void run_first(gfxr_capture *capture, gfxr_queue *queue)
{
    const entry *next = queue->backlog;
    capture->channel->line = next->block;
    if (next->kind == ENTRY_LIST)
        run_list(capture, queue, next->recording);
    else if (next->kind == ENTRY_SUBMIT)
        rtu_gfxr_send_bare(capture, RTU_CMD_SUBMIT);
    else if (next->kind == ENTRY_MARKER)
        change_markers(capture, queue, next->marker);
    else
        run_fence_entry(capture, queue, next);
    drop_first(queue);
    capture->channel->line = capture->file.block.number;
}

static bool can_run(const gfxr_capture *capture, const entry *next)
{
    const gfxr_object *object =
        next->kind == ENTRY_WAIT ? rtu_gfxr_find(capture, next->fence, GFXR_FENCE) : NULL;
    return !object || object->fence.value >= next->value;
}

/* The queue whose next entry is the oldest, of those that can run or of all. */
static gfxr_queue *oldest_queue(const gfxr_capture *capture, bool must_run)
{
    gfxr_queue *oldest = NULL;
    for (size_t i = 0; i < capture->queue_count; i++) {
        gfxr_queue *queue = capture->queues[i];
        if (queue->backlog && (!must_run || can_run(capture, queue->backlog)) &&
            (!oldest || queue->backlog->block < oldest->backlog->block))
            oldest = queue;
    }
    return oldest;
}

static void resume(gfxr_capture *capture)
{
    for (gfxr_queue *queue; !capture->has_failed && (queue = oldest_queue(capture, true));)
        run_first(capture, queue);
}

static void add(gfxr_capture *capture, gfxr_queue *queue, entry value)
{
    entry *added =
        queue && rtu_gfxr_is_sound(capture) ? rtu_gfxr_allocate(capture, 1, sizeof *added) : NULL;
    if (!added) {
        free(value.marker);
        return;
    }
    *added = value;
    added->block = capture->file.block.number;
    if (added->recording)
        added->recording->references++;
    DL_APPEND(queue->backlog, added);
    resume(capture);
}

void rtu_gfxr_queue_list(gfxr_capture *capture, gfxr_queue *queue, uint64_t list)
{
    const gfxr_object *object = rtu_gfxr_find(capture, list, GFXR_LIST);
    add(capture, queue,
        (entry){.kind = ENTRY_LIST, .recording = object ? object->list.recording : NULL});
}

void rtu_gfxr_queue_submit(gfxr_capture *capture, gfxr_queue *queue)
{
    add(capture, queue, (entry){.kind = ENTRY_SUBMIT});
}

void rtu_gfxr_queue_marker(gfxr_capture *capture, gfxr_queue *queue, const char *text)
{
    char *marker = text ? strdup(text) : NULL;
    rtu_gfxr_allocated(capture, !text || marker);
    add(capture, queue, (entry){.kind = ENTRY_MARKER, .marker = marker});
}

void rtu_gfxr_queue_signal(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence, uint64_t value)
{
    gfxr_object *object = rtu_gfxr_find(capture, fence, GFXR_FENCE);
    if (!object || !rtu_gfxr_is_sound(capture))
        return;
    if (!object->fence.has_values)
        value = ++object->fence.submitted_signals;
    add(capture, queue, (entry){.kind = ENTRY_SIGNAL, .fence = fence, .value = value});
}

static uint64_t value_to_await(const gfxr_fence *fence, uint64_t value)
{
    return fence->has_values ? value : fence->submitted_signals;
}

void rtu_gfxr_queue_wait(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence, uint64_t value)
{
    const gfxr_object *object = rtu_gfxr_find(capture, fence, GFXR_FENCE);
    if (object)
        add(capture, queue,
            (entry){.kind = ENTRY_WAIT,
                    .fence = fence,
                    .value = value_to_await(&object->fence, value)});
}

void rtu_gfxr_host_signal(gfxr_capture *capture, uint64_t fence, uint64_t value)
{
    gfxr_object *object = rtu_gfxr_find(capture, fence, GFXR_FENCE);
    if (!object || !rtu_gfxr_is_sound(capture))
        return;
    set_value(&object->fence, value);
    resume(capture);
}

void rtu_gfxr_host_wait(gfxr_capture *capture, uint64_t fence, uint64_t value)
{
    gfxr_object *object = rtu_gfxr_find(capture, fence, GFXR_FENCE);
    if (!object || !rtu_gfxr_is_sound(capture))
        return;
    wait_on_host(capture, object, value_to_await(&object->fence, value));
}

/* Ids are unique among all kinds of objects, so the queue's own can name a fence. */
void rtu_gfxr_host_wait_for_queue(gfxr_capture *capture, gfxr_queue *queue)
{
    if (!queue)
        return;
    open_list(capture, queue);
    send_fence(capture, RTU_CMD_SIGNAL, queue->id, ++queue->idle_waits);
    send_fence(capture, RTU_CMD_HOST_WAIT, queue->id, queue->idle_waits);
}

void rtu_gfxr_queues_finish(gfxr_capture *capture)
{
    resume(capture);
    for (gfxr_queue *queue; !capture->has_failed && (queue = oldest_queue(capture, false));) {
        capture->channel->line = queue->backlog->block;
        rtu_gfxr_send_gap(capture, RTU_GAP_CUT, 0,
                          "a queue waits for the value %" PRIu64 " of fence %" PRIu64
                          ", whose signal is not in the file, so its work runs after all other",
                          queue->backlog->value, queue->backlog->fence);
        rtu_gfxr_send_bare(capture, RTU_CMD_HOST_WAIT);
        drop_first(queue);
        resume(capture);
    }
}

void rtu_gfxr_queues_clear(gfxr_capture *capture)
{
    for (size_t i = 0; i < capture->queue_count; i++) {
        gfxr_queue *queue = capture->queues[i];
        while (queue->backlog)
            drop_first(queue);
        for (size_t depth = 0; depth < MAX_MARKER_DEPTH; depth++)
            free(queue->markers[depth]);
        free(queue);
    }
    free(capture->queues);
}
