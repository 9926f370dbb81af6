#include "command/outputs.h"

#include <stdlib.h>

#include "bvh/exchange.h"
#include "command/batch.h"

enum {
    POSTBUILD_ALIGNMENT = 8
};

void rtu_check_list_type(rtu_checker *checker, bool suits_bundle, bool suits_copy_list)
{
    if (checker->list_type == RTU_LIST_BUNDLE && !suits_bundle)
        RTU_REPORT(checker, RTU_RULE_LIST_TYPE, "it is in a bundle");
    if (checker->list_type == RTU_LIST_COPY && !suits_copy_list)
        RTU_REPORT(checker, RTU_RULE_LIST_TYPE, "it is on a copy list");
}

bool rtu_check_array(rtu_checker *checker, const char *what, const void *items, uint32_t count)
{
    return items || count == 0 ||
           RTU_REPORT(checker, RTU_RULE_DESCS_NULL, "the pointer to its %" PRIu32 " %s is null",
                      count, what);
}

void *rtu_pending_sources(rtu_device *device, rtu_pending *operation, size_t count,
                          size_t item_bytes)
{
    operation->sources = calloc(rtu_max(count, 1), item_bytes);
    rtu_device_allocated(device, operation->sources != NULL);
    return operation->sources;
}

rtu_job_source rtu_pending_read(rtu_pending *operation, const rtu_structure *structure)
{
    operation->footprint_bytes += structure->span.size_bytes;
    operation->lacks_instances |= structure->lacks_instances;
    return (rtu_job_source){structure->span, &structure->descriptor};
}

rtu_backing *rtu_foreign_storage(rtu_device *device, const rtu_pending *operation, rtu_part part,
                                 rtu_region place, uint64_t size_bytes)
{
    rtu_checker *checker = &device->checker;
    rtu_pool *pool = place.backing->pool;
    if (!rtu_check_pool(checker, pool, part, size_bytes))
        return NULL;

    rtu_backing *storage = rtu_backing_create(&checker->memory, pool, size_bytes, true);
    rtu_batch_keep(device, operation->queue, storage);
    return checker->memory.host_exhausted ? NULL : storage;
}

static bool set_result(rtu_device *device, rtu_pending *operation, rtu_region place,
                       rtu_backing *storage)
{
    if (!rtu_backing_touch(storage ? storage : place.backing))
        return false;
    operation->result =
        rtu_structure_create(place, storage, operation->name, device->checker.sequence);
    if (!operation->result)
        return false;
    operation->result->origin_step = operation->result->binding_step = device->checker.now.step;
    operation->result->lacks_instances = operation->lacks_instances;
    operation->job.dest = operation->result->span;
    return true;
}

bool rtu_pending_write(rtu_device *device, rtu_pending *operation, rtu_region place,
                       uint64_t size_bytes)
{
    if (!device->checker.has_foreign_sizes)
        return set_result(device, operation, place, NULL);

    rtu_backing *storage =
        rtu_foreign_storage(device, operation, RTU_PART("its result"), place, size_bytes);
    return storage && set_result(device, operation, place, storage);
}

bool rtu_pending_write_over(rtu_device *device, rtu_pending *operation, const rtu_structure *old)
{
    return set_result(device, operation, old->place, old->storage);
}

bool rtu_check_postbuild_type(rtu_checker *checker, uint32_t type)
{
    return rtu_check_enum(checker, RTU_PART("the postbuild type"), type, RTU_POSTBUILD_TYPES - 1);
}

bool rtu_claim_postbuild(rtu_checker *checker, rtu_use use, rtu_postbuild_desc desc,
                         uint32_t record_count, rtu_region *region)
{
    rtu_claim claim = {.use = use,
                       .part = RTU_PART("the postbuild info"),
                       .address = desc.dest,
                       .size_bytes = record_count * rtu_postbuild_record_bytes(desc.type),
                       .size_rule = RTU_RULE_POSTBUILD_SIZE,
                       .alignment = POSTBUILD_ALIGNMENT,
                       .align_rule = RTU_RULE_POSTBUILD_ALIGN};
    return rtu_claim_range(checker, &claim, region);
}

void rtu_lose_postbuild(rtu_checker *checker, rtu_postbuild_desc desc, uint32_t record_count)
{
    uint32_t type = desc.type < RTU_POSTBUILD_TYPES ? desc.type : RTU_POSTBUILD_CURRENT_SIZE;
    rtu_mark_lost(checker, desc.dest, record_count * rtu_postbuild_record_bytes(type));
}
