/* Random geometry in every input form, with the primitives that DXR says it stands for. */
#ifndef RTU_TESTS_PROPERTIES_GEOMETRY_H
#define RTU_TESTS_PROPERTIES_GEOMETRY_H

#include <stddef.h>

#include "support/structure_check.h"

/* Its address fields are offsets into the bytes, or 0 for null. */
typedef struct {
    rtu_geometry_desc desc;
    uint8_t *bytes;
    size_t size_bytes;
} random_geometry;

/*
 * form_seed fixes all that an update must keep: counts, formats, flags, indices and which
 * primitives are inactive. pose gives the rest. The primitives are added to contents, whose kind is
 * used. The caller frees the bytes.
 */
random_geometry random_geometry_make(uint64_t form_seed, uint64_t *pose, test_contents *contents);

/* Turns the desc's offsets into addresses. */
void random_geometry_place(rtu_geometry_desc *desc, rtu_address base);

/* Swaps and mirrors axes, scales by a power of two and moves, so that the order of sums is moot. */
void random_transform(uint64_t *pose, float matrix[3][4]);
void transform_point(float matrix[3][4], const float point[3], float result[3]);

/* Room for count more primitives, zeroed. */
test_primitive *contents_grow(test_contents *contents, uint32_t count);

#endif
