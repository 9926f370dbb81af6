/* What tells the sizes of one device from those of another. */
#include <string.h>
#include <xxhash.h>

#include "command/executor.h"

static bool shapes_structures(const char *key)
{
    return strncmp(key, "builder.", strlen("builder.")) == 0 ||
           strncmp(key, "bvh.", strlen("bvh.")) == 0;
}

static uint64_t hash_text(const char *text, uint64_t hash)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

uint64_t rtu_device_sizing_id(const rtu_device *device)
{
    uint64_t id = hash_text(rtu_model_version(), 0);
    for (size_t i = 0; i < rtu_param_count(); i++) {
        const char *key = rtu_param_at(i)->key;
        rtu_param_value value = rtu_config_get(&device->config, i);
        if (shapes_structures(key))
            id = hash_text(value.text, hash_text(key, id));
    }
    return id;
}
