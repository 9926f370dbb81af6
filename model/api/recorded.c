/* A command list's storage. A list that is reset every frame soon stops allocating. */
#include "api/recorded.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "command/record.h"
#include "rtusim/support.h"

enum {
    FIRST_BLOCK_BYTES = 4096
};

struct rtu_list_block {
    rtu_list_block *older;
    size_t used_bytes;
    size_t size_bytes;
    alignas(max_align_t) unsigned char bytes[];
};

static void free_blocks(rtu_list_block *block)
{
    while (block) {
        rtu_list_block *older = block->older;
        free(block);
        block = older;
    }
}

rtu_list *rtu_list_create(void)
{
    return calloc(1, sizeof(rtu_list));
}

void rtu_list_destroy(rtu_list *list)
{
    if (!list)
        return;
    free_blocks(list->block);
    free(list->commands);
    free(list);
}

void rtu_list_reset(rtu_list *list)
{
    if (list->block) {
        free_blocks(list->block->older);
        list->block->older = NULL;
        list->block->used_bytes = 0;
    }
    list->count = 0;
    list->out_of_memory = false;
    rtu_list_label(list, NULL, 0);
}

static bool make_room(rtu_list *list, size_t size_bytes)
{
    rtu_list_block *full = list->block;
    if (full && size_bytes <= full->size_bytes - full->used_bytes)
        return true;

    size_t block_bytes = rtu_max(size_bytes, full ? 2 * full->size_bytes : FIRST_BLOCK_BYTES);
    rtu_list_block *block = malloc(sizeof *block + block_bytes);
    if (!block)
        return false;
    block->older = full;
    block->used_bytes = 0;
    block->size_bytes = block_bytes;
    list->block = block;
    return true;
}

/* Bytes that stay in place until the list is reset. The list remembers a failure. */
static void *take(rtu_list *list, size_t size_bytes)
{
    size_t padded_bytes = rtu_align_up(size_bytes, alignof(max_align_t));
    if (!make_room(list, padded_bytes)) {
        list->out_of_memory = true;
        return NULL;
    }
    void *bytes = list->block->bytes + list->block->used_bytes;
    list->block->used_bytes += padded_bytes;
    return bytes;
}

static const char *keep_text(rtu_list *list, const char *text)
{
    char *copy = text ? take(list, strlen(text) + 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void rtu_list_label(rtu_list *list, const char *name, uint64_t line)
{
    list->label_name = keep_text(list, name);
    list->label_line = line;
}

void rtu_list_append(rtu_list *list, rtu_command command)
{
    void *attached = take(list, rtu_command_attached_bytes(&command));
    if (!attached || !RTU_RESERVE(list->commands, list->capacity, list->count + 1)) {
        list->out_of_memory = true;
        return;
    }
    rtu_command *copy = &list->commands[list->count++];
    *copy = rtu_command_copy_into(&command, attached);
    copy->name = list->label_name;
    copy->line = list->label_line;
}

void rtu_list_record(rtu_list *list, rtu_command command)
{
    rtu_list_append(list, command);
    rtu_list_label(list, NULL, 0);
}
