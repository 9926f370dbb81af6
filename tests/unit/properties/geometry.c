#include "geometry.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rtusim/support.h"
#include "support/replayer.h"

typedef enum {
    FLOAT,
    UNORM,
    SNORM
} encoding;

typedef struct {
    uint32_t format;
    encoding encoding;
    uint32_t bits;
    uint32_t components; /* Without alpha. */
} vertex_format;

static const vertex_format formats[] = {
    {RTU_FORMAT_R32G32B32_FLOAT, FLOAT, 32, 3},    {RTU_FORMAT_R32G32_FLOAT, FLOAT, 32, 2},
    {RTU_FORMAT_R16G16B16A16_FLOAT, FLOAT, 16, 3}, {RTU_FORMAT_R16G16_FLOAT, FLOAT, 16, 2},
    {RTU_FORMAT_R16G16B16A16_SNORM, SNORM, 16, 3}, {RTU_FORMAT_R16G16_SNORM, SNORM, 16, 2},
    {RTU_FORMAT_R16G16B16A16_UNORM, UNORM, 16, 3}, {RTU_FORMAT_R16G16_UNORM, UNORM, 16, 2},
    {RTU_FORMAT_R8G8B8A8_UNORM, UNORM, 8, 3},      {RTU_FORMAT_R8G8_UNORM, UNORM, 8, 2},
    {RTU_FORMAT_R8G8B8A8_SNORM, SNORM, 8, 3},      {RTU_FORMAT_R8G8_SNORM, SNORM, 8, 2},
    {RTU_FORMAT_R10G10B10A2_UNORM, UNORM, 10, 3}};

enum {
    TRANSFORM_OFFSET = 16,
    INDEX_OFFSET = 64,
    MOST_PRIMITIVES = 150,
    MOST_BYTES = 32768,
    HALF_NAN = 0x7e00,
    FLOAT_NAN = 0x7fc00000
};

test_primitive *contents_grow(test_contents *contents, uint32_t count)
{
    contents->primitives =
        realloc(contents->primitives, (contents->count + count + 1) * sizeof(test_primitive));
    cr_assert_not_null(contents->primitives);
    test_primitive *added = contents->primitives + contents->count;
    contents->count += count;
    return memset(added, 0, count * sizeof *added);
}

void random_transform(uint64_t *pose, float matrix[3][4])
{
    static const float scales[] = {1, -1, 0.25F, 8};
    uint32_t turn = random_below(pose, 3);
    memset(matrix, 0, 12 * sizeof(float));
    for (uint32_t row = 0; row < 3; row++) {
        matrix[row][(row + turn) % 3] = scales[random_below(pose, RTU_COUNT_OF(scales))];
        matrix[row][3] = (float)random_below(pose, 200) - 99.5F;
    }
}

void transform_point(float matrix[3][4], const float point[3], float result[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *row = matrix[axis];
        result[axis] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
    }
}

/* The bits of one component, and its value. A coarse one is one of two, which makes degenerates. */
static uint32_t random_component(const vertex_format *format, bool is_coarse, uint64_t *pose,
                                 float *value)
{
    uint32_t range = 1U << (format->bits == 32 ? 24 : format->bits);
    uint32_t bits = is_coarse ? random_below(pose, 2) * range / 2 : random_below(pose, range);
    if (format->encoding == UNORM) {
        *value = (float)bits / (float)(range - 1);
    } else if (format->encoding == SNORM) {
        uint32_t largest = range / 2 - 1;
        float number = bits <= largest ? (float)bits : (float)bits - (float)range;
        *value = fmaxf(number / (float)largest, -1);
    } else if (format->bits == 32) {
        *value = (float)bits / 64 - 100000;
        memcpy(&bits, value, sizeof bits);
    } else {
        bits &= ~0x400U; /* An even exponent: never infinity or NaN, but at times subnormal. */
        int exponent = (int)(bits >> 10 & 31);
        float size = exponent ? ldexpf((float)(1024 + (bits & 1023)), exponent - 25)
                              : ldexpf((float)(bits & 1023), -24);
        *value = bits & 0x8000 ? -size : size;
    }
    return bits;
}

static uint32_t used_bytes(const vertex_format *format)
{
    return (format->bits * format->components + 7) / 8;
}

static void write_vertex(const vertex_format *format, bool is_inactive, bool is_coarse,
                         uint64_t *pose, uint8_t *bytes, float point[3])
{
    uint32_t packed = random_below(pose, 4) << 30;
    for (uint32_t axis = 0; axis < format->components; axis++) {
        uint32_t bits = random_component(format, is_coarse, pose, &point[axis]);
        if (axis == 0 && is_inactive && format->encoding == FLOAT) {
            bits = format->bits == 32 ? FLOAT_NAN : HALF_NAN;
            point[axis] = NAN;
        }
        packed |= bits << (10 * axis);
        if (format->bits == 10)
            memcpy(bytes, &packed, sizeof packed);
        else
            memcpy(bytes + axis * format->bits / 8, &bits, format->bits / 8);
    }
}

static void write_vertices(random_geometry *geometry, const vertex_format *format, uint64_t *form,
                           uint64_t *pose, float (*points)[3])
{
    rtu_triangles_desc *desc = &geometry->desc.triangles;
    uint32_t unit_bytes = format->bits == 10 ? 4 : format->bits / 8;
    uint32_t padding_bytes = format->bits == 10 ? 0 : unit_bytes * random_below(pose, 6);
    desc->vertices.stride_bytes = used_bytes(format) + padding_bytes;
    if (desc->vertex_count == 0)
        return;
    desc->vertices.address = (geometry->size_bytes / unit_bytes + 1) * unit_bytes;

    float matrix[3][4];
    random_transform(pose, matrix);
    memcpy(geometry->bytes + TRANSFORM_OFFSET, matrix, sizeof matrix);
    bool has_inactive = random_below(form, 3) == 0;
    bool is_coarse = random_below(pose, 4) == 0;
    for (uint32_t i = 0; i < desc->vertex_count; i++) {
        size_t offset = desc->vertices.address + i * desc->vertices.stride_bytes;
        float point[3] = {0};
        write_vertex(format, has_inactive && random_below(form, 8) == 0, is_coarse, pose,
                     geometry->bytes + offset, point);
        memcpy(points[i], point, sizeof point);
        if (desc->transform)
            transform_point(matrix, point, points[i]);
        geometry->size_bytes = offset + used_bytes(format);
    }
}

static void make_triangles(random_geometry *geometry, uint64_t *form, uint64_t *pose,
                           test_primitive *triangles, uint32_t count)
{
    static const uint32_t index_formats[] = {RTU_FORMAT_UNKNOWN, RTU_FORMAT_R16_UINT,
                                             RTU_FORMAT_R32_UINT};
    const vertex_format *format = &formats[random_below(form, RTU_COUNT_OF(formats))];
    size_t index_bytes = 2 * (size_t)random_below(form, 3);
    rtu_triangles_desc *desc = &geometry->desc.triangles;
    *desc = (rtu_triangles_desc){.transform = random_below(form, 3) == 0 ? TRANSFORM_OFFSET : 0,
                                 .index_format = index_formats[index_bytes / 2],
                                 .vertex_format = format->format,
                                 .index_count = index_bytes ? 3 * count : 0,
                                 .vertex_count = index_bytes ? count + 3 : 3 * count,
                                 .indices = index_bytes ? INDEX_OFFSET + index_bytes : 0};
    geometry->size_bytes += index_bytes * (1 + desc->index_count);

    float points[3 * MOST_PRIMITIVES][3] = {{0}};
    write_vertices(geometry, format, form, pose, points);
    for (uint32_t i = 0; i < count; i++) {
        /* Neighbours in a strip share vertices, so some of them pair up. */
        uint32_t turn = random_below(form, 3);
        triangles[i].is_active = true;
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t vertex = 3 * i + corner;
            if (index_bytes)
                vertex = i + (turn + (i % 2 ? 2 - corner : corner)) % 3;
            if (index_bytes && random_below(form, 10) == 0)
                vertex = random_below(form, desc->vertex_count);
            memcpy(geometry->bytes + desc->indices + (3 * i + corner) * index_bytes, &vertex,
                   index_bytes);
            memcpy(triangles[i].points[corner], points[vertex], sizeof points[vertex]);
            triangles[i].is_active &= !isnan(points[vertex][0]);
        }
    }
}

static void make_aabbs(random_geometry *geometry, uint64_t *form, uint64_t *pose,
                       test_primitive *aabbs, uint32_t count)
{
    uint32_t stride_bytes = sizeof(rtu_aabb) + 8 * random_below(pose, 3);
    geometry->desc.type = RTU_GEOMETRY_AABBS;
    geometry->desc.aabbs = (rtu_aabbs_desc){count, {count ? 8 : 0, stride_bytes}};
    for (size_t i = 0; i < count; i++) {
        rtu_aabb box;
        bool is_inverted = false;
        for (uint32_t axis = 0; axis < 3; axis++) {
            box.min[axis] = (float)random_below(pose, 2000) - 1000;
            box.max[axis] = box.min[axis] + (float)random_below(pose, 40) - 2;
            is_inverted |= box.max[axis] < box.min[axis];
        }
        for (uint32_t axis = 0; axis < 3; axis++) {
            float centre = (box.min[axis] + box.max[axis]) / 2;
            aabbs[i].points[0][axis] = is_inverted ? centre : box.min[axis];
            aabbs[i].points[1][axis] = is_inverted ? centre : box.max[axis];
        }
        aabbs[i].is_active = random_below(form, 10) > 0;
        if (!aabbs[i].is_active)
            box.min[0] = NAN;
        memcpy(geometry->bytes + 8 + i * stride_bytes, &box, sizeof box);
        geometry->size_bytes = 8 + i * stride_bytes + sizeof box;
    }
}

random_geometry random_geometry_make(uint64_t form_seed, uint64_t *pose, test_contents *contents)
{
    uint64_t *form = &form_seed;
    random_geometry geometry = {.desc.flags = random_below(form, 4),
                                .bytes = malloc(MOST_BYTES),
                                .size_bytes = INDEX_OFFSET};
    cr_assert_not_null(geometry.bytes);
    memset(geometry.bytes, 0xff, MOST_BYTES); /* Padding reads as NaN. */

    uint32_t count = random_below(form, random_below(form, 2) ? 5 : MOST_PRIMITIVES);
    test_primitive *added = contents_grow(contents, count);
    (contents->kind == TEST_AABBS ? make_aabbs : make_triangles)(&geometry, form, pose, added,
                                                                 count);
    for (uint32_t i = 0; i < count; i++) {
        added[i].geometry = contents->geometry_count;
        added[i].geometry_flags = geometry.desc.flags;
    }
    contents->geometry_count++;
    return geometry;
}

static void place(rtu_address *offset, rtu_address base)
{
    if (*offset)
        *offset += base;
}

void random_geometry_place(rtu_geometry_desc *desc, rtu_address base)
{
    if (desc->type == RTU_GEOMETRY_AABBS) {
        place(&desc->aabbs.boxes.address, base);
        return;
    }
    place(&desc->triangles.vertices.address, base);
    place(&desc->triangles.indices, base);
    place(&desc->triangles.transform, base);
}
