/*
 * Claims: turn an address of a command into memory, checking alignment, extent and state on the
 * way.
 *
 * A claim that succeeds adds a touch to the checker, and leaves the bytes as the command should see
 * them: earlier jobs on them have run, and later host writes are undone.
 */
#ifndef RTU_RULES_CLAIMS_H
#define RTU_RULES_CLAIMS_H

#include "rules/checker.h"

typedef struct {
    rtu_use use;
    rtu_part part;
    rtu_address address;
    uint64_t size_bytes; /* With 0, any address will do and the region is empty. */
    rtu_rule size_rule;
    uint32_t alignment; /* 0 for none. */
    rtu_rule align_rule;
    /* If not 0, the size is the driver's, and with foreign sizes this many bytes stand for it. */
    uint64_t foreign_bytes;
} rtu_claim;

typedef struct {
    rtu_use use;
    rtu_part part;
    rtu_address address;
    rtu_rule align_rule;
    rtu_rule valid_rule;
} rtu_structure_claim;

bool rtu_check_aligned(rtu_checker *checker, rtu_rule rule, rtu_part part, rtu_address address,
                       uint32_t alignment);

/* The buffer at an address, unless it is freed. It has no backing if it did not fit. */
rtu_buffer *rtu_check_mapped(rtu_checker *checker, rtu_rule rule, rtu_part part,
                             rtu_address address);

/* The same without a report, and NULL too for a buffer that did not fit. */
rtu_buffer *rtu_find_usable(const rtu_checker *checker, rtu_address address);

bool rtu_check_room(rtu_checker *checker, rtu_rule rule, rtu_part part, const rtu_buffer *buffer,
                    rtu_address address, uint64_t size_bytes);

/* Checks that a buffer whose plain bytes are wanted is not one for structures. */
bool rtu_check_not_opaque(rtu_checker *checker, rtu_part part, const rtu_buffer *buffer);

/* Makes the region's bytes those that the command should see, and safe to write if writes is set.
 */
void rtu_bring_up_to_date(rtu_checker *checker, rtu_region region, bool writes);

bool rtu_claim_range(rtu_checker *checker, const rtu_claim *claim, rtu_region *region);

/* The live structure that starts at the address. It may be pending, and gets no touch. */
rtu_structure *rtu_check_structure(rtu_checker *checker, const rtu_structure_claim *claim);

/* The same, finished and with a touch. */
rtu_structure *rtu_claim_structure(rtu_checker *checker, const rtu_structure_claim *claim);

/* Checks that no range that the command writes overlaps another of its touches. */
bool rtu_check_overlaps(rtu_checker *checker);

/* Notes that a skipped command leaves these bytes unwritten, so that their readers stay silent. */
void rtu_mark_lost(rtu_checker *checker, rtu_address address, uint64_t size_bytes);

/* Whether the pool can take this much. With foreign sizes, passing its capacity only warns. */
bool rtu_check_pool(rtu_checker *checker, rtu_pool *pool, rtu_part part, uint64_t size_bytes);

#endif
