#include "support/rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "bvh/exchange.h"
#include "bvh/layout.h"
#include "bvh/sizes.h"
#include "rtusim/support.h"

/* Keeps addresses apart from physical ones, so that mixing them up shows. */
#define ADDRESS_BASE ((uint64_t)1 << 40)

struct test_rig {
    test_rig_options options;
    rtu_config *config;
    rtu_threads *threads;
    rtu_workshop *workshop;
    uint64_t next_physical;
    void **blocks;
    size_t block_count;
    size_t block_capacity;
    rtu_job **jobs;
    size_t job_count;
    size_t job_capacity;
};

test_rig *test_rig_create(test_rig_options options)
{
    test_rig *rig = calloc(1, sizeof *rig);
    cr_assert(rig);
    rig->options = options;
    rig->config = rtu_config_create();
    rig->threads = rtu_threads_create(options.threads ? options.threads : 1);
    cr_assert(rig->config && rig->threads);

    for (size_t i = 0; i < RTU_COUNT_OF(options.settings) && options.settings[i]; i += 2) {
        rtu_error error;
        cr_assert(rtu_config_set(rig->config, options.settings[i], options.settings[i + 1], &error),
                  "%s", error.text);
    }
    rig->workshop = rtu_workshop_create(rig->config, rig->threads,
                                        !options.plain && rtu_host_has_avx2(), options.timing_off);
    cr_assert(rig->workshop);
    return rig;
}

void test_rig_destroy(test_rig *rig)
{
    for (size_t i = 0; i < rig->job_count; i++) {
        rtu_descriptor_clear(&rig->jobs[i]->descriptor);
        rtu_recording_clear(&rig->jobs[i]->recording);
    }
    for (size_t i = 0; i < rig->block_count; i++)
        free(rig->blocks[i]);
    free(rig->jobs);
    free(rig->blocks);
    rtu_workshop_destroy(rig->workshop);
    rtu_threads_destroy(rig->threads);
    rtu_config_destroy(rig->config);
    free(rig);
}

const rtu_config *test_rig_config(const test_rig *rig)
{
    return rig->config;
}

static void *own(test_rig *rig, const void *data, uint64_t size_bytes, uint8_t fill)
{
    void *block = NULL;
    cr_assert_eq(posix_memalign(&block, RTU_STRUCTURE_ALIGNMENT, rtu_max(size_bytes, 1)), 0);
    cr_assert(rtu_reserve(&rig->blocks, &rig->block_capacity, rig->block_count + 1, sizeof block));
    rig->blocks[rig->block_count++] = block;
    return data ? memcpy(block, data, size_bytes) : memset(block, fill, size_bytes);
}

static uint64_t take_physical(test_rig *rig, uint64_t size_bytes)
{
    uint64_t physical = rig->next_physical;
    rig->next_physical += rtu_align_up(size_bytes + 1, RTU_STRUCTURE_ALIGNMENT);
    return physical;
}

rtu_span test_span(test_rig *rig, const void *data, uint64_t size_bytes)
{
    uint8_t *bytes = own(rig, data, size_bytes, rig->options.junk | 0x80U);
    return (rtu_span){bytes, take_physical(rig, size_bytes), size_bytes};
}

rtu_geometry_source test_triangles(test_rig *rig, const float *vertices, uint32_t vertex_count,
                                   const uint32_t *indices, uint32_t index_count)
{
    const uint64_t stride_bytes = 3 * sizeof(float);
    rtu_geometry_source source = {.data = test_span(rig, vertices, vertex_count * stride_bytes)};
    source.desc.triangles = (rtu_triangles_desc){
        .vertex_format = RTU_FORMAT_R32G32B32_FLOAT,
        .vertex_count = vertex_count,
        .vertices = {ADDRESS_BASE + source.data.physical, stride_bytes},
    };
    if (indices) {
        source.indices = test_span(rig, indices, index_count * sizeof *indices);
        source.desc.triangles.index_format = RTU_FORMAT_R32_UINT;
        source.desc.triangles.index_count = index_count;
        source.desc.triangles.indices = ADDRESS_BASE + source.indices.physical;
    }
    return source;
}

rtu_geometry_source test_aabbs(test_rig *rig, const rtu_aabb *boxes, uint32_t count)
{
    rtu_geometry_source source = {.data = test_span(rig, boxes, count * sizeof *boxes)};
    source.desc.type = RTU_GEOMETRY_AABBS;
    source.desc.aabbs =
        (rtu_aabbs_desc){count, {ADDRESS_BASE + source.data.physical, sizeof *boxes}};
    return source;
}

static void give_dest(test_rig *rig, rtu_job *job, uint64_t size_bytes)
{
    job->dest = test_span(rig, NULL, size_bytes);
    job->dest_address = ADDRESS_BASE + job->dest.physical;
}

rtu_job *test_plain_job(test_rig *rig, rtu_operation_kind kind, uint64_t dest_bytes)
{
    rtu_job *job = own(rig, NULL, sizeof *job, 0);
    cr_assert(rtu_reserve(&rig->jobs, &rig->job_capacity, rig->job_count + 1, sizeof(rtu_job *)));
    rig->jobs[rig->job_count++] = job;
    job->kind = kind;
    give_dest(rig, job, dest_bytes);
    return job;
}

static rtu_job *build_job(test_rig *rig, rtu_operation_kind kind, rtu_build_inputs inputs)
{
    rtu_prebuild_info sizes = rtu_prebuild_sizes(rig->config, &inputs);
    rtu_job *job = test_plain_job(rig, kind, sizes.result_bytes);
    job->flags = inputs.flags;
    job->count = inputs.count;
    job->scratch_physical = take_physical(rig, sizes.scratch_bytes);
    return job;
}

rtu_job *test_blas_job(test_rig *rig, const rtu_geometry_source *geometries, uint32_t count,
                       uint32_t flags)
{
    rtu_geometry_desc *descs = own(rig, NULL, count * sizeof *descs, 0);
    for (uint32_t i = 0; i < count; i++)
        descs[i] = geometries[i].desc;

    rtu_build_inputs inputs = {
        .type = RTU_BOTTOM_LEVEL, .flags = flags, .count = count, .geometries = descs};
    rtu_job *job = build_job(rig, RTU_OP_BUILD_BLAS, inputs);
    job->geometries = own(rig, geometries, count * sizeof *geometries, 0);
    return job;
}

static rtu_span structure_at(const test_rig *rig, rtu_address address)
{
    for (size_t i = 0; i < rig->job_count; i++) {
        if (rig->jobs[i]->dest_address == address)
            return rig->jobs[i]->dest;
    }
    return (rtu_span){0};
}

rtu_job *test_tlas_job(test_rig *rig, const rtu_instance_desc *instances, uint32_t count,
                       uint32_t flags)
{
    rtu_span descs = test_span(rig, instances, count * sizeof *instances);
    rtu_instance_source *sources = own(rig, NULL, count * sizeof *sources, 0);
    for (uint32_t i = 0; i < count; i++) {
        rtu_span blas = structure_at(rig, instances[i].blas);
        uint64_t offset = i * sizeof *instances;
        sources[i] = (rtu_instance_source){descs.bytes + offset, descs.physical + offset,
                                           blas.bytes, blas.physical};
    }

    rtu_build_inputs inputs = {.type = RTU_TOP_LEVEL, .flags = flags, .count = count};
    rtu_job *job = build_job(rig, RTU_OP_BUILD_TLAS, inputs);
    job->instances = sources;
    return job;
}

rtu_job *test_as_update(test_rig *rig, rtu_job *job, const rtu_job *source, bool in_place)
{
    job->kind = job->kind == RTU_OP_BUILD_TLAS ? RTU_OP_UPDATE_TLAS : RTU_OP_UPDATE_BLAS;
    job->flags |= RTU_BUILD_PERFORM_UPDATE;
    job->source = (rtu_job_source){source->dest, &source->descriptor};
    if (in_place) {
        job->dest = source->dest;
        job->dest_address = source->dest_address;
    } else {
        give_dest(rig, job, source->dest.size_bytes);
    }
    return job;
}

rtu_job *test_run(test_rig *rig, rtu_job *job)
{
    cr_assert(rtu_workshop_run(rig->workshop, &job, 1, rig->options.sample_mask));
    return job;
}

rtu_job *test_copy(test_rig *rig, uint32_t mode, const rtu_job *source)
{
    static const rtu_operation_kind kinds[] = {[RTU_COPY_CLONE] = RTU_OP_CLONE,
                                               [RTU_COPY_COMPACT] = RTU_OP_COMPACT,
                                               [RTU_COPY_DECODE] = RTU_OP_DECODE,
                                               [RTU_COPY_SERIALIZE] = RTU_OP_SERIALIZE};
    rtu_job *job = test_plain_job(rig, kinds[mode], rtu_copy_dest_bytes(mode, &source->descriptor));
    job->source = (rtu_job_source){source->dest, &source->descriptor};
    return test_run(rig, job);
}

rtu_job *test_deserialize(test_rig *rig, rtu_span blob)
{
    rtu_error error;
    cr_assert(rtu_blob_check(blob, &error), "%s", error.text);
    const rtu_serialized_header *header = (const rtu_serialized_header *)blob.bytes;
    rtu_job *job = test_plain_job(rig, RTU_OP_DESERIALIZE, header->deserialized_bytes);
    job->source.bytes = blob;
    return test_run(rig, job);
}

static void expect_triangle(test_primitive *triangle, const rtu_geometry_source *source, uint64_t i)
{
    const rtu_triangles_desc *desc = &source->desc.triangles;
    cr_assert(desc->vertex_format == RTU_FORMAT_R32G32B32_FLOAT && !desc->transform);

    triangle->is_active = true;
    for (uint64_t corner = 0; corner < 3; corner++) {
        uint64_t vertex = 3 * i + corner;
        if (desc->index_format == RTU_FORMAT_R32_UINT)
            vertex = ((const uint32_t *)source->indices.bytes)[vertex];
        else if (desc->index_format == RTU_FORMAT_R16_UINT)
            vertex = ((const uint16_t *)source->indices.bytes)[vertex];

        float *point = triangle->points[corner];
        if (vertex < desc->vertex_count) {
            memcpy(point, source->data.bytes + vertex * desc->vertices.stride_bytes,
                   sizeof triangle->points[corner]);
        }
        triangle->is_active &= vertex < desc->vertex_count && isfinite(point[0]) &&
                               isfinite(point[1]) && isfinite(point[2]);
    }
}

static void expect_aabb(test_primitive *aabb, const rtu_geometry_source *source, uint64_t i)
{
    float *min = aabb->points[0];
    float *max = aabb->points[1];
    memcpy(aabb->points, source->data.bytes + i * source->desc.aabbs.boxes.stride_bytes,
           sizeof(rtu_aabb));

    bool is_inverted = min[0] > max[0] || min[1] > max[1] || min[2] > max[2];
    aabb->is_active = true;
    for (int axis = 0; axis < 3; axis++) {
        aabb->is_active &= !isnan(min[axis]) && !isnan(max[axis]);
        if (is_inverted)
            min[axis] = max[axis] = (float)(((double)min[axis] + max[axis]) / 2);
    }
}

/* The bounds of the BLAS's eight transformed corners, or the origin if it holds nothing. */
static void expect_instance(test_primitive *instance, const rtu_instance_source *source)
{
    memcpy(&instance->instance, source->desc, sizeof instance->instance);
    instance->is_active = source->blas != NULL;
    rtu_box box = {0};
    if (source->blas && rtu_header_of(source->blas)->active_primitives > 0)
        box = rtu_header_of(source->blas)->root_box;

    for (int axis = 0; axis < 3; axis++) {
        const float *row = instance->instance.transform[axis];
        instance->points[0][axis] = INFINITY;
        instance->points[1][axis] = -INFINITY;
        for (int corner = 0; corner < 8; corner++) {
            double value = row[3];
            for (int k = 0; k < 3; k++)
                value += (double)row[k] * (corner >> k & 1 ? box.max[k] : box.min[k]);
            instance->points[0][axis] = fminf(instance->points[0][axis], (float)value);
            instance->points[1][axis] = fmaxf(instance->points[1][axis], (float)value);
        }
    }
}

test_contents test_contents_of(test_rig *rig, const rtu_job *inputs)
{
    test_contents contents = {.kind = TEST_INSTANCES, .count = inputs->count};
    if (!inputs->instances) {
        bool has_aabbs = inputs->count > 0 && inputs->geometries[0].desc.type == RTU_GEOMETRY_AABBS;
        contents = (test_contents){.kind = has_aabbs ? TEST_AABBS : TEST_TRIANGLES,
                                   .geometry_count = inputs->count};
    }
    for (uint32_t i = 0; i < contents.geometry_count; i++)
        contents.count += (uint32_t)rtu_geometry_primitives(&inputs->geometries[i].desc);
    test_primitive *next = contents.primitives = own(rig, NULL, contents.count * sizeof *next, 0);

    for (uint32_t i = 0; inputs->instances && i < contents.count; i++)
        expect_instance(next++, &inputs->instances[i]);
    for (uint32_t geometry = 0; geometry < contents.geometry_count; geometry++) {
        const rtu_geometry_source *source = &inputs->geometries[geometry];
        for (uint64_t i = 0; i < rtu_geometry_primitives(&source->desc); i++, next++) {
            *next = (test_primitive){.geometry = geometry, .geometry_flags = source->desc.flags};
            (contents.kind == TEST_AABBS ? expect_aabb : expect_triangle)(next, source, i);
        }
    }
    return contents;
}

test_verdict test_expect_structure(const rtu_job *job, const test_contents *contents)
{
    const rtu_structure_info *info = &job->descriptor.info;
    test_verdict verdict =
        test_check_structure(job->dest.bytes, job->dest.size_bytes, job->dest_address, contents);
    cr_assert_str_empty(verdict.fault, "%s", verdict.fault);

    cr_expect_eq(job->descriptor.type == RTU_TOP_LEVEL, contents->kind == TEST_INSTANCES);
    cr_expect_eq(info->primitives, contents->count);
    cr_expect_eq(info->active_primitives, verdict.active_primitives);
    cr_expect_eq(info->result_bytes, job->dest.size_bytes);
    cr_expect_eq(info->compacted_bytes, verdict.compacted_bytes);
    cr_expect_eq(info->box_nodes, verdict.boxes);
    cr_expect_eq(info->fp16_box_nodes, verdict.fp16_boxes);
    cr_expect_eq(info->leaf_nodes, verdict.leaves);
    cr_expect_eq(info->depth, verdict.depth);

    /* The model caps the area of an fp16 box that rounding has made far larger than the root. */
    cr_expect(isfinite(info->sah));
    if (verdict.fp16_boxes == 0 || verdict.sah < 1e4) {
        cr_expect(fabs(info->sah - verdict.sah) <= 1e-4 * verdict.sah, "the SAH is %g, not %g",
                  info->sah, verdict.sah);
    }
    return verdict;
}

uint64_t test_swept_bytes(const rtu_job *job, rtu_access access, rtu_span span)
{
    uint64_t total = 0;
    for (size_t k = 0; k < job->recording.kernel_count; k++) {
        const rtu_kernel *kernel = &job->recording.kernels[k];
        for (size_t c = 0; c < kernel->chunk_count; c++) {
            for (uint32_t s = 0; kernel->chunks[c] && s < kernel->chunks[c]->step_count; s++) {
                const rtu_step *step = &kernel->chunks[c]->steps[s];
                uint64_t begin = rtu_max(step->sweep_start, span.physical);
                uint64_t end =
                    rtu_min(step->sweep_start + step->sweep_bytes, span.physical + span.size_bytes);
                total += step->access == access && begin < end ? end - begin : 0;
            }
        }
    }
    return total;
}
