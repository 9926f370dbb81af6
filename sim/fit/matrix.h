/*
 * The normal equations of a least-squares problem, solved by the sweep operator.
 *
 * The matrix is symmetric: J'J, with J'r as its last row and column. Once some unknowns are swept:
 *
 *     at(k, k), k swept        minus the variance of k, for residuals of variance 1
 *     at(j, j), j not swept    the squared length of what j does that the swept ones cannot
 *     at(k, j), j not swept    how much of k stands in for one of j; for the last j, the solution
 */
#ifndef RTU_FIT_MATRIX_H
#define RTU_FIT_MATRIX_H

#include <stddef.h>

typedef struct {
    size_t size;
    double *cells;
} rtu_matrix;

static inline double *rtu_matrix_at(rtu_matrix matrix, size_t row, size_t column)
{
    return &matrix.cells[row * matrix.size + column];
}

static inline void rtu_matrix_sweep(rtu_matrix matrix, size_t k)
{
    double pivot = *rtu_matrix_at(matrix, k, k);
    for (size_t i = 0; i < matrix.size; i++) {
        double share = *rtu_matrix_at(matrix, i, k) / pivot;
        for (size_t j = 0; i != k && j < matrix.size; j++) {
            if (j != k)
                *rtu_matrix_at(matrix, i, j) -= share * *rtu_matrix_at(matrix, k, j);
        }
    }
    for (size_t i = 0; i < matrix.size; i++)
        *rtu_matrix_at(matrix, k, i) = *rtu_matrix_at(matrix, i, k) /= pivot;
    *rtu_matrix_at(matrix, k, k) = -1 / pivot;
}

#endif
