/*
 * Decodes the parameters of a recorded call.
 *
 * Reading past the end yields zeros and marks the parameters as unsound, so a caller reads all
 * that it needs and checks once.
 */
#ifndef RTU_IMPORT_GFXR_PARAMS_H
#define RTU_IMPORT_GFXR_PARAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GFXR_MAX_TEXT_BYTES = 255
};

typedef struct {
    const uint8_t *start;
    const uint8_t *next;
    const uint8_t *end;
    bool is_unsound;
    uint32_t unknown_extension; /* The sType that made them unsound, if that is the cause. */
} gfxr_params;

typedef struct {
    char text[GFXR_MAX_TEXT_BYTES + 1];
} gfxr_text;

gfxr_params rtu_gfxr_params(const uint8_t *bytes, size_t size_bytes);
void rtu_gfxr_give_up(gfxr_params *params);

/* NULL if there are not that many. */
const uint8_t *rtu_gfxr_bytes(gfxr_params *params, uint64_t size_bytes);
uint32_t rtu_gfxr_u32(gfxr_params *params);
uint64_t rtu_gfxr_u64(gfxr_params *params);

/*
 * Reads what precedes the items of a pointer or array, and gives how many follow. That many items
 * of least_item_bytes fit in the rest, so the count is safe to allocate and loop by.
 */
uint32_t rtu_gfxr_items(gfxr_params *params, uint32_t least_item_bytes);

/* An array of items of one size, to be read apart from what follows it. */
gfxr_params rtu_gfxr_array(gfxr_params *params, uint32_t item_bytes);

/* An array of ids or values after its count, which it repeats. */
gfxr_params rtu_gfxr_counted_u64s(gfxr_params *params);

static inline bool rtu_gfxr_has_more(const gfxr_params *params)
{
    return params->next < params->end;
}

/* The u64 behind a pointer, such as the id of a new object; 0 if there is none. */
uint64_t rtu_gfxr_pointed_u64(gfxr_params *params);

/* Skips fields: "8" is that many bytes, and "*8" a pointer to, or array of, such items. */
void rtu_gfxr_skip(gfxr_params *params, const char *layout);

/* All the remaining bytes as UTF-8, cut to the limit. */
gfxr_text rtu_gfxr_text(gfxr_params characters, bool is_utf16);

#endif
