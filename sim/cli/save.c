#include "cli/save.h"

#include <unistd.h>

#include "cli/options.h"
#include "rtusim/support.h"

enum {
    BLOCK_BYTES = 64 * 1024
};

bool rtu_save_open(rtu_save *save, const char *request, rtu_files *files, rtu_error *error)
{
    const char *path = NULL;
    save->buffer = rtu_option_split(RTU_OPTION_SAVE, request, &path, error);
    save->output = save->buffer ? rtu_files_open(files, path, error) : NULL;
    if (!save->output)
        return false;
    if (isatty(fileno(save->output->stream)))
        return rtu_fail(error, "--save %s would write raw bytes to a terminal", request);
    return true;
}

bool rtu_save_write(const rtu_save *save, const rtu_source *source, rtu_device *device,
                    rtu_error *error)
{
    rtu_address address = 0;
    uint64_t size_bytes = 0;
    rtu_error cause;
    if (!rtu_source_find_buffer(source, save->buffer, &address, &size_bytes, &cause))
        return rtu_fail(error, "--save: %s", cause.text);

    unsigned char block[BLOCK_BYTES];
    for (uint64_t offset = 0; offset < size_bytes; offset += BLOCK_BYTES) {
        size_t block_bytes = size_bytes - offset < BLOCK_BYTES ? size_bytes - offset : BLOCK_BYTES;
        if (!rtu_device_peek(device, address + offset, block, block_bytes))
            return rtu_fail(error, "--save: the buffer '%s' was never created", save->buffer);
        if (fwrite(block, 1, block_bytes, save->output->stream) != block_bytes)
            return rtu_output_fail(save->output, error);
    }
    return true;
}
