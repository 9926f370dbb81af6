/* Turns the body of an .rtb packet into a command record. It trusts none of the bytes. */
#ifndef RTU_TRACE_PACKET_DECODER_H
#define RTU_TRACE_PACKET_DECODER_H

#include "record/encoder.h"
#include "rtusim/config.h"

/* Start with zeros, and free body and arrays at the end. */
typedef struct {
    rtu_packet_header header;
    uint8_t *body;
    size_t body_capacity;

    /* These point into the body and into arrays, which holds aligned copies of its lists. */
    rtu_command command; /* A write has its size, but no data yet. */
    rtu_payload payload;
    uint64_t *arrays;
    size_t array_capacity;
} rtu_stored_packet;

/* Fills command and payload from header and body. */
bool rtu_packet_decode(rtu_stored_packet *packet, rtu_error *error);

#endif
