/* The .rtb format, as its writer and its reader both need it. docs/rtb.md gives it byte by byte. */
#ifndef RTU_RECORD_FORMAT_H
#define RTU_RECORD_FORMAT_H

#include <stddef.h>

#include "rtusim/command.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Values go into .rtb files as they lie in memory, which must be little-endian."
#endif

/* As in PNG, a transfer that takes the file for text changes these bytes. */
#define RTU_RTB_MAGIC "\x89RTB\r\n\x1a\n"

enum {
    RTU_RTB_VERSION = 1,
    RTU_RTB_MAGIC_BYTES = 8,
    RTU_RTB_END_PACKET = 0, /* The numbers of all other packets are in commands.def. */
    RTU_RTB_MAX_BODY_BYTES = 128 << 20,
    RTU_RTB_MAX_PAYLOAD_BYTES = 64 << 20,
    RTU_RTB_FIELD_HEADER_BYTES = 5,
    RTU_RTB_MAX_FIELDS = 64,
    RTU_RTB_INPUTS_HEADER_BYTES = 16,
    RTU_RTB_POSTBUILD_BYTES = 12
};

typedef struct {
    char magic[RTU_RTB_MAGIC_BYTES];
    uint32_t version;
} rtu_rtb_header;

typedef struct {
    uint32_t body_bytes;
    uint32_t number;
    uint64_t checksum;
} rtu_packet_header;

uint64_t rtu_packet_checksum(const rtu_packet_header *header, const void *body);

/* How a field's value is laid out. */
typedef enum {
    RTU_WIRE_UNUSED, /* No field has this number. */
    RTU_WIRE_INTEGER,
    RTU_WIRE_BOOL,
    RTU_WIRE_FLOATS,
    RTU_WIRE_TEXT,
    RTU_WIRE_FENCE_POINT,
    RTU_WIRE_ADDRESSES,
    RTU_WIRE_POSTBUILDS,
    RTU_WIRE_INPUTS,
    RTU_WIRE_PAYLOAD
} rtu_wire_type;

/* The first byte of a payload. */
typedef enum {
    RTU_STORED_PLAIN,
    RTU_STORED_ZSTD,
    RTU_STORED_EARLIER
} rtu_storage;

/* The offsets are in rtu_command. */
typedef struct {
    const char *key;
    rtu_wire_type type;
    size_t offset;
    size_t size_bytes;
    size_t second_offset;
    size_t given_offset; /* Of the bool that says whether it is there; 0 if it has none. */
} rtu_packet_field;

typedef struct {
    const char *words; /* NULL if no packet has this number. */
    rtu_command_type type;
    const rtu_packet_field *fields; /* By their numbers. */
    size_t field_count;
} rtu_packet_layout;

uint32_t rtu_packet_number(rtu_command_type type);

/* NULL if no command has that number. */
const rtu_packet_layout *rtu_packet_layout_of(uint32_t number);

#endif
