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

const char *rtu_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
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
    MAX_COMPARED_LENGTH = 96,
    MAX_TYPO_EDITS = 2,
    MIN_PART_LENGTH = 3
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

static bool contains(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && same_letter(text[i], part[i]))
            i++;
        if (!part[i])
            return i >= MIN_PART_LENGTH;
    }
    return false;
}

static rtu_likeness likeness_of(const char *word, const char *candidate, size_t distance)
{
    if (distance <= MAX_TYPO_EDITS)
        return RTU_LIKENESS_TYPO;
    return contains(candidate, word) ? RTU_LIKENESS_PART : RTU_LIKENESS_NONE;
}

void rtu_nearest_offer(rtu_nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->word, candidate);
    rtu_likeness likeness = likeness_of(nearest->word, candidate, distance);
    if (!nearest->best || likeness > nearest->likeness ||
        (likeness == nearest->likeness && distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
        nearest->likeness = likeness;
    }
}
