/* Instances: their bounds in the world, and their encoding as leaf nodes. */
#ifndef RTU_BVH_INSTANCE_H
#define RTU_BVH_INSTANCE_H

#include "bvh/node.h"
#include "rtusim/dxr.h"

/* A point at the instance's origin, which stands for an instance with nothing to hit. */
RTU_INLINE rtu_box rtu_instance_origin(const rtu_instance_desc *desc)
{
    rtu_box point;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float offset = desc->transform[axis][3];
        point.min[axis] = rtu_is_finite(offset) ? offset : 0.0F;
        point.max[axis] = point.min[axis];
    }
    return point;
}

/* Holds the transformed box whatever the rounding: each sum is widened by a bound on its error. */
RTU_INLINE rtu_box rtu_instance_bounds(const rtu_instance_desc *desc, rtu_box blas_box)
{
    if (rtu_box_is_empty(blas_box))
        return rtu_instance_origin(desc);

    rtu_box bounds;
    bool is_finite = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *row = desc->transform[axis];
        float low = row[3];
        float high = row[3];
        float error = __builtin_fabsf(row[3]) * 0x1p-21F;
        is_finite &= rtu_is_finite(row[3]);
        for (uint32_t column = 0; column < 3; column++) {
            float from_min = row[column] * blas_box.min[column];
            float from_max = row[column] * blas_box.max[column];
            low += rtu_min_float(from_min, from_max);
            high += rtu_max_float(from_min, from_max);
            error += rtu_max_float(__builtin_fabsf(from_min), __builtin_fabsf(from_max)) * 0x1p-21F;
            is_finite &= rtu_is_finite(row[column]);
        }
        /* An overflow gives NaN, which these turn into the widest bound. */
        bounds.min[axis] = rtu_clamp_to_finite(low - error);
        bounds.max[axis] = -rtu_clamp_to_finite(-(high + error));
    }
    return is_finite ? bounds : rtu_instance_origin(desc);
}

/* By cofactors. False, leaving junk in inverse, if there is none in finite floats. */
RTU_INLINE bool rtu_invert_transform(const float matrix[3][4], float inverse[12])
{
    for (uint32_t row = 0; row < 3; row++) {
        for (uint32_t column = 0; column < 3; column++) {
            const float *next = matrix[(column + 1) % 3];
            const float *last = matrix[(column + 2) % 3];
            inverse[4 * row + column] = next[(row + 1) % 3] * last[(row + 2) % 3] -
                                        next[(row + 2) % 3] * last[(row + 1) % 3];
        }
    }
    float determinant =
        matrix[0][0] * inverse[0] + matrix[0][1] * inverse[4] + matrix[0][2] * inverse[8];
    if (determinant == 0.0F || !rtu_is_finite(determinant))
        return false;

    float reciprocal = 1.0F / determinant;
    bool is_finite = true;
    for (uint32_t row = 0; row < 3; row++) {
        float offset = 0.0F;
        for (uint32_t column = 0; column < 3; column++) {
            inverse[4 * row + column] *= reciprocal;
            offset -= inverse[4 * row + column] * matrix[column][3];
        }
        inverse[4 * row + 3] = offset;
        is_finite &= rtu_is_finite(offset);
    }
    return is_finite;
}

RTU_INLINE void rtu_encode_instance(rtu_instance_node *node, const rtu_instance_desc *desc,
                                    uint32_t index, const rtu_header *blas)
{
    if (!rtu_invert_transform(desc->transform, node->world_to_object))
        __builtin_memset(node->world_to_object, 0, sizeof node->world_to_object);
    node->id_and_mask = desc->id_and_mask;
    node->hit_group_and_flags = desc->hit_group_and_flags;
    node->blas_address = desc->blas;
    node->instance_index = index;
    node->entry_pointer = blas->active_primitives > 0 ? (uint32_t)RTU_ROOT_POINTER : RTU_NO_NODE;
    node->blas_metadata_bytes = blas->metadata_bytes;
    node->spare = 0;
    __builtin_memcpy(node->object_to_world, desc->transform, sizeof node->object_to_world);
}

#endif
