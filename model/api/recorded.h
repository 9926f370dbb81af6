/* A command list's storage: the records, and copies of all that they point at. */
#ifndef RTU_API_RECORDED_H
#define RTU_API_RECORDED_H

#include "rtusim/list.h"

typedef struct rtu_list_block rtu_list_block;

struct rtu_list {
    rtu_command *commands;
    size_t count;
    size_t capacity;
    rtu_list_block *block; /* The newest, which is the largest. */
    const char *label_name;
    uint64_t label_line;
    bool out_of_memory;
};

/*
 * A copy that stays in place until the list is reset. NULL for NULL items or none, so that the
 * rules see what the caller passed, and when memory runs out, which the list remembers.
 */
void *rtu_list_keep(rtu_list *list, const void *items, size_t count, size_t item_bytes);
const char *rtu_list_keep_text(rtu_list *list, const char *text);

/* Adds a record under the label. Its pointers must be kept ones. */
void rtu_list_append(rtu_list *list, rtu_command command);

/* The same, for a call that makes only this record: it uses the label up. */
void rtu_list_record(rtu_list *list, rtu_command command);

#endif
