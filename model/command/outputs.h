/* What builds, copies and emits have in common: their lists, and the memory that they write. */
#ifndef RTU_COMMAND_OUTPUTS_H
#define RTU_COMMAND_OUTPUTS_H

#include "command/executor.h"
#include "rules/claims.h"

/* Reports a command on a list that does not take it. It can run all the same. */
void rtu_check_list_type(rtu_checker *checker, bool suits_bundle, bool suits_copy_list);

/* Checks that an array of a command record is there. */
bool rtu_check_array(rtu_checker *checker, const char *what, const void *items, uint32_t count);

/* Gives the operation a zeroed array of sources. NULL when the host is out of memory. */
void *rtu_pending_sources(rtu_device *device, rtu_pending *operation, size_t count,
                          size_t item_bytes);

rtu_job_source rtu_pending_read(rtu_pending *operation, const rtu_structure *structure);

/*
 * Memory of the modelled size that stands in for a range sized by another driver. It lasts until
 * the operation's batch closes, unless a structure retains it. NULL if there is no room.
 */
rtu_backing *rtu_foreign_storage(rtu_device *device, const rtu_pending *operation, rtu_part part,
                                 rtu_region place, uint64_t size_bytes);

/* Makes a structure of this size, which the application has at place, the operation's result. */
bool rtu_pending_write(rtu_device *device, rtu_pending *operation, rtu_region place,
                       uint64_t size_bytes);

/* The same, in the very memory of an older structure. */
bool rtu_pending_write_over(rtu_device *device, rtu_pending *operation, const rtu_structure *old);

bool rtu_check_postbuild_type(rtu_checker *checker, uint32_t type);
bool rtu_claim_postbuild(rtu_checker *checker, rtu_use use, rtu_postbuild_desc desc,
                         uint32_t record_count, rtu_region *region);
void rtu_lose_postbuild(rtu_checker *checker, rtu_postbuild_desc desc, uint32_t record_count);

#endif
