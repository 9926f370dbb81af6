/* rtusim run: replays an input with the timing model and reports what it costs. */
#include "cli/replay.h"

static rtu_exit_status run(const rtu_options *options)
{
    return rtu_replay(options, true, &rtu_summary_format);
}

const rtu_subcommand rtu_run_subcommand = {
    .name = "run",
    .operand = "INPUT",
    .option_groups = RTU_GROUP_GPU | RTU_GROUP_REPLAY | RTU_GROUP_REPORT | RTU_GROUP_TIMING,
    .summary = "Replay a trace or a mesh and report cycles and bandwidth",
    .details =
        "INPUT is a .trace, .rtb or .gfxr file, - for a trace on standard input, or a mesh file, "
        "which is built, compacted, placed in a TLAS and traced.",
    .example = "rtusim run bunny.obj --json report.json",
    .main = run,
};
