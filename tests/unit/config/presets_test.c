/* The built-in GPUs. */
#include "values.h"

static double peak_gb_per_s(const rtu_config *config, const char *channels_key)
{
    return value_of(config, channels_key).number * value_of(config, "dram.channel_bits").number *
           value_of(config, "dram.gbps_per_pin").number / 8;
}

Test(presets, have_the_makers_bandwidths_and_teraflops)
{
    const struct {
        const char *name;
        double fast_gb_per_s;
        double standard_gb_per_s;
        double teraflops;
    } gpus[] = {
        {"xbox-series-x", 560, 336, 12.15}, {"xbox-series-s", 224, 56, 4.0},
        {"PS5", 448, 448, 10.28},           {"ps5-pro", 576, 576, 16.74},
        {"steam-deck", 88, 88, 1.64},       {"rx-6700-xt", 384, 384, 13.21},
        {"rx-6800", 512, 512, 16.17},       {"rx-6900-xt", 512, 512, 23.04},
    };
    rtu_config *config = rtu_config_create();
    for (size_t i = 0; i < RTU_COUNT_OF(gpus); i++) {
        cr_assert(rtu_config_load_preset(config, gpus[i].name, NULL));
        cr_expect(peak_gb_per_s(config, "dram.channels") == gpus[i].fast_gb_per_s);
        cr_expect(peak_gb_per_s(config, "dram.standard_channels") == gpus[i].standard_gb_per_s);

        /* Each of a SIMD's 32 lanes does a multiply and an add in a clock. */
        double simds = value_of(config, "gpu.compute_units").number *
                       value_of(config, "gpu.simds_per_cu").number;
        double teraflops = simds * 32 * 2 * value_of(config, "gpu.clock_mhz").number / 1e6;
        cr_expect_float_eq(teraflops, gpus[i].teraflops, 0.01, "%s", gpus[i].name);
    }
    rtu_config_destroy(config);
}

Test(presets, can_all_be_modelled_and_say_how_sure_each_value_is)
{
    rtu_config *config = rtu_config_create();
    for (size_t preset = 0; preset < rtu_preset_count(); preset++) {
        rtu_error error = {{0}};
        const char *name = rtu_preset_name(preset);
        cr_assert(rtu_config_load_preset(config, name, &error), "%s", error.text);
        cr_expect(rtu_config_check(config, &error), "%s: %s", name, error.text);
        cr_expect_str_eq(rtu_config_name(config), name);

        for (size_t i = 0; i < rtu_param_count(); i++) {
            const char *source = rtu_config_get(config, i).source;
            cr_expect(strcmp(source, "published") == 0 || strcmp(source, "estimated") == 0 ||
                          strcmp(source, "measured") == 0 || strcmp(source, "policy") == 0 ||
                          strcmp(source, "fitted") == 0,
                      "%s: %s is from '%s'", name, rtu_param_at(i)->key, source);
        }
    }
    cr_expect_null(rtu_preset_name(rtu_preset_count()));
    rtu_config_destroy(config);
}

Test(config_check, refuses_values_that_do_not_fit_together)
{
    const char *cases[][2] = {{"gpu.compute_units", "3"}, {"dram.standard_channels", "21"}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        rtu_config *config = rtu_config_create();
        rtu_error error;
        cr_assert(rtu_config_set(config, cases[i][0], cases[i][1], NULL));
        cr_assert_not(rtu_config_check(config, &error));
        cr_expect_not_null(strstr(error.text, cases[i][0]), "%s", error.text);
        rtu_config_destroy(config);
    }
}
