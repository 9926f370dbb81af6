/* Orders packets into a stream, and chooses how the data of each write is stored. */
#include "record/stream.h"

#include <stdlib.h>
#include <string.h>

void rtu_rtb_fail(rtu_rtb_stream *stream, const char *failure)
{
    if (!stream->failure)
        stream->failure = failure;
}

static void write_out(rtu_rtb_stream *stream, const void *data, size_t size_bytes)
{
    if (stream->failure || size_bytes == 0)
        return;
    if (!stream->output.write(stream->output.context, data, size_bytes))
        rtu_rtb_fail(stream, "the stream could not be written");
    stream->size_bytes += size_bytes;
}

void rtu_rtb_begin(rtu_rtb_stream *stream, const rtu_recorder_desc *output)
{
    rtu_rtb_header header = {.version = RTU_RTB_VERSION};
    memcpy(header.magic, RTU_RTB_MAGIC, sizeof header.magic);
    *stream = (rtu_rtb_stream){.output = *output};
    write_out(stream, &header, sizeof header);
}

void rtu_rtb_add_encoded(rtu_rtb_stream *stream, const rtu_encoder *packets)
{
    rtu_rtb_fail(stream, packets->failure);
    write_out(stream, packets->bytes, packets->size_bytes);
    stream->packet_count += packets->packet_count;
}

static void add_packet(rtu_rtb_stream *stream, const rtu_command *command,
                       const rtu_payload *payload)
{
    rtu_encoder_reset(&stream->encoder);
    rtu_encode_command(&stream->encoder, command, payload);
    rtu_rtb_add_encoded(stream, &stream->encoder);
}

/* Leaves the payload plain unless that makes it smaller. */
static void compress_payload(rtu_rtb_stream *stream, rtu_payload *payload)
{
    size_t room_bytes = payload->stored_bytes - 1;
    if (room_bytes > stream->compressed_capacity) {
        free(stream->compressed);
        stream->compressed = malloc(room_bytes);
        stream->compressed_capacity = stream->compressed ? room_bytes : 0;
    }
    if (!stream->compressed) {
        rtu_rtb_fail(stream, RTU_RECORDER_NO_MEMORY);
        return;
    }

    size_t frame_bytes =
        stream->output.compress(stream->output.context, stream->compressed, room_bytes,
                                payload->stored, payload->stored_bytes);
    if (frame_bytes > 0 && frame_bytes <= room_bytes)
        *payload = (rtu_payload){RTU_STORED_ZSTD, stream->compressed, frame_bytes};
}

static void add_write(rtu_rtb_stream *stream, const rtu_command *command)
{
    rtu_payload payload = {RTU_STORED_PLAIN, command->write.data,
                           (size_t)command->write.size_bytes};
    uint64_t earlier_offset = 0;
    if (payload.stored_bytes >= RTU_SHARED_PAYLOAD_BYTES) {
        XXH128_hash_t key = XXH3_128bits(payload.stored, payload.stored_bytes);
        earlier_offset = rtu_key_table_get(&stream->payloads, key);
        if (earlier_offset)
            payload = (rtu_payload){RTU_STORED_EARLIER, &earlier_offset, sizeof earlier_offset};
        else if (!rtu_key_table_set(&stream->payloads, key, stream->size_bytes))
            rtu_rtb_fail(stream, RTU_RECORDER_NO_MEMORY);
        else if (stream->output.compress)
            compress_payload(stream, &payload);
    }
    add_packet(stream, command, &payload);
}

static void add_write_in_pieces(rtu_rtb_stream *stream, const rtu_command *command)
{
    const rtu_write_command *whole = &command->write;
    if (!whole->data && whole->size_bytes > 0)
        rtu_rtb_fail(stream, "the data of a write is NULL");

    rtu_command piece = *command;
    for (uint64_t done = 0; done < whole->size_bytes && !stream->failure;
         done += RTU_RTB_MAX_PAYLOAD_BYTES) {
        uint64_t left = whole->size_bytes - done;
        piece.write = (rtu_write_command){
            whole->address + done, (const uint8_t *)whole->data + done,
            left < RTU_RTB_MAX_PAYLOAD_BYTES ? left : RTU_RTB_MAX_PAYLOAD_BYTES};
        add_write(stream, &piece);
    }
}

void rtu_rtb_add(rtu_rtb_stream *stream, const rtu_command *command)
{
    if (command->type == RTU_CMD_WRITE)
        add_write_in_pieces(stream, command);
    else
        add_packet(stream, command, NULL);
}

void rtu_rtb_end(rtu_rtb_stream *stream)
{
    rtu_encoder_reset(&stream->encoder);
    rtu_encode_end(&stream->encoder, stream->packet_count);
    rtu_rtb_add_encoded(stream, &stream->encoder);
}

void rtu_rtb_free(rtu_rtb_stream *stream)
{
    free(stream->encoder.bytes);
    free(stream->payloads.entries);
    free(stream->compressed);
}
