/* Logarithms and powers of e that, unlike libm's, have the same bits on every machine. */
#ifndef RTU_FIT_LOGARITHM_H
#define RTU_FIT_LOGARITHM_H

#include <math.h>

#define RTU_LOG_OF_2 0.693147180559945309417

/* For a finite value above 0. */
static inline double rtu_log(double value)
{
    int exponent;
    double mantissa = frexp(value * M_SQRT2, &exponent) * M_SQRT2;

    /* Twice the series of artanh, highest power first. Its argument is within 0.172 of zero. */
    double x = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int power = 23; power > 0; power -= 2)
        sum = 1.0 / power + sum * (x * x);
    return 2 * x * sum + (exponent - 1) * RTU_LOG_OF_2;
}

/* For a value within 700 of zero. */
static inline double rtu_exp(double value)
{
    double doublings = floor(value / RTU_LOG_OF_2 + 0.5);
    double rest = value - doublings * RTU_LOG_OF_2;
    double sum = 1;
    for (int power = 15; power > 0; power--)
        sum = 1 + sum * rest / power;
    return ldexp(sum, (int)doublings);
}

#endif
