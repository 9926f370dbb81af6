/* rtusim check: replays an input with the timing model off and lists the broken rules. */
#include "cli/replay.h"

static rtu_exit_status check(const rtu_options *options)
{
    return rtu_replay(options, false, &rtu_verdict_format);
}

const rtu_subcommand rtu_check_subcommand = {
    .name = "check",
    .operand = "INPUT",
    .option_groups = RTU_GROUP_GPU | RTU_GROUP_REPLAY | RTU_GROUP_REPORT,
    .summary = "Replay without timing and list the broken rules",
    .details = "INPUT is as for 'rtusim run'. The reports are the same too, less the timing.",
    .example = "rtusim check level.trace",
    .main = check,
};
