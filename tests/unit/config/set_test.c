/* Setting one parameter, and the list of all of them. */
#include <locale.h>
#include <stdio.h>

#include "config/config.h"
#include "values.h"

Test(config_set, reaches_the_field_that_the_model_reads)
{
    rtu_config *config = rtu_config_create();
    cr_assert(rtu_config_set(config, "gpu.compute_units", "40", NULL));
    cr_assert(rtu_config_set(config, "DRAM.gbps_per_pin", "15.50", NULL));
    cr_assert(rtu_config_set(config, "builder.algorithm", "PLOC", NULL));

    cr_expect_eq(config->gpu_compute_units, 40);
    cr_expect(config->dram_gbps_per_pin == 15.5);
    cr_expect_eq(config->builder_algorithm, RTU_ALGORITHM_PLOC);
    expect_value(config, "dram.gbps_per_pin", "15.5", "set by the user");
    expect_value(config, "builder.algorithm", "ploc", "set by the user");
    expect_value(config, "gpu.clock_mhz", "1825", "published");
    rtu_config_destroy(config);
}

Test(config_set, every_default_is_a_value_that_its_parameter_takes)
{
    rtu_config *config = rtu_config_create();
    for (size_t i = 0; i < rtu_param_count(); i++) {
        const char *key = rtu_param_at(i)->key;
        rtu_param_value before = rtu_config_get(config, i);
        cr_expect(*before.source != '\0', "%s has no source, or no such default choice", key);

        rtu_error error = {{0}};
        cr_expect(rtu_config_set(config, key, before.text, &error), "%s", error.text);
        cr_expect(rtu_config_get(config, i).number == before.number, "%s", key);
    }
    cr_expect_null(rtu_param_at(rtu_param_count()));
    rtu_config_destroy(config);
}

Test(config_set, a_number_has_one_spelling_and_loses_no_digit)
{
    const char *cases[][2] = {
        {"14.0", "14"}, {"+1.4E1", "14"}, {"140e-1", "14"},
        {".5", "0.5"},  {"2.", "2"},      {"0.30000000000000004", "0.30000000000000004"},
    };
    rtu_config *config = rtu_config_create();
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        cr_assert(rtu_config_set(config, "dram.gbps_per_pin", cases[i][0], NULL));
        expect_value(config, "dram.gbps_per_pin", cases[i][1], "set by the user");
    }
    rtu_config_destroy(config);
}

Test(config_set, a_bad_value_changes_nothing_and_the_message_gives_the_range)
{
    const char *values[] = {
        "",    "0",   "20001", "-5",    "1.5",   "1,5", "12MHz",
        "nan", "inf", "1e",    "1e999", "1e+ 2", ".",   "1e99999999999999999999"};
    rtu_config *config = rtu_config_create();
    for (size_t i = 0; i < RTU_COUNT_OF(values); i++) {
        rtu_error error;
        char expected[128];
        snprintf(expected, sizeof expected,
                 "gpu.clock_mhz takes a whole number from 1 to 20000, in MHz, not '%s'", values[i]);
        cr_assert_not(rtu_config_set(config, "gpu.clock_mhz", values[i], &error), "%s", values[i]);
        cr_expect_str_eq(error.text, expected);
    }
    expect_value(config, "gpu.clock_mhz", "1825", "published");
    rtu_config_destroy(config);
}

Test(config_set, a_mistyped_key_or_choice_gets_the_valid_ones)
{
    rtu_config *config = rtu_config_create();
    rtu_error error;
    cr_assert_not(rtu_config_set(config, "gpu.clokc_mhz", "1", &error));
    cr_expect_str_eq(error.text,
                     "unknown parameter 'gpu.clokc_mhz'; did you mean 'gpu.clock_mhz'?");
    cr_assert_not(rtu_config_set(config, "builder.sort", "rad", &error));
    cr_expect_str_eq(error.text, "builder.sort takes one of radix|merge, not 'rad'");
    rtu_config_destroy(config);
}

Test(config_set, a_decimal_comma_in_the_host_locale_changes_nothing)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        cr_skip_test("the locale de_DE.UTF-8 is not installed");

    rtu_config *config = rtu_config_create();
    cr_expect_not(rtu_config_set(config, "dram.gbps_per_pin", "15,5", NULL));
    cr_assert(rtu_config_set(config, "dram.gbps_per_pin", "15.5", NULL));
    cr_expect(config->dram_gbps_per_pin == 15.5);
    expect_value(config, "dram.gbps_per_pin", "15.5", "set by the user");
    rtu_config_destroy(config);
}
