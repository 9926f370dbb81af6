/* Mends or refuses the forms of a mesh file that assimp 5.2 misreads or hangs on. */
#include "import/mesh_text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "import/input_file.h"
#include "import/ply_check.h"
#include "rtusim/support.h"

enum {
    HEAD_BYTES = 1 << 16
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/*
 * assimp silently drops an OBJ vertex that is indented, in upper case, or has a number such as .5,
 * which shifts every index after it. It also rejects a comment after a face.
 */
static size_t tidy_obj(const char *in, const char *end, char *tidy)
{
    char *out = tidy;
    while (in < end) {
        while (in < end && is_blank(*in))
            in++;
        if (in < end && (*in == 'V' || *in == 'F'))
            *out++ = *in++ == 'V' ? 'v' : 'f';

        for (; in < end && !is_line_end(*in) && *in != '#'; in++) {
            if (*in == '.' && out > tidy && is_blank(out[-1]))
                *out++ = '0';
            *out++ = *in;
        }
        while (in < end && !is_line_end(*in))
            in++;
        if (in < end)
            *out++ = *in++;
    }
    return (size_t)(out - tidy);
}

static bool read_whole(rtu_mesh_text *text, FILE *file, size_t size_bytes, bool is_obj,
                       rtu_error *error)
{
    /* Tidying adds at most one byte for every two, so it can work towards the front in place. */
    size_t slack_bytes = is_obj ? size_bytes / 2 + 1 : 0;
    if (slack_bytes + size_bytes > UINT_MAX)
        return rtu_fail(error, "it is too large for a text format; save it as binary PLY");

    char *bytes = malloc(slack_bytes + size_bytes);
    if (!bytes)
        return rtu_fail(error, "the host has no memory for it");

    char *raw = bytes + slack_bytes;
    if (fread(raw, 1, size_bytes, file) != size_bytes) {
        free(bytes);
        return rtu_fail(error, "it cannot be read to its end");
    }
    text->bytes = bytes;
    text->size_bytes = (unsigned)(is_obj ? tidy_obj(raw, raw + size_bytes, bytes) : size_bytes);
    return true;
}

bool rtu_mesh_text_prepare(rtu_mesh_text *text, FILE *file, uint64_t file_bytes, const char *path,
                           rtu_error *error)
{
    char head[HEAD_BYTES];
    size_t head_bytes = file_bytes > 0 ? fread(head, 1, sizeof head, file) : 0;
    size_t bom_bytes = rtu_input_bom_bytes(head, head_bytes);
    *text = (rtu_mesh_text){.is_utf16 = rtu_input_is_utf16(head, head_bytes)};
    if (head_bytes == bom_bytes)
        return rtu_fail(error, "it is empty, or not a regular file");

    if (rtu_input_has_extension(path, ".ply") && !text->is_utf16 &&
        !rtu_ply_check_whole(file, error))
        return false;

    /* assimp takes a byte order mark for part of the first line. */
    bool is_obj = rtu_input_has_extension(path, ".obj");
    if (!is_obj && bom_bytes == 0)
        return true;
    if (fseek(file, (long)bom_bytes, SEEK_SET) != 0)
        return rtu_fail(error, "it is not a regular file");
    return read_whole(text, file, file_bytes - bom_bytes, is_obj, error);
}
