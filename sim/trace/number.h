/* The numbers of a trace: their text, which no locale changes, and their bytes in GPU memory. */
#ifndef RTU_TRACE_NUMBER_H
#define RTU_TRACE_NUMBER_H

#include <stdint.h>

#include "rtusim/config.h"

/* Holds INT64_MIN to UINT64_MAX, so that addresses and negative offsets mix. */
__extension__ typedef __int128 rtu_integer;

typedef struct {
    rtu_integer integer; /* Unless it is real. */
    double real;         /* An integer has one too. */
    bool is_real;
    bool is_unknown; /* It stems from a read that the device refused. */
} rtu_number;

/* Member by member: gcc builds a compound literal on the stack and stalls on copying it. */
static inline rtu_number rtu_number_from_integer(rtu_integer value)
{
    rtu_number number;
    number.integer = value;
    number.real = value < 0 ? (double)(int64_t)value : (double)(uint64_t)value;
    number.is_real = number.is_unknown = false;
    return number;
}

static inline rtu_number rtu_number_from_real(double value)
{
    return (rtu_number){.real = value, .is_real = true};
}

static inline bool rtu_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads the unsigned literal at *cursor, with its KiB, MiB or GiB, and moves past it. */
bool rtu_number_scan(const char **cursor, rtu_number *number, rtu_error *error);

enum {
    RTU_NUMBER_TEXT_BYTES = 32
};

/* Text that reads back as the same number; returns its length. */
size_t rtu_number_format(const rtu_number *number, char text[RTU_NUMBER_TEXT_BYTES]);

/* A scalar type is its size in bytes, with at most one of the two flags. */
enum {
    RTU_SCALAR_BYTES = 0xf,
    RTU_SCALAR_SIGNED = 0x10,
    RTU_SCALAR_FLOAT = 0x20
};

/* Little-endian. Floats round to nearest, ties to even. False if the number does not fit. */
bool rtu_number_store(const rtu_number *number, uint32_t scalar_type, void *bytes,
                      rtu_error *error);
rtu_number rtu_number_load(uint32_t scalar_type, const void *bytes);

/* A comparison is the set of orders for which it holds. */
typedef enum {
    RTU_ORDER_LESS = 1,
    RTU_ORDER_EQUAL = 2,
    RTU_ORDER_GREATER = 4,
    RTU_ORDER_NONE = 8 /* One side is NaN and the other is not. */
} rtu_order;

/* Numbers at most that far apart are equal, and so are reals that round to the same f32. */
rtu_order rtu_number_compare(const rtu_number *a, const rtu_number *b, double within);

#endif
