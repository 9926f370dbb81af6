#include "rtusim/support.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

bool rtu_fail(rtu_error *error, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->text, sizeof error->text, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool rtu_reserve(void *array_pointer, size_t *capacity, size_t count, size_t item_bytes)
{
    if (count <= *capacity)
        return true;
    if (count > SIZE_MAX / 2 / item_bytes)
        return false;

    size_t new_capacity = rtu_max(rtu_max(count, 2 * *capacity), 8);
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = realloc(array, new_capacity * item_bytes);
    if (!array)
        return false;

    memcpy(array_pointer, &array, sizeof array);
    *capacity = new_capacity;
    return true;
}

enum {
    MAX_COMPARED_LENGTH = 96
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, MAX_COMPARED_LENGTH);
    size_t b_length = strnlen(b, MAX_COMPARED_LENGTH);
    uint8_t edits[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            uint64_t best = rtu_max(i, j);
            if (i > 0 && j > 0) {
                best = edits[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0U : 1U);
                best = rtu_min(best, rtu_min(edits[i - 1][j], edits[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = rtu_min(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a_length][b_length];
}

void rtu_nearest_offer(rtu_nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->word, candidate);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
