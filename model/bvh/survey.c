#include "bvh/survey.h"

#include "bvh/digest.h"

/* Blocks are hashed apart, so that threads can share the work, and their hashes hashed again. */
enum {
    BLOCK_BYTES = 32 << 10
};

typedef struct {
    uint64_t (*digest)(const void *bytes, size_t size_bytes);
    const uint8_t *section;
    bool holds_instances;
    uint64_t *hashes;
} section_hash;

static void hash_block(void *context, const rtu_chunk *block)
{
    const section_hash *hash = context;
    const void *bytes = hash->section + block->first;
    rtu_instance_node without_addresses[BLOCK_BYTES / sizeof(rtu_instance_node)];

    if (hash->holds_instances) {
        bytes = memcpy(without_addresses, bytes, block->count);
        for (size_t i = 0; i < block->count / sizeof *without_addresses; i++)
            without_addresses[i].blas_address = 0;
    }
    hash->hashes[block->index] = hash->digest(bytes, block->count);
}

static uint64_t hash_nodes(rtu_runner *runner, const rtu_structure_view *view)
{
    uint64_t box_bytes = rtu_used_box_bytes(view->header);
    uint64_t leaf_bytes = rtu_used_leaf_bytes(view->header);
    uint64_t box_blocks = rtu_div_up(box_bytes, BLOCK_BYTES);
    uint64_t blocks = box_blocks + rtu_div_up(leaf_bytes, BLOCK_BYTES);
    uint64_t *hashes = rtu_working_array(runner, blocks, sizeof *hashes);
    if (!hashes)
        return 0;

    section_hash hash = {RTU_VEC_PICK(runner->use_avx2, rtu_digest), view->nodes + RTU_HEADER_BYTES,
                         false, hashes};
    rtu_run_untimed(runner, box_bytes, BLOCK_BYTES, hash_block, &hash);

    hash.section = view->nodes + 4 * (uint64_t)view->header->leaves_offset_by_4;
    hash.holds_instances = rtu_header_type(view->header) == RTU_TOP_LEVEL;
    hash.hashes += box_blocks;
    rtu_run_untimed(runner, leaf_bytes, BLOCK_BYTES, hash_block, &hash);
    return hash.digest(hashes, blocks * sizeof *hashes);
}

void rtu_survey(rtu_runner *runner, const rtu_structure_view *view, rtu_structure_info *info)
{
    const rtu_header *header = view->header;
    info->primitives = header->primitives;
    info->active_primitives = header->active_primitives;
    info->result_bytes = 4 * (uint64_t)header->total_size_by_4;
    info->compacted_bytes = 4 * (uint64_t)header->compacted_size_by_4;
    info->box_nodes = header->box32_count + header->box16_count;
    info->fp16_box_nodes = header->box16_count;
    info->leaf_nodes = header->leaf_count;
    info->flags = header->type_and_flags >> 8;
    info->xxh3 = hash_nodes(runner, view);
}

double rtu_sah_of(double cost, rtu_box root_box)
{
    if (rtu_box_is_empty(root_box))
        return 0.0;

    /* A scene that is a point or an axis-aligned line has no area to share out. */
    double root_area = rtu_box_area(root_box, rtu_area_scale(root_box));
    return RTU_SAH_BOX_COST + (root_area > 0.0 ? cost / root_area : 0.0);
}
