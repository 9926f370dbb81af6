/* Streams an .rtb file. It holds one packet, and goes back in the file for a repeated payload. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "import/input_file.h"
#include "trace/formats.h"
#include "trace/mistake.h"
#include "trace/packet_decoder.h"

enum {
    FILE_BUFFER_BYTES = 64 << 10,
    WRITES_PER_PROGRESS_CALL = 1024
};

typedef struct {
    rtu_channel *channel;
    FILE *file;
    uint64_t file_bytes; /* 0 for a pipe. */
    uint64_t offset;     /* Of the current packet. */

    rtu_stored_packet current;
    rtu_stored_packet earlier; /* The one whose payload the current one repeats. */
    ZSTD_DCtx *zstd;
    uint8_t *data; /* Decompressed bytes, or the room for a read. */
    size_t data_capacity;
    char file_buffer[FILE_BUFFER_BYTES];
} rtb_source;

static bool fail_to_read(const rtb_source *source)
{
    return rtu_fail(source->channel->error, "cannot read the file: %s", strerror(errno));
}

/* Only going back needs a file that can seek. */
static bool read_bytes(rtb_source *source, uint64_t offset, void *into, size_t size_bytes)
{
    if (offset < source->offset) {
        ssize_t count = pread(fileno(source->file), into, size_bytes, (off_t)offset);
        if (count < 0 && errno == ESPIPE)
            return rtu_fail(source->channel->error, "a pipe cannot go back; save it as a file");
        if (count < 0)
            return fail_to_read(source);
        if ((size_t)count == size_bytes)
            return true;
    } else if (fread(into, 1, size_bytes, source->file) == size_bytes) {
        return true;
    } else if (ferror(source->file)) {
        return fail_to_read(source);
    }
    return rtu_fail(source->channel->error,
                    "the file is cut short; was the copy complete, and the recorder closed?");
}

/* The packet must end by end_offset. */
static bool read_packet(rtb_source *source, uint64_t offset, uint64_t end_offset,
                        rtu_stored_packet *packet)
{
    rtu_error *error = source->channel->error;
    rtu_packet_header *header = &packet->header;
    if (!read_bytes(source, offset, header, sizeof *header))
        return false;

    uint64_t body_offset = offset + sizeof *header;
    if (header->body_bytes > RTU_RTB_MAX_BODY_BYTES)
        return rtu_fail(error,
                        "it is damaged: its length, %" PRIu32 " bytes, passes the limit of %d MiB",
                        header->body_bytes, RTU_RTB_MAX_BODY_BYTES >> 20);
    if (body_offset + header->body_bytes > end_offset)
        return rtu_fail(error,
                        "the file is cut short or damaged: the packet needs %" PRIu64
                        " bytes more than there are",
                        body_offset + header->body_bytes - end_offset);
    if (!RTU_RESERVE(packet->body, packet->body_capacity, (size_t)header->body_bytes + 1))
        return rtu_fail_no_memory(error);

    return read_bytes(source, body_offset, packet->body, header->body_bytes) &&
           (rtu_packet_checksum(header, packet->body) == header->checksum ||
            rtu_fail(error, "it is damaged: its checksum does not match its bytes"));
}

static bool make_room_for_data(rtb_source *source, uint64_t size_bytes)
{
    if (size_bytes > RTU_RTB_MAX_PAYLOAD_BYTES)
        return rtu_fail(source->channel->error,
                        "its data, %" PRIu64 " bytes, passes the limit of %d MiB", size_bytes,
                        RTU_RTB_MAX_PAYLOAD_BYTES >> 20);
    return RTU_RESERVE(source->data, source->data_capacity, size_bytes + 1) ||
           rtu_fail_no_memory(source->channel->error);
}

static bool decompress(rtb_source *source, const rtu_payload *payload, uint64_t size_bytes)
{
    rtu_error *error = source->channel->error;
    if (!source->zstd)
        source->zstd = ZSTD_createDCtx();
    if (!source->zstd)
        return rtu_fail_no_memory(error);
    if (!make_room_for_data(source, size_bytes))
        return false;

    size_t result = ZSTD_decompressDCtx(source->zstd, source->data, size_bytes, payload->stored,
                                        payload->stored_bytes);
    if (ZSTD_isError(result))
        return rtu_fail(error, "zstd cannot decompress its data: %s", ZSTD_getErrorName(result));
    return result == size_bytes ||
           rtu_fail(error, "its data decompresses to %zu bytes, not %" PRIu64, result, size_bytes);
}

static bool read_earlier_write(rtb_source *source)
{
    rtu_error *error = source->channel->error;
    const rtu_stored_packet *earlier = &source->earlier;
    uint64_t offset = 0;
    memcpy(&offset, source->current.payload.stored, sizeof offset);

    bool is_found = offset < source->offset && source->offset - offset > sizeof earlier->header;
    if (is_found && !(read_packet(source, offset, source->offset, &source->earlier) &&
                      rtu_packet_decode(&source->earlier, error)))
        return rtu_fail_also(error, " (at byte %" PRIu64 ", whose data it repeats)", offset);
    if (is_found && earlier->command.type == RTU_CMD_WRITE &&
        earlier->payload.storage != RTU_STORED_EARLIER &&
        earlier->command.write.size_bytes == source->current.command.write.size_bytes)
        return true;
    return rtu_fail(error, "it repeats the data at byte %" PRIu64 ", but no such write comes first",
                    offset);
}

static bool find_data(rtb_source *source, rtu_write_command *write)
{
    const rtu_payload *payload = &source->current.payload;
    if (payload->storage == RTU_STORED_EARLIER) {
        if (!read_earlier_write(source))
            return false;
        payload = &source->earlier.payload;
    }

    bool is_plain = payload->storage == RTU_STORED_PLAIN;
    if (!is_plain && !decompress(source, payload, write->size_bytes))
        return false;
    write->data = is_plain ? payload->stored : source->data;
    return true;
}

static bool decode_command(rtb_source *source)
{
    rtu_command *command = &source->current.command;
    if (!rtu_packet_decode(&source->current, source->channel->error))
        return false;
    if (command->type == RTU_CMD_WRITE)
        return find_data(source, &command->write);
    if (command->type == RTU_CMD_READ) {
        if (!make_room_for_data(source, command->read.size_bytes))
            return false;
        command->read.data = source->data;
    }
    return true;
}

static bool check_end(rtb_source *source)
{
    rtu_channel *channel = source->channel;
    uint64_t count = 0;
    if (source->current.header.body_bytes != sizeof count)
        return rtu_fail(channel->error, "the end packet is malformed");

    memcpy(&count, source->current.body, sizeof count);
    if (count != channel->line - 1)
        return rtu_fail(channel->error,
                        "the file is damaged: %" PRIu64 " packets were written before the end, "
                        "but it has %" PRIu64,
                        count, channel->line - 1);
    return fgetc(source->file) == EOF ||
           rtu_fail(channel->error, "more bytes follow the end packet; streams cannot be joined");
}

static bool name_packet(const rtb_source *source)
{
    char place[64];
    snprintf(place, sizeof place, "packet %" PRIu64 " at byte %" PRIu64, source->channel->line,
             source->offset);
    return rtu_fail_in(source->channel->error, place);
}

static bool report_progress(const rtb_source *source)
{
    bool is_due = source->current.command.type != RTU_CMD_WRITE ||
                  source->channel->line % WRITES_PER_PROGRESS_CALL == 0;
    double share = source->file_bytes ? (double)source->offset / (double)source->file_bytes : 0;
    return !is_due || rtu_channel_progress(source->channel, share);
}

static bool replay_rtb(void *state)
{
    rtb_source *source = state;
    rtu_channel *channel = source->channel;
    const rtu_packet_header *header = &source->current.header;
    uint64_t end_offset = source->file_bytes ? source->file_bytes : UINT64_MAX;

    for (channel->line = 1;; channel->line++) {
        if (!read_packet(source, source->offset, end_offset, &source->current))
            return name_packet(source);
        /* The checksums stand for the bodies, which saves hashing them twice. */
        XXH3_64bits_update(channel->hash, header, sizeof *header);
        if (header->number == RTU_RTB_END_PACKET)
            return check_end(source) || name_packet(source);
        if (!decode_command(source))
            return name_packet(source);

        source->offset += sizeof *header + header->body_bytes;
        if (!rtu_channel_send(channel, &source->current.command, NULL) || !report_progress(source))
            return false;
    }
}

static bool read_file_header(rtb_source *source)
{
    rtu_error *error = source->channel->error;
    rtu_rtb_header header = {0};
    source->offset = fread(&header, 1, sizeof header, source->file);
    if (ferror(source->file))
        return fail_to_read(source);
    if (source->offset == 0)
        return rtu_fail(error, "the file is empty");

    size_t magic_bytes =
        source->offset < sizeof header.magic ? source->offset : sizeof header.magic;
    if (memcmp(header.magic, RTU_RTB_MAGIC, magic_bytes) != 0)
        return rtu_fail(error, memcmp(header.magic + 1, "RTB", 3) == 0
                                   ? "the file is damaged: it was written or copied as text"
                                   : "this is no .rtb file; a text trace must end in .trace");
    if (source->offset < sizeof header)
        return rtu_fail(error, "the file is cut short inside its header");
    return header.version == RTU_RTB_VERSION ||
           rtu_fail(error, "the file is of version %" PRIu32 ", and this rtusim reads version %d",
                    header.version, RTU_RTB_VERSION);
}

static void close_rtb(void *state)
{
    rtb_source *source = state;
    if (source->file)
        fclose(source->file);
    free(source->current.body);
    free(source->current.arrays);
    free(source->earlier.body);
    free(source->earlier.arrays);
    free(source->data);
    ZSTD_freeDCtx(source->zstd);
    free(source);
}

static void *open_rtb(const char *path, rtu_channel *channel)
{
    rtb_source *source = calloc(1, sizeof *source);
    if (!source) {
        rtu_fail_no_memory(channel->error);
        return NULL;
    }

    source->channel = channel;
    source->file = rtu_input_file_open(path, &source->file_bytes, channel->error);
    if (source->file)
        setvbuf(source->file, source->file_buffer, _IOFBF, sizeof source->file_buffer);
    if (source->file && read_file_header(source))
        return source;
    close_rtb(source);
    return NULL;
}

static bool is_rtb(const char *path)
{
    return rtu_input_has_extension(path, ".rtb");
}

const rtu_source_format rtu_rtb_format = {is_rtb, open_rtb, replay_rtb, close_rtb, NULL};
