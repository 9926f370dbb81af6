/* uthash, set up to hash with XXH3 and to survive a failed allocation. */
#ifndef RTU_TRACE_HASH_MAP_H
#define RTU_TRACE_HASH_MAP_H

#include <xxhash.h>

/* After a failed add, the item's hh.tbl is NULL. */
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#include <uthash.h>

/* Empties a map whose handle is `hh`, and passes each item to `release`. */
#define RTU_HASH_FREE_ALL(head, release)                                                           \
    do {                                                                                           \
        __typeof__(head) item_ = (head);                                                           \
        HASH_CLEAR(hh, head);                                                                      \
        while (item_) {                                                                            \
            __typeof__(head) next_ = item_->hh.next;                                               \
            release(item_);                                                                        \
            item_ = next_;                                                                         \
        }                                                                                          \
    } while (0)

#endif
