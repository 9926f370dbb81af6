/* Writes small captures, block by block, in a temporary folder. */
#ifndef RTU_TESTS_GFXR_WRITER_H
#define RTU_TESTS_GFXR_WRITER_H

#include <stdio.h>

#include "outcome.h"
#include "support/program.h"

enum {
    CODEC_NONE,
    CODEC_LZ4,
    CODEC_ZLIB,
    CODEC_ZSTD
};

typedef struct {
    rtu_program program; /* The file is test.gfxr in its folder. */
    char path[256];
    FILE *file;
    uint32_t codec;
    uint8_t fields[4096]; /* Of the next block. */
    size_t field_bytes;
} writer;

writer *writer_open(uint32_t codec);
void writer_close(writer *self);

/* Replays what has been written so far. */
capture_outcome writer_replay(writer *self);

/* Also checks the outcome's operations and rules, and closes the writer. */
capture_outcome writer_expect(writer *self, const char *operations, const char *rules);
void writer_conclude(writer *self, const char *operations, const char *rules);

/*
 * Adds fields to the next block, a letter for each:
 *     u  32 bits of the next value     P  a pointer, whose item follows    N  a null pointer
 *     q  all 64                        A  an array of the next value's items
 *     z  that many zero bytes          H  Vulkan's sType and a null pNext
 */
void writer_put(writer *self, const char *layout, const uint64_t *values, size_t count);
void writer_put_bytes(writer *self, const void *data, size_t size_bytes);
#define PUT(self, layout, ...)                                                                     \
    writer_put(self, layout, (uint64_t[]){__VA_ARGS__},                                            \
               sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Each ends a block. A call without an object is a function. */
void writer_end_block(writer *self, uint32_t type);
void writer_end_call(writer *self, uint32_t id, uint64_t object);
#define CALL(self, id, object, ...) (PUT(self, __VA_ARGS__), writer_end_call(self, id, object))

/* A write to mapped memory. Without data, it is a hole in the file, which takes no disk space. */
void writer_fill(writer *self, uint64_t key, uint64_t offset, const void *data, size_t size_bytes);

/* The triangle (0,0,z) (1,0,z) (0,1,z), and how an outcome gives its bounds. */
void writer_fill_triangle(writer *self, uint64_t key, uint64_t offset, float z);
#define TRIANGLE_AT(z) "min=0.000,0.000," #z ".000 max=1.000,1.000," #z ".000"

void writer_fill_instance(writer *self, uint64_t key, uint64_t offset, uint64_t blas);

#endif
