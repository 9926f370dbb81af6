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

/* Adds a deep copy of the record, under the label. */
void rtu_list_append(rtu_list *list, rtu_command command);

/* The same, for a call that makes only this record: it uses the label up. */
void rtu_list_record(rtu_list *list, rtu_command command);

#endif
