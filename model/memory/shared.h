/* Reference counting, for objects whose first member is an rtu_shared. */
#ifndef RTU_MEMORY_SHARED_H
#define RTU_MEMORY_SHARED_H

#include <stddef.h>

typedef struct {
    size_t references;
    void (*destroy)(void *object);
} rtu_shared;

/* Both ignore NULL. */
static inline void *rtu_retain(void *object)
{
    if (object)
        ((rtu_shared *)object)->references++;
    return object;
}

static inline void rtu_release(void *object)
{
    rtu_shared *shared = object;
    if (shared && --shared->references == 0)
        shared->destroy(object);
}

#endif
