/* The container of a GFXReconstruct capture: its blocks, and the bytes that they hold. */
#ifndef RTU_IMPORT_GFXR_FILE_H
#define RTU_IMPORT_GFXR_FILE_H

#include <stdio.h>

#include "trace/channel.h"

enum {
    GFXR_WINDOW_BYTES = 64 << 10,
    GFXR_CACHED_PAYLOADS = 8
};

/* Bytes that stay in the file until something needs them. */
typedef struct {
    uint64_t block;  /* Its number, from 1. */
    uint64_t offset; /* In the file. */
    uint64_t stored_bytes;
    uint64_t plain_bytes;
    bool is_compressed;
} gfxr_payload;

typedef struct {
    uint64_t number; /* From 1. */
    uint64_t offset; /* Of its header. */
    uint32_t type;
    bool is_compressed;
    uint64_t next; /* The first byte of its body that has not been read. */
    uint64_t end;
} gfxr_block;

typedef struct {
    uint64_t offset; /* Of the payload. */
    uint64_t size_bytes;
    uint8_t *bytes;
} gfxr_unpacked;

typedef struct {
    rtu_channel *channel;
    FILE *stream;
    uint64_t size_bytes;
    uint32_t codec;
    gfxr_block block;

    uint64_t window_offset;
    size_t window_bytes;
    uint8_t window[GFXR_WINDOW_BYTES];
    gfxr_unpacked cache[GFXR_CACHED_PAYLOADS]; /* The latest used comes first. */
} gfxr_file;

typedef enum {
    GFXR_NEXT_BLOCK,
    GFXR_NEXT_END,
    GFXR_NEXT_CUT, /* The file ends inside the block. */
    GFXR_NEXT_FAILED
} gfxr_next;

/* Failures are described in the channel's error, and all that is read goes into its hash. */
bool rtu_gfxr_file_open(gfxr_file *file, const char *path, rtu_channel *channel);
void rtu_gfxr_file_close(gfxr_file *file);

/* Moves to the next block, skipping what is left of this one. */
gfxr_next rtu_gfxr_file_next(gfxr_file *file);

/* Reads the block's next bytes. */
bool rtu_gfxr_file_take(gfxr_file *file, void *data, uint64_t size_bytes);

/* The rest of the block, which is said to hold plain_bytes. Nothing is read. */
bool rtu_gfxr_file_rest(gfxr_file *file, uint64_t plain_bytes, gfxr_payload *payload);

/* Reads plain bytes of a payload of any block so far. The range must lie inside it. */
bool rtu_gfxr_file_load(gfxr_file *file, const gfxr_payload *payload, uint64_t offset, void *data,
                        uint64_t size_bytes);

/* Puts the current block and its offset before the cause, and returns false. */
bool rtu_gfxr_file_fail(const gfxr_file *file, const char *format, ...) RTU_PRINTF(2);

#endif
