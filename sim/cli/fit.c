/* rtusim fit: sets a GPU's parameters from operation times that were measured on it. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/files.h"
#include "cli/gpu.h"
#include "cli/progress.h"
#include "fit/outcome.h"
#include "report/message.h"
#include "trace/mistake.h"

enum {
    DEFAULT_HOLD_OUT = 4
};

typedef struct {
    const rtu_options *options;
    const char *times_path;
    uint64_t hold_out;
    rtu_fit fit;
    rtu_files *files;
    rtu_output *preset; /* NULL without --output. */
    rtu_progress progress;
    double start_seconds;
} fit_run;

static void on_progress(void *context, double share)
{
    fit_run *run = context;
    rtu_progress_update(&run->progress, share, rtu_host_seconds() - run->start_seconds);
}

static bool read_options(fit_run *run, rtu_error *error)
{
    const rtu_options *options = run->options;
    const rtu_words *requests = &options->values[RTU_OPTION_PARAM];
    if (!rtu_host_from_options(options, &run->fit.host, error) ||
        !rtu_option_number(options, RTU_OPTION_HOLD_OUT, UINT32_MAX, &run->hold_out, error))
        return false;
    run->fit.config = rtu_gpu_from_options(options, error);
    return run->fit.config && rtu_unknowns_choose(&run->fit.unknowns, run->fit.config,
                                                  requests->items, requests->count, error);
}

static bool open_preset(fit_run *run, rtu_error *error)
{
    const char *path = rtu_option_value(run->options, RTU_OPTION_OUTPUT);
    run->files = rtu_files_create(1, error);
    if (!run->files || !path)
        return run->files != NULL;

    run->preset = rtu_files_open(run->files, path, error);
    bool is_open = run->preset && rtu_files_spare(run->files, run->times_path, error) &&
                   rtu_files_spare(run->files, rtu_gpu_file(run->options), error);
    for (size_t i = 0; is_open && i < run->fit.measurements.count; i++)
        is_open = rtu_files_spare(run->files, run->fit.measurements.items[i].trace, error);
    return is_open;
}

static bool conclude(fit_run *run, rtu_error *error)
{
    const char *base =
        rtu_gpu_file(run->options) ? NULL : rtu_option_value(run->options, RTU_OPTION_GPU);
    if (run->preset && !rtu_fit_write_preset(&run->fit, base, run->preset->stream))
        return rtu_fail_no_memory(error);
    if (!rtu_files_use_stdout(run->files))
        rtu_fit_print_report(&run->fit, stdout);
    if (!run->preset)
        puts("Add --output FILE.ini to save it as a GPU for --gpu.");
    return rtu_files_publish(run->files, error);
}

static rtu_exit_status refuse_input(const fit_run *run, const rtu_fit_error *error)
{
    rtu_message_print(stderr, &(rtu_message){error->file ? error->file : run->times_path,
                                             error->at.line, "error", error->at.cause.text, NULL});
    return RTU_EXIT_FAILURE;
}

static rtu_exit_status perform(fit_run *run)
{
    rtu_fit_error error = {0};
    rtu_error *cause = &error.at.cause;
    if (!read_options(run, cause))
        return rtu_cli_fail(cause);
    if (!rtu_measurements_read(&run->fit.measurements, run->times_path, run->hold_out, &error.at))
        return refuse_input(run, &error);
    if (!open_preset(run, cause))
        return rtu_cli_fail(cause);

    bool is_found = rtu_fit_search(&run->fit, &error);
    rtu_progress_clear(&run->progress);
    if (!is_found)
        return refuse_input(run, &error);
    return conclude(run, cause) ? RTU_EXIT_OK : rtu_cli_fail(cause);
}

static rtu_exit_status fit(const rtu_options *options)
{
    fit_run run = {.options = options,
                   .times_path = options->operands.items[0],
                   .hold_out = DEFAULT_HOLD_OUT,
                   .fit = {.context = &run, .on_progress = on_progress},
                   .progress.stream = rtu_text_is_terminal(stderr) ? stderr : NULL,
                   .start_seconds = rtu_host_seconds()};
    rtu_exit_status status = perform(&run);

    rtu_files_destroy(run.files);
    rtu_measurements_free(&run.fit.measurements);
    rtu_config_destroy(run.fit.config);
    free(run.fit.unknowns.items);
    free(run.fit.before_us);
    free(run.fit.after_us);
    return status;
}

const rtu_subcommand rtu_fit_subcommand = {
    .name = "fit",
    .operand = "TIMES",
    .option_groups = RTU_GROUP_GPU | RTU_GROUP_HOST | RTU_GROUP_FIT,
    .summary = "Fit a GPU's parameters to operation times measured on it",
    .details = "TIMES is a CSV file with the columns trace, operation and microseconds. The fit "
               "starts from --gpu, and reports its errors and what the times could not determine.",
    .example = "rtusim fit times.csv --gpu ps5 --output devkit.ini",
    .main = fit,
};
