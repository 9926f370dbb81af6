/* Vertex formats: their sizes, their decoding, and a geometry's transform. */
#ifndef RTU_BVH_VERTEX_H
#define RTU_BVH_VERTEX_H

#include "bvh/half.h"
#include "rtusim/dxr.h"

typedef enum {
    RTU_NUMBER_FLOAT,
    RTU_NUMBER_UNORM,
    RTU_NUMBER_SNORM
} rtu_number_type;

typedef struct {
    rtu_number_type number;
    uint32_t bits;        /* Of one component; 0 if DXR does not take the format. */
    uint32_t components;  /* That a build reads: never alpha. */
    uint32_t used_bytes;  /* That those components span. */
    uint32_t align_bytes; /* Of the address and the stride. */
} rtu_vertex_format;

RTU_INLINE rtu_vertex_format rtu_make_format(rtu_number_type number, uint32_t bits,
                                             uint32_t components)
{
    bool packed = bits == 10;
    rtu_vertex_format format = {number, bits, components, packed ? 4 : components * bits / 8,
                                packed ? 4 : bits / 8};
    return format;
}

RTU_INLINE rtu_vertex_format rtu_vertex_format_of(uint32_t dxgi_format)
{
    switch (dxgi_format) {
    case RTU_FORMAT_R32G32B32_FLOAT:
        return rtu_make_format(RTU_NUMBER_FLOAT, 32, 3);
    case RTU_FORMAT_R32G32_FLOAT:
        return rtu_make_format(RTU_NUMBER_FLOAT, 32, 2);
    case RTU_FORMAT_R16G16B16A16_FLOAT:
        return rtu_make_format(RTU_NUMBER_FLOAT, 16, 3);
    case RTU_FORMAT_R16G16_FLOAT:
        return rtu_make_format(RTU_NUMBER_FLOAT, 16, 2);
    case RTU_FORMAT_R16G16B16A16_SNORM:
        return rtu_make_format(RTU_NUMBER_SNORM, 16, 3);
    case RTU_FORMAT_R16G16_SNORM:
        return rtu_make_format(RTU_NUMBER_SNORM, 16, 2);
    case RTU_FORMAT_R16G16B16A16_UNORM:
        return rtu_make_format(RTU_NUMBER_UNORM, 16, 3);
    case RTU_FORMAT_R16G16_UNORM:
        return rtu_make_format(RTU_NUMBER_UNORM, 16, 2);
    case RTU_FORMAT_R10G10B10A2_UNORM:
        return rtu_make_format(RTU_NUMBER_UNORM, 10, 3);
    case RTU_FORMAT_R8G8B8A8_UNORM:
        return rtu_make_format(RTU_NUMBER_UNORM, 8, 3);
    case RTU_FORMAT_R8G8_UNORM:
        return rtu_make_format(RTU_NUMBER_UNORM, 8, 2);
    case RTU_FORMAT_R8G8B8A8_SNORM:
        return rtu_make_format(RTU_NUMBER_SNORM, 8, 3);
    case RTU_FORMAT_R8G8_SNORM:
        return rtu_make_format(RTU_NUMBER_SNORM, 8, 2);
    default:
        return rtu_make_format(RTU_NUMBER_FLOAT, 0, 0);
    }
}

/* 0 for UNKNOWN, which means no indices, and for what is no index format. */
RTU_INLINE uint32_t rtu_index_bytes(uint32_t dxgi_format)
{
    if (dxgi_format == RTU_FORMAT_R32_UINT)
        return 4;
    return dxgi_format == RTU_FORMAT_R16_UINT ? 2 : 0;
}

RTU_INLINE uint32_t rtu_load_u32(const uint8_t *bytes)
{
    uint32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

RTU_INLINE uint16_t rtu_load_u16(const uint8_t *bytes)
{
    uint16_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

RTU_INLINE uint32_t rtu_component_bits(const uint8_t *vertex, uint32_t bits, uint32_t component)
{
    switch (bits) {
    case 32:
        return rtu_load_u32(vertex + 4 * component);
    case 16:
        return rtu_load_u16(vertex + 2 * component);
    case 10:
        return rtu_load_u32(vertex) >> (10 * component) & 0x3ffU;
    default:
        return vertex[component];
    }
}

RTU_INLINE float rtu_component_value(uint32_t raw, rtu_vertex_format format)
{
    if (format.bits == 32)
        return rtu_bits_float(raw);
    if (format.number == RTU_NUMBER_FLOAT)
        return rtu_half_to_float((uint16_t)raw);
    if (format.number == RTU_NUMBER_UNORM)
        return (float)raw / (float)((1U << format.bits) - 1);

    uint32_t sign_bit = 1U << (format.bits - 1);
    int32_t signed_value = (int32_t)(raw ^ sign_bit) - (int32_t)sign_bit;
    float value = (float)signed_value / (float)(sign_bit - 1);
    return value < -1.0F ? -1.0F : value;
}

RTU_INLINE void rtu_vertex_decode(const uint8_t *vertex, rtu_vertex_format format, float out[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        out[axis] = axis < format.components
                        ? rtu_component_value(rtu_component_bits(vertex, format.bits, axis), format)
                        : 0.0F;
    }
}

/* matrix is 3 x 4, by rows. */
RTU_INLINE void rtu_point_transform(const float matrix[12], float point[3])
{
    float x = point[0];
    float y = point[1];
    float z = point[2];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *row = matrix + 4 * axis;
        point[axis] = row[0] * x + row[1] * y + row[2] * z + row[3];
    }
}

#endif
