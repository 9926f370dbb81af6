#include "import/gfxr/file.h"

#include <inttypes.h>
#include <lz4.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "import/input_file.h"
#include "trace/mistake.h"

#define COMPRESSED_BIT 0x80000000U
#define MAX_UNPACKED_BYTES ((uint64_t)INT32_MAX)

enum {
    BLOCK_HEADER_BYTES = 12,
    MAX_OPTIONS = 64,
    OPTION_CODEC = 1,
    CACHE_BYTES = 128 << 20 /* Beside the two latest payloads, which always stay. */
};

enum codec {
    CODEC_NONE,
    CODEC_LZ4,
    CODEC_ZLIB,
    CODEC_ZSTD,
    CODEC_COUNT
};

/* No stream of the codec grows by more, so a larger claim is refused before any allocation. */
static const uint64_t greatest_ratio[CODEC_COUNT] = {0, 255, 1032, 32768};

bool rtu_gfxr_file_fail(const gfxr_file *file, const char *format, ...)
{
    rtu_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    if (file->block.number == 0)
        return rtu_fail(file->channel->error, "%s", cause.text);
    return rtu_fail(file->channel->error, "block %" PRIu64 " at offset %" PRIu64 ": %s",
                    file->block.number, file->block.offset, cause.text);
}

static bool read_directly(gfxr_file *file, uint64_t offset, uint8_t *data, uint64_t size_bytes)
{
    for (uint64_t done = 0; done < size_bytes;) {
        ssize_t count =
            pread(fileno(file->stream), data + done, size_bytes - done, (off_t)(offset + done));
        if (count <= 0)
            return rtu_gfxr_file_fail(file, "cannot read the file at offset %" PRIu64,
                                      offset + done);
        done += (uint64_t)count;
    }
    return true;
}

static bool is_in_window(const gfxr_file *file, uint64_t offset, uint64_t size_bytes)
{
    return offset >= file->window_offset &&
           offset + size_bytes <= file->window_offset + file->window_bytes;
}

/* Most blocks are tiny, so reading ahead spares a system call for each. */
static bool read_ahead(gfxr_file *file, uint64_t offset, uint64_t size_bytes)
{
    if (is_in_window(file, offset, size_bytes))
        return true;
    uint64_t left_bytes = file->size_bytes - offset;
    file->window_offset = offset;
    file->window_bytes = left_bytes < GFXR_WINDOW_BYTES ? left_bytes : GFXR_WINDOW_BYTES;
    return read_directly(file, offset, file->window, file->window_bytes);
}

static bool read_at(gfxr_file *file, uint64_t offset, void *data, uint64_t size_bytes)
{
    if (size_bytes == 0)
        return true;
    if (is_in_window(file, offset, size_bytes))
        memcpy(data, file->window + (offset - file->window_offset), size_bytes);
    else if (!read_directly(file, offset, data, size_bytes))
        return false;
    XXH3_64bits_update(file->channel->hash, data, size_bytes);
    return true;
}

bool rtu_gfxr_file_take(gfxr_file *file, void *data, uint64_t size_bytes)
{
    gfxr_block *block = &file->block;
    if (size_bytes > block->end - block->next)
        return rtu_gfxr_file_fail(file, "it ends before its fields do");
    block->next += size_bytes;
    return read_at(file, block->next - size_bytes, data, size_bytes);
}

static bool read_header(gfxr_file *file)
{
    struct {
        char magic[4];
        uint32_t major_version;
        uint32_t minor_version;
        uint32_t option_count;
    } header = {0};
    file->block.end = file->size_bytes;
    if (!rtu_gfxr_file_take(file, &header, sizeof header) || memcmp(header.magic, "GFXR", 4) != 0)
        return rtu_gfxr_file_fail(file, "it is no GFXReconstruct capture: the header is missing");
    if (header.major_version != 0)
        return rtu_gfxr_file_fail(file, "its format is of version %" PRIu32 ", and rtusim reads 0",
                                  header.major_version);

    uint32_t options[MAX_OPTIONS][2] = {{0}};
    if (header.option_count > MAX_OPTIONS ||
        !rtu_gfxr_file_take(file, options, header.option_count * sizeof options[0]))
        return rtu_gfxr_file_fail(file, "its header is damaged: it claims %" PRIu32 " options",
                                  header.option_count);
    for (uint32_t i = 0; i < header.option_count; i++) {
        if (options[i][0] == OPTION_CODEC)
            file->codec = options[i][1];
    }
    file->block.end = file->block.next;
    return file->codec < CODEC_COUNT ||
           rtu_gfxr_file_fail(file, "its codec, number %" PRIu32 ", is not LZ4, zlib or Zstandard",
                              file->codec);
}

bool rtu_gfxr_file_open(gfxr_file *file, const char *path, rtu_channel *channel)
{
    file->channel = channel;
    file->stream = rtu_input_file_open(path, &file->size_bytes, channel->error);
    if (!file->stream)
        return false;
    if (file->size_bytes == 0)
        return rtu_gfxr_file_fail(file, "it is empty, or a pipe: a capture is read out of order");
    return read_header(file);
}

void rtu_gfxr_file_close(gfxr_file *file)
{
    if (file->stream)
        fclose(file->stream);
    for (size_t i = 0; i < GFXR_CACHED_PAYLOADS; i++)
        free(file->cache[i].bytes);
}

gfxr_next rtu_gfxr_file_next(gfxr_file *file)
{
    gfxr_block *block = &file->block;
    uint64_t offset = block->end;
    if (offset == file->size_bytes)
        return GFXR_NEXT_END;

    *block = (gfxr_block){
        .number = block->number + 1, .offset = offset, .next = offset, .end = file->size_bytes};
    if (file->size_bytes - offset < BLOCK_HEADER_BYTES)
        return GFXR_NEXT_CUT;

    uint64_t body_bytes = 0;
    uint32_t type = 0;
    if (!read_ahead(file, offset, BLOCK_HEADER_BYTES) ||
        !rtu_gfxr_file_take(file, &body_bytes, sizeof body_bytes) ||
        !rtu_gfxr_file_take(file, &type, sizeof type))
        return GFXR_NEXT_FAILED;
    /* A machine that stops while the file is written can leave zeros in place of its end. */
    if (body_bytes > block->end - block->next || (body_bytes == 0 && type == 0))
        return GFXR_NEXT_CUT;

    block->end = block->next + body_bytes;
    block->type = type & ~COMPRESSED_BIT;
    block->is_compressed = type & COMPRESSED_BIT;
    return GFXR_NEXT_BLOCK;
}

bool rtu_gfxr_file_rest(gfxr_file *file, uint64_t plain_bytes, gfxr_payload *payload)
{
    const gfxr_block *block = &file->block;
    uint64_t stored_bytes = block->end - block->next;
    *payload =
        (gfxr_payload){block->number, block->next, stored_bytes, plain_bytes, block->is_compressed};
    if (block->is_compressed && file->codec == CODEC_NONE)
        return rtu_gfxr_file_fail(file, "it is compressed, but the file names no codec");

    uint64_t ratio = block->is_compressed ? greatest_ratio[file->codec] : 1;
    return plain_bytes / ratio <= stored_bytes ||
           rtu_gfxr_file_fail(
               file, "it claims %" PRIu64 " bytes of data, which its %" PRIu64 " bytes cannot hold",
               plain_bytes, stored_bytes);
}

static bool decompress(uint32_t codec, const gfxr_payload *payload, const void *stored, void *plain)
{
    if (codec == CODEC_LZ4)
        return LZ4_decompress_safe(stored, plain, (int)payload->stored_bytes,
                                   (int)payload->plain_bytes) == (int)payload->plain_bytes;
    if (codec == CODEC_ZSTD)
        return ZSTD_decompress(plain, payload->plain_bytes, stored, payload->stored_bytes) ==
               payload->plain_bytes;
    uLongf size_bytes = payload->plain_bytes;
    return uncompress(plain, &size_bytes, stored, payload->stored_bytes) == Z_OK &&
           size_bytes == payload->plain_bytes;
}

static bool fail_in_payload(const gfxr_file *file, const gfxr_payload *payload, const char *cause)
{
    return rtu_fail(file->channel->error,
                    "block %" PRIu64 ": its compressed data at offset %" PRIu64 " %s",
                    payload->block, payload->offset, cause);
}

static bool check_unpackable(const gfxr_file *file, const gfxr_payload *payload)
{
    return (payload->plain_bytes <= MAX_UNPACKED_BYTES &&
            payload->stored_bytes <= MAX_UNPACKED_BYTES) ||
           fail_in_payload(file, payload, "holds 2 GiB or more, which is past the limit");
}

static bool unpack(gfxr_file *file, const gfxr_payload *payload, void *plain)
{
    void *stored = malloc(payload->stored_bytes + 1);
    if (!stored)
        return rtu_fail_no_memory(file->channel->error);
    bool is_unpacked = read_at(file, payload->offset, stored, payload->stored_bytes) &&
                       (decompress(file->codec, payload, stored, plain) ||
                        fail_in_payload(file, payload, "is damaged"));
    free(stored);
    return is_unpacked;
}

static void make_room(gfxr_file *file, uint64_t size_bytes)
{
    for (size_t i = 0; i < GFXR_CACHED_PAYLOADS; i++) {
        size_bytes += file->cache[i].size_bytes;
        if (i + 1 == GFXR_CACHED_PAYLOADS || (i > 0 && size_bytes > CACHE_BYTES)) {
            free(file->cache[i].bytes);
            file->cache[i] = (gfxr_unpacked){0};
        }
    }
}

/* Many builds take their small parts from a few large uploads. NULL on failure. */
static const uint8_t *unpack_cached(gfxr_file *file, const gfxr_payload *payload)
{
    size_t slot = 0;
    while (slot + 1 < GFXR_CACHED_PAYLOADS && file->cache[slot].offset != payload->offset)
        slot++;

    gfxr_unpacked entry = file->cache[slot];
    if (entry.offset != payload->offset) {
        make_room(file, payload->plain_bytes);
        entry =
            (gfxr_unpacked){payload->offset, payload->plain_bytes, malloc(payload->plain_bytes)};
        if (entry.bytes ? !unpack(file, payload, entry.bytes)
                        : !rtu_fail_no_memory(file->channel->error)) {
            free(entry.bytes);
            return NULL;
        }
    }
    memmove(file->cache + 1, file->cache, slot * sizeof entry);
    file->cache[0] = entry;
    return entry.bytes;
}

bool rtu_gfxr_file_load(gfxr_file *file, const gfxr_payload *payload, uint64_t offset, void *data,
                        uint64_t size_bytes)
{
    if (!payload->is_compressed || size_bytes == 0)
        return read_at(file, payload->offset + offset, data, size_bytes);
    if (!check_unpackable(file, payload))
        return false;
    if (size_bytes == payload->plain_bytes)
        return unpack(file, payload, data);

    const uint8_t *plain = unpack_cached(file, payload);
    if (plain)
        memcpy(data, plain + offset, size_bytes);
    return plain != NULL;
}
