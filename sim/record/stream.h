/* Writes an .rtb stream from command records. One thread at a time may use it. */
#ifndef RTU_RECORD_STREAM_H
#define RTU_RECORD_STREAM_H

#include "record/encoder.h"
#include "record/key_table.h"
#include "record/rtusim_recorder.h"

enum {
    /* Less is not worth a seek when it is read, or an entry in the table. */
    RTU_SHARED_PAYLOAD_BYTES = 256
};

typedef struct {
    rtu_recorder_desc output;
    const char *failure; /* The first; nothing is written after it. */
    uint64_t size_bytes;
    uint64_t packet_count;

    rtu_encoder encoder;
    rtu_key_table payloads; /* The offset of the packet that holds each. */
    void *compressed;
    size_t compressed_capacity;
} rtu_rtb_stream;

/* Writes the file's header. */
void rtu_rtb_begin(rtu_rtb_stream *stream, const rtu_recorder_desc *output);

void rtu_rtb_add(rtu_rtb_stream *stream, const rtu_command *command);
void rtu_rtb_add_encoded(rtu_rtb_stream *stream, const rtu_encoder *packets);
void rtu_rtb_fail(rtu_rtb_stream *stream, const char *failure);

/* Writes the last packet, without which a reader takes the stream as cut short. */
void rtu_rtb_end(rtu_rtb_stream *stream);
void rtu_rtb_free(rtu_rtb_stream *stream);

#endif
