/* Opening input files, and telling how they were saved. */
#include "import/input_file.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "rtusim/support.h"

FILE *rtu_input_file_open(const char *path, uint64_t *size_bytes, rtu_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        errno = EISDIR;
        FILE *file = S_ISDIR(status.st_mode) ? NULL : fopen(path, "rb");
        if (file) {
            *size_bytes = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
            return file;
        }
    }
    rtu_fail(error, "cannot read '%s': %s", path, strerror(errno));
    return NULL;
}

bool rtu_input_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

size_t rtu_input_bom_bytes(const char *start, size_t size_bytes)
{
    return size_bytes >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool rtu_input_is_utf16(const char *start, size_t size_bytes)
{
    if (size_bytes < 4)
        return false;
    if (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0)
        return true;

    /* With no byte order mark, plain letters leave every other byte zero. */
    return !start[0] != !start[1] && !start[0] == !start[2] && !start[1] == !start[3];
}
