/* Looks parameters up by key, as a user of the public API would. */
#ifndef RTU_TESTS_CONFIG_VALUES_H
#define RTU_TESTS_CONFIG_VALUES_H

#include <criterion/criterion.h>
#include <string.h>

#include "rtusim/support.h"

static inline rtu_param_value value_of(const rtu_config *config, const char *key)
{
    size_t index = 0;
    while (index < rtu_param_count() && strcmp(rtu_param_at(index)->key, key) != 0)
        index++;
    cr_assert(index < rtu_param_count(), "no parameter %s", key);
    return rtu_config_get(config, index);
}

static inline void expect_value(const rtu_config *config, const char *key, const char *text,
                                const char *source)
{
    rtu_param_value value = value_of(config, key);
    cr_expect_str_eq(value.text, text, "%s is %s, not %s", key, value.text, text);
    cr_expect_str_eq(value.source, source, "%s is from '%s', not '%s'", key, value.source, source);
}

#endif
