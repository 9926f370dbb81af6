/*
 * A scene's BLASes. They are built in batches, each as many as fit in one scratch buffer. After a
 * batch its static meshes are compacted into a pool, so only one batch is ever at its full size.
 */
#include <inttypes.h>
#include <stdio.h>

#include "import/scene_work.h"

enum {
    /* A mesh that needs more than this makes the buffer that large. */
    SCRATCH_BUDGET_BYTES = 32 << 20,
    NAME_BYTES = 128
};

typedef struct {
    char text[NAME_BYTES];
} name_text;

/* The meshes from first up to end. */
typedef struct {
    uint32_t number;
    uint32_t first;
    uint32_t end;
    uint64_t staging_bytes;
    rtu_address staging; /* The static meshes' BLASes before compaction. */
} mesh_batch;

static uint64_t aligned(uint64_t size_bytes)
{
    const uint64_t unit = RTU_STRUCTURE_ALIGNMENT;
    return (size_bytes + unit - 1) / unit * unit;
}

static name_text numbered(const char *stem, uint32_t number, const char *suffix)
{
    name_text name;
    snprintf(name.text, sizeof name.text, "%s%" PRIu32 "%s", stem, number, suffix);
    return name;
}

/* Meshes often share a name or have none, so an operation's name has the mesh's number too. */
static name_text operation_name(const rtu_scene *scene, const char *what, uint32_t mesh)
{
    name_text name;
    const char *mesh_name = scene->meshes[mesh].name;
    if (scene->mesh_count == 1)
        snprintf(name.text, sizeof name.text, "%s", what);
    else
        snprintf(name.text, sizeof name.text, "%s %" PRIu32 "%s%s", what, mesh,
                 *mesh_name ? " " : "", mesh_name);
    return name;
}

bool rtu_scene_add_buffer(const rtu_scene_work *work, const char *name, uint64_t size_bytes,
                          uint32_t state, rtu_address *address)
{
    rtu_command command = {
        .type = RTU_CMD_BUFFER, .name = name, .buffer = {.size_bytes = size_bytes, .state = state}};
    return rtu_channel_send(work->channel, &command, address) &&
           (*address != 0 || rtu_fail(work->channel->error, "the scene does not fit in the GPU"));
}

bool rtu_scene_wait(const rtu_scene_work *work, const char *name)
{
    rtu_command command = {.type = RTU_CMD_BARRIER_UAV, .name = name};
    return rtu_channel_send(work->channel, &command, NULL);
}

static bool free_buffer(const rtu_scene_work *work, rtu_address address)
{
    rtu_command command = {.type = RTU_CMD_FREE, .free.address = address};
    return rtu_channel_send(work->channel, &command, NULL);
}

static rtu_build_inputs inputs_of(const rtu_scene_blas *blas)
{
    uint32_t flags = blas->deforms ? RTU_BUILD_PREFER_FAST_BUILD | RTU_BUILD_ALLOW_UPDATE
                                   : RTU_BUILD_PREFER_FAST_TRACE | RTU_BUILD_ALLOW_COMPACTION;
    return (rtu_build_inputs){
        .type = RTU_BOTTOM_LEVEL, .flags = flags, .count = 1, .geometries = &blas->geometry};
}

static bool write_and_hash(const rtu_scene_work *work, rtu_address address, const void *data,
                           size_t size_bytes)
{
    XXH3_64bits_update(work->channel->hash, data, size_bytes);
    return rtu_channel_write(work->channel, address, data, size_bytes);
}

static bool write_vertices(const rtu_scene_work *work, uint32_t index)
{
    const rtu_scene_mesh *mesh = &work->scene->meshes[index];
    const float *vertices = mesh->mesh.vertices;
    if (mesh->skin.bone_count > 0) {
        rtu_scene_skin(mesh, work->world, work->palette, work->skinned);
        vertices = work->skinned;
    }
    return write_and_hash(work, work->blases[index].geometry.triangles.vertices.address, vertices,
                          mesh->mesh.vertex_count * sizeof(float[3]));
}

static bool upload(const rtu_scene_work *work, uint32_t index)
{
    const rtu_mesh *mesh = &work->scene->meshes[index].mesh;
    rtu_scene_blas *blas = &work->blases[index];
    blas->deforms = rtu_scene_mesh_deforms(work->scene, &work->scene->meshes[index]);
    blas->geometry = rtu_mesh_geometry(mesh);

    const uint32_t state = RTU_STATE_NON_PIXEL_SHADER_RESOURCE;
    rtu_triangles_desc *desc = &blas->geometry.triangles;
    size_t index_bytes = mesh->index_count * sizeof(uint32_t);
    if (!rtu_scene_add_buffer(work, numbered("mesh", index, ".vertices").text,
                              mesh->vertex_count * sizeof(float[3]), state,
                              &desc->vertices.address) ||
        !rtu_scene_add_buffer(work, numbered("mesh", index, ".indices").text, index_bytes, state,
                              &desc->indices))
        return false;

    rtu_build_inputs inputs = inputs_of(blas);
    blas->sizes = rtu_device_prebuild_info(work->channel->device, &inputs);
    return write_vertices(work, index) &&
           write_and_hash(work, desc->indices, mesh->indices, index_bytes);
}

static uint64_t scratch_need_bytes(const rtu_scene_blas *blas, bool is_update)
{
    if (!is_update)
        return aligned(blas->sizes.scratch_bytes);
    return blas->deforms ? aligned(blas->sizes.update_scratch_bytes) : 0;
}

/* Adds no buffer if nothing needs one. */
static bool add_scratch(rtu_scene_work *work, bool is_update)
{
    uint64_t total_bytes = 0;
    uint64_t limit_bytes = SCRATCH_BUDGET_BYTES;
    for (uint32_t i = 0; i < work->scene->mesh_count; i++) {
        uint64_t need_bytes = scratch_need_bytes(&work->blases[i], is_update);
        total_bytes += need_bytes;
        limit_bytes = need_bytes > limit_bytes ? need_bytes : limit_bytes;
    }
    work->scratch_bytes = total_bytes < limit_bytes ? total_bytes : limit_bytes;
    return total_bytes == 0 ||
           rtu_scene_add_buffer(work, is_update ? "update_scratch" : "scratch", work->scratch_bytes,
                                RTU_STATE_UNORDERED_ACCESS, &work->scratch);
}

/* Moves on to the next batch, from one that starts as all zero. False after the last. */
static bool next_batch(const rtu_scene_work *work, bool is_update, mesh_batch *batch)
{
    *batch = (mesh_batch){.number = batch->number + 1, .first = batch->end, .end = batch->end};
    for (uint64_t used_bytes = 0; batch->end < work->scene->mesh_count; batch->end++) {
        const rtu_scene_blas *blas = &work->blases[batch->end];
        used_bytes += scratch_need_bytes(blas, is_update);
        if (used_bytes > work->scratch_bytes)
            break;
        batch->staging_bytes += blas->deforms ? 0 : aligned(blas->sizes.result_bytes);
    }
    return batch->first < batch->end;
}

/* Gives each of the batch's BLASes the address that it is built at. */
static bool place_batch(const rtu_scene_work *work, mesh_batch *batch)
{
    const uint32_t state = RTU_STATE_ACCELERATION_STRUCTURE;
    if (batch->staging_bytes > 0 &&
        !rtu_scene_add_buffer(work, "staging", batch->staging_bytes, state, &batch->staging))
        return false;

    rtu_address next = batch->staging;
    for (uint32_t i = batch->first; i < batch->end; i++) {
        rtu_scene_blas *blas = &work->blases[i];
        if (!blas->deforms) {
            blas->blas = next;
            next += aligned(blas->sizes.result_bytes);
        } else if (!rtu_scene_add_buffer(work, numbered("mesh", i, ".blas").text,
                                         blas->sizes.result_bytes, state, &blas->blas)) {
            return false;
        }
    }
    return true;
}

/* infos has a compacted size for each mesh of the scene. Updates take none. */
static bool build_batch(const rtu_scene_work *work, const mesh_batch *batch, bool is_update,
                        rtu_address infos)
{
    rtu_address scratch = work->scratch;
    for (uint32_t i = batch->first; i < batch->end; i++) {
        const rtu_scene_blas *blas = &work->blases[i];
        if (is_update && !blas->deforms)
            continue;

        name_text name = operation_name(work->scene, is_update ? "updated BLAS" : "BLAS", i);
        rtu_postbuild_desc info = {infos + i * sizeof(uint64_t), RTU_POSTBUILD_COMPACTED_SIZE};
        rtu_command command = {
            .type = RTU_CMD_BUILD,
            .name = name.text,
            .build = {.desc = {.dest = blas->blas, .inputs = inputs_of(blas), .scratch = scratch},
                      .postbuild_count = blas->deforms ? 0 : 1,
                      .postbuilds = &info}};
        if (is_update) {
            command.build.desc.inputs.flags |= RTU_BUILD_PERFORM_UPDATE;
            command.build.desc.source = blas->blas;
        }
        if (!rtu_channel_send(work->channel, &command, NULL))
            return false;
        scratch += scratch_need_bytes(blas, is_update);
    }
    return true;
}

/* Waits for the builds, and shrinks each static mesh's result size to its compacted one. */
static bool read_compacted_sizes(const rtu_scene_work *work, const mesh_batch *batch,
                                 rtu_address infos, uint64_t *pool_bytes)
{
    for (uint32_t i = batch->first; i < batch->end; i++) {
        if (work->blases[i].deforms)
            continue;
        uint64_t *size_bytes = &work->blases[i].sizes.result_bytes;
        rtu_command command = {.type = RTU_CMD_READ,
                               .read = {.address = infos + i * sizeof *size_bytes,
                                        .data = size_bytes,
                                        .size_bytes = sizeof *size_bytes}};
        if (!rtu_channel_send(work->channel, &command, NULL))
            return false;
        if (*size_bytes == 0)
            return rtu_fail(work->channel->error, "the GPU could not build mesh %" PRIu32, i);
        *pool_bytes += aligned(*size_bytes);
    }
    return true;
}

static bool compact_batch(const rtu_scene_work *work, const mesh_batch *batch, rtu_address infos)
{
    uint64_t pool_bytes = 0;
    rtu_address next = 0;
    if (!read_compacted_sizes(work, batch, infos, &pool_bytes) ||
        !rtu_scene_add_buffer(work, numbered("pool", batch->number, "").text, pool_bytes,
                              RTU_STATE_ACCELERATION_STRUCTURE, &next))
        return false;

    for (uint32_t i = batch->first; i < batch->end; i++) {
        rtu_scene_blas *blas = &work->blases[i];
        if (blas->deforms)
            continue;
        name_text name = operation_name(work->scene, "compacted BLAS", i);
        rtu_command command = {
            .type = RTU_CMD_COPY,
            .name = name.text,
            .copy = {.dest = next, .source = blas->blas, .mode = RTU_COPY_COMPACT}};
        if (!rtu_channel_send(work->channel, &command, NULL))
            return false;
        blas->blas = next;
        next += aligned(blas->sizes.result_bytes);
    }
    return rtu_scene_wait(work, "wait for the compaction") && free_buffer(work, batch->staging);
}

static bool load_batch(const rtu_scene_work *work, mesh_batch *batch, rtu_address infos)
{
    double share_of_load = (double)batch->end / work->scene->mesh_count;
    return place_batch(work, batch) && build_batch(work, batch, false, infos) &&
           (batch->staging ? compact_batch(work, batch, infos)
                           : rtu_scene_wait(work, "wait for the builds")) &&
           rtu_channel_progress(work->channel, share_of_load / (work->frame_count + 1));
}

bool rtu_scene_load_blases(rtu_scene_work *work)
{
    uint32_t mesh_count = work->scene->mesh_count;
    bool loaded = true;
    for (uint32_t i = 0; loaded && i < mesh_count; i++)
        loaded = upload(work, i);

    rtu_address infos = 0;
    loaded = loaded && add_scratch(work, false) &&
             rtu_scene_add_buffer(work, "compacted_sizes", mesh_count * sizeof(uint64_t),
                                  RTU_STATE_UNORDERED_ACCESS, &infos);
    for (mesh_batch batch = {0}; loaded && next_batch(work, false, &batch);)
        loaded = load_batch(work, &batch, infos);
    return loaded && free_buffer(work, infos) && free_buffer(work, work->scratch) &&
           add_scratch(work, true);
}

bool rtu_scene_update_blases(rtu_scene_work *work)
{
    if (work->scratch_bytes == 0)
        return true;

    bool updated = true;
    for (uint32_t i = 0; updated && i < work->scene->mesh_count; i++)
        updated = !work->blases[i].deforms || write_vertices(work, i);
    for (mesh_batch batch = {0}; updated && next_batch(work, true, &batch);)
        updated =
            build_batch(work, &batch, true, 0) && rtu_scene_wait(work, "wait for the updates");
    return updated;
}
