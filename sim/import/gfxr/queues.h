/*
 * Queues and fences.
 *
 * A file is in the order of submission. A queue that waits keeps a backlog until the signal comes,
 * so its commands read what memory holds by then, and the device never sees a wait before its
 * signal. Functions that take a queue do nothing with NULL.
 */
#ifndef RTU_IMPORT_GFXR_QUEUES_H
#define RTU_IMPORT_GFXR_QUEUES_H

#include "import/gfxr/work.h"

typedef struct gfxr_queue gfxr_queue;

/* The queue of that id, which gets the type if it is new. NULL in an unsound call. */
gfxr_queue *rtu_gfxr_queue(gfxr_capture *capture, uint64_t id, uint32_t type);

void rtu_gfxr_queue_list(gfxr_capture *capture, gfxr_queue *queue, uint64_t list);
void rtu_gfxr_queue_submit(gfxr_capture *capture, gfxr_queue *queue);

/* A marker of the queue itself. NULL ends one. */
void rtu_gfxr_queue_marker(gfxr_capture *capture, gfxr_queue *queue, const char *text);

/* All ignore the value for a fence that has none, and ignore a fence that is unknown. */
void rtu_gfxr_queue_signal(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence,
                           uint64_t value);
void rtu_gfxr_queue_wait(gfxr_capture *capture, gfxr_queue *queue, uint64_t fence, uint64_t value);
void rtu_gfxr_host_signal(gfxr_capture *capture, uint64_t fence, uint64_t value);
void rtu_gfxr_host_wait(gfxr_capture *capture, uint64_t fence, uint64_t value);

void rtu_gfxr_host_wait_for_queue(gfxr_capture *capture, gfxr_queue *queue);

/* At the end of the file: runs what still waits. */
void rtu_gfxr_queues_finish(gfxr_capture *capture);
void rtu_gfxr_queues_clear(gfxr_capture *capture);

#endif
