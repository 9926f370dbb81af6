#include "import/gfxr/params.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* The word before every pointer and array. */
enum attribute {
    IS_NULL = 0x1,
    HAS_ADDRESS = 0x40,
    HAS_DATA = 0x80,
    HAS_COUNT = 0x11c /* An array, an array of arrays, or either kind of string. */
};

gfxr_params rtu_gfxr_params(const uint8_t *bytes, size_t size_bytes)
{
    return (gfxr_params){.start = bytes, .next = bytes, .end = bytes + size_bytes};
}

void rtu_gfxr_give_up(gfxr_params *params)
{
    params->next = params->end;
    params->is_unsound = true;
}

const uint8_t *rtu_gfxr_bytes(gfxr_params *params, uint64_t size_bytes)
{
    if (size_bytes > (uint64_t)(params->end - params->next)) {
        rtu_gfxr_give_up(params);
        return NULL;
    }
    params->next += size_bytes;
    return params->next - size_bytes;
}

static uint64_t read_integer(gfxr_params *params, size_t size_bytes)
{
    uint64_t value = 0;
    const uint8_t *bytes = rtu_gfxr_bytes(params, size_bytes);
    if (bytes)
        memcpy(&value, bytes, size_bytes);
    return value;
}

uint32_t rtu_gfxr_u32(gfxr_params *params)
{
    return (uint32_t)read_integer(params, sizeof(uint32_t));
}

uint64_t rtu_gfxr_u64(gfxr_params *params)
{
    return read_integer(params, sizeof(uint64_t));
}

uint32_t rtu_gfxr_items(gfxr_params *params, uint32_t least_item_bytes)
{
    uint32_t attributes = rtu_gfxr_u32(params);
    if (attributes & IS_NULL)
        return 0;
    if (attributes & HAS_ADDRESS)
        rtu_gfxr_u64(params);
    uint64_t count = attributes & HAS_COUNT ? rtu_gfxr_u64(params) : 1;
    if (!(attributes & HAS_DATA))
        return 0;
    if (count <= (uint64_t)(params->end - params->next) / least_item_bytes)
        return (uint32_t)count;
    rtu_gfxr_give_up(params);
    return 0;
}

gfxr_params rtu_gfxr_array(gfxr_params *params, uint32_t item_bytes)
{
    size_t size_bytes = (size_t)rtu_gfxr_items(params, item_bytes) * item_bytes;
    return rtu_gfxr_params(rtu_gfxr_bytes(params, size_bytes), size_bytes);
}

gfxr_params rtu_gfxr_counted_u64s(gfxr_params *params)
{
    rtu_gfxr_u32(params);
    return rtu_gfxr_array(params, sizeof(uint64_t));
}

uint64_t rtu_gfxr_pointed_u64(gfxr_params *params)
{
    gfxr_params item = rtu_gfxr_array(params, sizeof(uint64_t));
    return rtu_gfxr_u64(&item);
}

void rtu_gfxr_skip(gfxr_params *params, const char *layout)
{
    while (*layout) {
        bool is_array = *layout == '*';
        char *rest;
        uint32_t size_bytes = (uint32_t)strtoul(layout + is_array, &rest, 10);
        if (is_array)
            rtu_gfxr_array(params, size_bytes);
        else
            rtu_gfxr_bytes(params, size_bytes);
        layout = rest + (*rest == ' ');
    }
}

gfxr_text rtu_gfxr_text(gfxr_params characters, bool is_utf16)
{
    gfxr_text result = {{0}};
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16LE" : "UTF-8");
    if ((intptr_t)converter == -1)
        return result;

    /* It stops at a whole character, when the result is full or the input invalid. */
    char *in = (char *)characters.next;
    size_t in_bytes = (size_t)(characters.end - characters.next);
    char *out = result.text;
    size_t out_bytes = GFXR_MAX_TEXT_BYTES;
    iconv(converter, &in, &in_bytes, &out, &out_bytes);
    iconv_close(converter);
    return result;
}
