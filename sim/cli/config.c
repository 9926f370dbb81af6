/* rtusim config: every parameter of the chosen GPU, and the presets. */
#include "cli/cli.h"
#include "cli/gpu.h"
#include "report/table.h"

enum {
    MEANING_INDENT = 4
};

static rtu_row param_row(const rtu_config *config, size_t index)
{
    const rtu_param_info *param = rtu_param_at(index);
    rtu_param_value value = rtu_config_get(config, index);
    rtu_label range;
    snprintf(range.text, sizeof range.text, "%.15g to %.15g", param->min, param->max);

    rtu_row row = {0};
    rtu_row_add(&row, param->key);
    rtu_row_add(&row, value.text);
    rtu_row_add(&row, param->unit);
    rtu_row_add(&row, param->type == RTU_PARAM_CHOICE ? param->choices : range.text);
    rtu_row_add(&row, value.source);
    return row;
}

/* A terminal gets each meaning on a line of its own; a pipe gets whole rows, for grep. */
static void print_params(const rtu_config *config)
{
    bool is_terminal = rtu_text_is_terminal(stdout);
    rtu_column columns[] = {
        {"Parameter", true, 0},
        {"Value", false, 0},
        {"Unit", true, 0},
        {"Range", true, 0},
        {"Source", true, 0},
        {is_terminal ? NULL : "Meaning", true, 0},
        {0},
    };
    for (size_t i = 0; i < rtu_param_count(); i++) {
        rtu_row row = param_row(config, i);
        for (size_t cell = 0; cell < row.cell_count; cell++)
            rtu_column_widen(&columns[cell], row.cells[cell].text);
    }

    rtu_row_print_titles(columns, stdout);
    for (size_t i = 0; i < rtu_param_count(); i++) {
        rtu_row row = param_row(config, i);
        if (!is_terminal)
            rtu_row_add(&row, rtu_param_at(i)->meaning);
        rtu_row_print(&row, columns, stdout);
        if (is_terminal) {
            printf("%*s", MEANING_INDENT, "");
            rtu_text_wrap(stdout, rtu_param_at(i)->meaning, MEANING_INDENT);
        }
    }
}

static rtu_exit_status list_config(const rtu_options *options)
{
    rtu_error error;
    rtu_config *config = rtu_gpu_from_options(options, &error);
    if (!config)
        return rtu_cli_fail(&error);

    print_params(config);
    fputs("\nGPU:     ", stdout);
    rtu_text_print(stdout, rtu_config_name(config));
    fputs("\nPresets:", stdout);
    for (size_t i = 0; i < rtu_preset_count(); i++)
        printf("%s %s", i > 0 ? "," : "", rtu_preset_name(i));
    putchar('\n');

    rtu_config_destroy(config);
    return RTU_EXIT_OK;
}

const rtu_subcommand rtu_config_subcommand = {
    .name = "config",
    .operand = "",
    .option_groups = RTU_GROUP_GPU,
    .summary = "List the GPU's parameters and the presets",
    .details = "Each parameter comes with its value, unit, range, source and meaning.",
    .example = "rtusim config --gpu ps5 --set l2.size_kib=8192",
    .main = list_config,
};
