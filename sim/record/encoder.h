/* Turns command records into packets, one after another in a growing block of bytes. */
#ifndef RTU_RECORD_ENCODER_H
#define RTU_RECORD_ENCODER_H

#include "record/format.h"

#define RTU_RECORDER_NO_MEMORY "the recorder ran out of memory"

/* Start with zeros, and free bytes at the end. */
typedef struct {
    uint8_t *bytes;
    size_t size_bytes;
    size_t capacity;
    uint64_t packet_count;
    size_t packet_start;
    const char *failure; /* Once it is set, the bytes are of no use. */
} rtu_encoder;

/* What stands for the data of a write. */
typedef struct {
    rtu_storage storage;
    const void *stored;
    size_t stored_bytes;
} rtu_payload;

/* payload is NULL unless the command is a write. */
void rtu_encode_command(rtu_encoder *encoder, const rtu_command *command,
                        const rtu_payload *payload);
void rtu_encode_end(rtu_encoder *encoder, uint64_t packet_count);

/* Empties it and keeps its memory. */
void rtu_encoder_reset(rtu_encoder *encoder);

#endif
