/* A packet: a run of requests from one launch, which each stage turns into those for the next. */
#ifndef RTU_TIMING_PACKET_H
#define RTU_TIMING_PACKET_H

#include "base/isa.h"
#include "timing/hierarchy.h"

enum {
    /* A request's detail, from the lowest bit: its pieces, rtu_access, CU and owner. */
    RTU_ALL_PIECES = 0xf,
    RTU_ACCESS_SHIFT = 4,
    RTU_ACCESS_FIELD = 3 << RTU_ACCESS_SHIFT,
    RTU_CU_SHIFT = 6,
    RTU_OWNER_SHIFT = 16,
    RTU_CU_FIELD = (1 << RTU_OWNER_SHIFT) - (1 << RTU_CU_SHIFT),

    /* Stages take this many requests at a time, so that their notes stay in the host's L1. */
    RTU_STRIP_REQUESTS = 256
};

typedef struct {
    size_t count;
    size_t line_capacity;
    size_t detail_capacity;
    uint32_t *lines;
    uint32_t *details;
} rtu_requests;

/* Entries that run together. */
typedef struct {
    const rtu_replay_entry *entries;
    size_t count;
} rtu_launch_entries;

typedef struct {
    rtu_requests requests;
    rtu_requests spare;   /* Where a stage gathers its output before the two are swapped. */
    rtu_traffic **owners; /* Whom to credit, by a detail's owner. */
    size_t owner_count;
    size_t owner_capacity;

    rtu_launch_entries launch;
    uint32_t scale; /* How many requests each one stands for. */
    bool after_barrier;
    bool ends_launch;
} rtu_packet;

RTU_INLINE rtu_access rtu_detail_access(uint32_t detail)
{
    return (rtu_access)((detail & RTU_ACCESS_FIELD) >> RTU_ACCESS_SHIFT);
}

RTU_INLINE uint32_t rtu_detail_piece_count(uint32_t detail)
{
    uint32_t pairs = (detail & 5) + (detail >> 1 & 5);
    return (pairs & 3) + (pairs >> 2);
}

/* Makes room for more requests after the present ones. False if the host is out of memory. */
bool rtu_requests_reserve(rtu_requests *requests, size_t more);

/* Makes the spare requests the packet's own, and leaves the spare empty. */
void rtu_packet_swap(rtu_packet *packet);
void rtu_packet_free(rtu_packet *packet);

/* Appends those requests that have any pieces. The room must be there; it may be their own. */
RTU_VEC_DECLARE(void, rtu_requests_append, rtu_requests *requests, const uint32_t *lines,
                const uint32_t *details, size_t count);

/* What became of a request: four counts of at most 4, whose meaning is up to the stage. */
RTU_INLINE uint32_t rtu_outcome(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    return first | second << 8 | third << 16 | fourth << 24;
}

/* The sums of the outcomes of consecutive requests that have one owner. */
typedef struct {
    uint32_t owner;
    uint16_t counts[4];
} rtu_tally;

/* Takes at most a strip. Returns how many tallies it wrote, which is at most count. */
RTU_VEC_DECLARE(size_t, rtu_tally_outcomes, const uint32_t *details, const uint32_t *outcomes,
                size_t count, rtu_tally *tallies);

#endif
