/* Affine transforms. Ours rather than assimp's, whose rounding depends on how it was compiled. */
#ifndef RTU_IMPORT_TRANSFORM_H
#define RTU_IMPORT_TRANSFORM_H

#include <stdbool.h>

typedef struct {
    float rows[3][4];
} rtu_transform;

static inline rtu_transform rtu_transform_identity(void)
{
    return (rtu_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

static inline bool rtu_transform_is_identity(const rtu_transform *transform)
{
    bool is_identity = true;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            is_identity &= transform->rows[row][column] == (row == column ? 1.0F : 0.0F);
    }
    return is_identity;
}

static inline float rtu_transform_row_times(const float row[4], float x, float y, float z, float w)
{
    return row[0] * x + row[1] * y + row[2] * z + row[3] * w;
}

/* The transform that applies inner first. */
static inline rtu_transform rtu_transform_chain(const rtu_transform *outer,
                                                const rtu_transform *inner)
{
    rtu_transform chained;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            chained.rows[row][column] = rtu_transform_row_times(
                outer->rows[row], inner->rows[0][column], inner->rows[1][column],
                inner->rows[2][column], column == 3 ? 1.0F : 0.0F);
    }
    return chained;
}

static inline void rtu_transform_point(const rtu_transform *transform, const float point[3],
                                       float moved[3])
{
    for (int row = 0; row < 3; row++)
        moved[row] = rtu_transform_row_times(transform->rows[row], point[0], point[1], point[2], 1);
}

#endif
