/* The random engine's builds, updates and copies. */
#include "stream.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/replayer.h"

enum {
    MOST_GEOMETRIES = 4,
    MOST_INSTANCES = 40
};

/* The inputs of one build, and the buffers that can go once it is listed. */
typedef struct {
    rtu_build_inputs inputs;
    rtu_geometry_desc geometries[MOST_GEOMETRIES];
    const rtu_geometry_desc *pointers[MOST_GEOMETRIES];
    rtu_address buffers[MOST_GEOMETRIES];
} staged_inputs;

static void stage_geometries(stream *self, stream_structure *made, staged_inputs *staged)
{
    uint64_t form = made->form_seed;
    staged->inputs.type = RTU_BOTTOM_LEVEL;
    staged->inputs.count = random_below(&form, MOST_GEOMETRIES + 1);
    for (uint32_t i = 0; i < staged->inputs.count; i++) {
        random_geometry geometry =
            random_geometry_make(random_below(&form, UINT32_MAX), &self->random, &made->contents);
        staged->buffers[i] = stream_upload(self, geometry.bytes, geometry.size_bytes);
        free(geometry.bytes);
        random_geometry_place(&geometry.desc, staged->buffers[i]);
        staged->geometries[i] = geometry.desc;
        staged->pointers[i] = &staged->geometries[i];
    }
    if (staged->inputs.count == 0)
        made->contents.kind = TEST_TRIANGLES;
    if (staged->inputs.layout == RTU_LAYOUT_ARRAY)
        staged->inputs.geometries = staged->geometries;
    else
        staged->inputs.geometry_pointers = staged->pointers;
}

/* What the BLAS spans in the world: the instance's origin, if it has nothing active. */
static void find_span(test_primitive *instance, const test_contents *blas)
{
    float *low = instance->points[0];
    float *high = instance->points[1];
    transform_point(instance->instance.transform, (float[3]){0}, low);
    memcpy(high, low, 3 * sizeof *low);

    bool is_first = true;
    for (uint32_t i = 0; i < blas->count; i++) {
        uint32_t point_count = blas->kind == TEST_TRIANGLES ? 3 : 2;
        for (uint32_t j = 0; j < point_count && blas->primitives[i].is_active; j++) {
            float point[3];
            transform_point(instance->instance.transform, blas->primitives[i].points[j], point);
            for (uint32_t axis = 0; axis < 3; axis++) {
                low[axis] = is_first ? point[axis] : fminf(low[axis], point[axis]);
                high[axis] = is_first ? point[axis] : fmaxf(high[axis], point[axis]);
            }
            is_first = false;
        }
    }
}

static void make_instance(stream *self, test_primitive *instance)
{
    rtu_instance_desc *desc = &instance->instance;
    random_transform(&self->random, desc->transform);
    desc->id_and_mask = (1U << 24) + stream_below(self, 255U << 24);
    desc->hit_group_and_flags = stream_below(self, 12U << 24); /* Never both opacities. */
    if (!instance->is_active)
        return;

    stream_structure *blas = &self->structures[stream_below(self, STREAM_SLOTS)];
    if (!blas->address || blas->contents.kind == TEST_INSTANCES)
        blas = &self->structures[0];
    stream_prepare(self, blas, false);
    desc->blas = blas->address;
    find_span(instance, &blas->contents);
}

static void stage_instances(stream *self, stream_structure *made, staged_inputs *staged)
{
    uint64_t form = made->form_seed;
    uint32_t count = random_below(&form, random_below(&form, 2) ? 4 : MOST_INSTANCES);
    test_primitive *instances = contents_grow(&made->contents, count);
    staged->inputs.type = RTU_TOP_LEVEL;
    staged->inputs.count = count;
    if (count == 0)
        return;

    /* Behind pointers, the descs lie in another order. */
    bool has_table = staged->inputs.layout == RTU_LAYOUT_ARRAY_OF_POINTERS;
    uint32_t shift = has_table ? stream_below(self, count) : 0;
    rtu_instance_desc descs[MOST_INSTANCES];
    for (uint32_t i = 0; i < count; i++) {
        instances[i].is_active = random_below(&form, 6) > 0;
        make_instance(self, &instances[i]);
        descs[(i + shift) % count] = instances[i].instance;
    }
    staged->inputs.instances = staged->buffers[0] =
        stream_upload(self, descs, count * sizeof *descs);
    if (!has_table)
        return;

    rtu_address table[MOST_INSTANCES];
    for (uint32_t i = 0; i < count; i++)
        table[i] = staged->buffers[0] + (i + shift) % count * sizeof *descs;
    staged->inputs.instances = staged->buffers[1] =
        stream_upload(self, table, count * sizeof *table);
}

static void store(stream *self, stream_structure *slot, stream_structure made)
{
    if (slot->address && slot->address != made.address)
        stream_free(self, slot->address);
    free(slot->contents.primitives);
    *slot = made;
    slot->is_being_written = true;
    slot->is_being_read = false;
}

/* With a source it is an update, which is in place if the source is the slot. */
static void build_or_update(stream *self, stream_structure made, stream_structure *source,
                            stream_structure *slot)
{
    staged_inputs staged = {.inputs = {.flags = made.flags, .layout = stream_below(self, 2)}};
    (made.contents.kind == TEST_INSTANCES ? stage_instances : stage_geometries)(self, &made,
                                                                                &staged);
    rtu_prebuild_info sizes = rtu_device_prebuild_info(self->device, &staged.inputs);
    rtu_build_desc desc = {.inputs = staged.inputs};
    made.size_bytes = source ? source->size_bytes : sizes.result_bytes;
    if (source) {
        stream_prepare(self, source, source == slot);
        desc.inputs.flags |= RTU_BUILD_PERFORM_UPDATE;
        desc.source = source->address;
    }
    made.address = source == slot
                       ? source->address
                       : stream_buffer(self, made.size_bytes, RTU_STATE_ACCELERATION_STRUCTURE);
    desc.dest = made.address;
    desc.scratch = stream_buffer(self, source ? sizes.update_scratch_bytes : sizes.scratch_bytes,
                                 RTU_STATE_UNORDERED_ACCESS);
    stream_execute(self, (rtu_command){RTU_CMD_BUILD, .build.desc = desc});

    /* Neither a later write nor a free may reach back to the build. */
    if (staged.buffers[0])
        stream_write(self, staged.buffers[0], (uint64_t[4]){0}, 4 * sizeof(uint64_t));
    stream_free(self, desc.scratch);
    for (size_t i = 0; i < MOST_GEOMETRIES && staged.buffers[i]; i++)
        stream_free(self, staged.buffers[i]);
    store(self, slot, made);
}

void stream_build(stream *self, stream_structure *slot)
{
    static const test_primitive_kind kinds[] = {TEST_TRIANGLES, TEST_TRIANGLES, TEST_TRIANGLES,
                                                TEST_AABBS,     TEST_INSTANCES, TEST_INSTANCES};
    stream_structure made = {0};
    made.contents.kind = kinds[stream_below(self, slot == &self->structures[0] ? 4 : 6)];
    made.form_seed = stream_below(self, UINT32_MAX);
    made.flags = stream_below(self, RTU_BUILD_PERFORM_UPDATE);
    if (made.flags & RTU_BUILD_PREFER_FAST_TRACE)
        made.flags &= ~(uint32_t)RTU_BUILD_PREFER_FAST_BUILD;
    build_or_update(self, made, NULL, slot);
}

/* The first field of one postbuild record. */
static uint64_t emitted_size(stream *self, stream_structure *structure, uint32_t type)
{
    uint64_t size_bytes = 0;
    rtu_address info = stream_buffer(self, type == RTU_POSTBUILD_SERIALIZATION ? 16 : 8,
                                     RTU_STATE_UNORDERED_ACCESS);
    stream_prepare(self, structure, false);
    stream_execute(self,
                   (rtu_command){RTU_CMD_EMIT, .emit = {{info, type}, 1, &structure->address}});
    stream_read(self, info, &size_bytes, sizeof size_bytes);
    stream_free(self, info);
    return size_bytes;
}

static rtu_address copy_to_new(stream *self, rtu_address source, uint32_t mode, uint64_t size_bytes)
{
    bool is_plain = mode == RTU_COPY_SERIALIZE || mode == RTU_COPY_DECODE;
    rtu_address dest = stream_buffer(
        self, size_bytes, is_plain ? RTU_STATE_UNORDERED_ACCESS : RTU_STATE_ACCELERATION_STRUCTURE);
    stream_execute(self, (rtu_command){RTU_CMD_COPY, .copy = {dest, source, mode}});
    return dest;
}

/* The pointers are patched to the BLAS that never moves. */
static rtu_address serialize_and_restore(stream *self, stream_structure *source,
                                         stream_structure *made)
{
    uint64_t blob_bytes = emitted_size(self, source, RTU_POSTBUILD_SERIALIZATION);
    rtu_address blob = copy_to_new(self, source->address, RTU_COPY_SERIALIZE, blob_bytes);
    rtu_serialized_header header = {0};
    stream_read(self, blob, &header, sizeof header);
    for (uint32_t i = 0; made->contents.kind == TEST_INSTANCES && i < made->contents.count; i++) {
        rtu_address *blas = &made->contents.primitives[i].instance.blas;
        *blas = *blas ? self->structures[0].address : 0;
        stream_write(self, blob + sizeof header + i * sizeof *blas, blas, sizeof *blas);
    }
    stream_transition(self, blob, RTU_STATE_UNORDERED_ACCESS, RTU_STATE_NON_PIXEL_SHADER_RESOURCE);
    made->size_bytes = header.deserialized_bytes;
    rtu_address restored = copy_to_new(self, blob, RTU_COPY_DESERIALIZE, made->size_bytes);
    stream_free(self, blob);
    return restored;
}

void stream_copy(stream *self, stream_structure *source, stream_structure *slot)
{
    stream_structure made = *source;
    made.contents.primitives = NULL;
    made.contents.count = 0;
    test_primitive *primitives = contents_grow(&made.contents, source->contents.count);
    for (uint32_t i = 0; i < source->contents.count; i++)
        primitives[i] = source->contents.primitives[i];

    stream_prepare(self, source, false);
    if (stream_below(self, 3) == 0) {
        made.address = serialize_and_restore(self, source, &made);
    } else if (stream_below(self, 2) && (source->flags & RTU_BUILD_ALLOW_COMPACTION)) {
        made.size_bytes = emitted_size(self, source, RTU_POSTBUILD_COMPACTED_SIZE);
        made.address = copy_to_new(self, source->address, RTU_COPY_COMPACT, made.size_bytes);
    } else {
        made.address = copy_to_new(self, source->address, RTU_COPY_CLONE, made.size_bytes);
    }
    cr_assert(made.size_bytes <= source->size_bytes || self->options.is_sabotaged);
    store(self, slot, made);
}

void stream_step(stream *self)
{
    stream_structure *source = &self->structures[stream_below(self, STREAM_SLOTS)];
    stream_structure *slot = &self->structures[1 + stream_below(self, STREAM_SLOTS - 1)];
    uint32_t choice = stream_below(self, 12);
    if (choice == 0) {
        stream_switch_queue(self);
    } else if (choice == 1) {
        stream_execute(self, (rtu_command){RTU_CMD_SHADER, .shader = {.time_us = 5}});
    } else if (choice < 4 || !source->address) {
        stream_build(self, slot);
    } else if (choice < 8 && (source->flags & RTU_BUILD_ALLOW_UPDATE)) {
        stream_structure made = {.flags = source->flags,
                                 .form_seed = source->form_seed,
                                 .contents.kind = source->contents.kind};
        build_or_update(self, made, source, stream_below(self, 2) ? source : slot);
    } else if (choice < 11) {
        stream_copy(self, source, slot);
    } else {
        stream_verify(self, source);
    }
}

static bool is_decoded(const test_primitive *primitive, const uint8_t *bytes, size_t size_bytes)
{
    float values[3][3];
    memcpy(values, bytes, size_bytes);
    if (!primitive->is_active)
        return isnan(values[0][0]);
    for (size_t i = 0; i < size_bytes / sizeof(float); i++) {
        if (values[i / 3][i % 3] != primitive->points[i / 3][i % 3])
            return false;
    }
    return true;
}

/* Follows the descs, as a tool would. NULL if all is as it should be. */
static const char *decoded_fault(const test_contents *contents, const uint8_t *bytes,
                                 rtu_address address)
{
    rtu_visualization_header header;
    memcpy(&header, bytes, sizeof header);
    bool is_top = contents->kind == TEST_INSTANCES;
    if (header.type != (is_top ? RTU_TOP_LEVEL : RTU_BOTTOM_LEVEL) ||
        header.count != (is_top ? contents->count : contents->geometry_count))
        return "the decoded header is wrong";

    const uint8_t *descs = bytes + sizeof header;
    for (size_t i = 0, first = 0; i < contents->count; i++) {
        const test_primitive *primitive = &contents->primitives[i];
        if (is_top) {
            size_t desc_bytes = sizeof primitive->instance;
            if (memcmp(descs + i * desc_bytes, (const uint8_t *)&primitive->instance, desc_bytes) !=
                0)
                return "a decoded instance differs";
            continue;
        }
        rtu_geometry_desc desc;
        memcpy(&desc, descs + primitive->geometry * sizeof desc, sizeof desc);
        first = primitive->geometry == contents->primitives[first].geometry ? first : i;
        bool is_box = desc.type == RTU_GEOMETRY_AABBS;
        rtu_strided_address data = is_box ? desc.aabbs.boxes : desc.triangles.vertices;
        size_t size_bytes = data.stride_bytes * (is_box ? 1 : 3);
        if (desc.flags != primitive->geometry_flags || size_bytes != (is_box ? 24 : 36) ||
            !is_decoded(primitive, bytes + (data.address - address) + (i - first) * size_bytes,
                        size_bytes))
            return "a decoded primitive differs";
    }
    return NULL;
}

void stream_verify(stream *self, stream_structure *structure)
{
    uint64_t decoded_bytes = emitted_size(self, structure, RTU_POSTBUILD_TOOLS_VISUALIZATION);
    rtu_address decoded = copy_to_new(self, structure->address, RTU_COPY_DECODE, decoded_bytes);
    if (self->options.is_sabotaged)
        return;

    unsigned long long seed = self->options.seed;
    uint8_t *bytes = malloc(decoded_bytes + structure->size_bytes);
    cr_assert_not_null(bytes);
    stream_read(self, decoded, bytes, decoded_bytes);
    stream_free(self, decoded);
    const char *fault = decoded_fault(&structure->contents, bytes, decoded);
    cr_assert_null(fault, "seed %llu: %s", seed, fault);
    cr_assert_eq(emitted_size(self, structure, RTU_POSTBUILD_CURRENT_SIZE), structure->size_bytes);

    /* With foreign sizes the bytes are not at their address. */
    if (self->profile.sizes == RTU_SIZES_NATIVE) {
        cr_assert(rtu_device_peek(self->device, structure->address, bytes, structure->size_bytes));
        test_verdict verdict = test_check_structure(bytes, structure->size_bytes,
                                                    structure->address, &structure->contents);
        cr_assert_str_empty(verdict.fault, "seed %llu: %s", seed, verdict.fault);
    }
    free(bytes);
}
