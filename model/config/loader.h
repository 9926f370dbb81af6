/* Reads the .ini text of a preset or of a user's GPU. docs/configuration.md has the format. */
#ifndef RTU_CONFIG_LOADER_H
#define RTU_CONFIG_LOADER_H

#include "config/config.h"

typedef struct {
    const char *name;
    const char *text;
    size_t size_bytes;
} rtu_ini;

/*
 * Replaces config, unless the text has a mistake. A built-in text's sources stand alone; a user's
 * also name the file.
 */
bool rtu_ini_load(rtu_config *config, const rtu_ini *ini, bool built_in, rtu_error *error);

#endif
