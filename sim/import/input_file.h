/* What traces and mesh files have in common: opening them, and telling how they were saved. */
#ifndef RTU_IMPORT_INPUT_FILE_H
#define RTU_IMPORT_INPUT_FILE_H

#include <stdint.h>
#include <stdio.h>

#include "rtusim/config.h"

/* NULL for a file that cannot be read, and for a folder. A pipe's size is 0. */
FILE *rtu_input_file_open(const char *path, uint64_t *size_bytes, rtu_error *error);

/* The extension is given with its dot, and letter case is ignored. */
bool rtu_input_has_extension(const char *path, const char *extension);

/* These two look at a file's first bytes. */
size_t rtu_input_bom_bytes(const char *start, size_t size_bytes);
bool rtu_input_is_utf16(const char *start, size_t size_bytes);

#endif
