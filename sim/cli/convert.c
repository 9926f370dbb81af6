/* rtusim convert: replays an input with the timing model off and stores its commands. */
#include "cli/replay.h"

static rtu_exit_status convert(const rtu_options *options)
{
    /* A broken rule belongs to the input, and a faithful copy of it is no failure. */
    rtu_exit_status status = rtu_replay(options, false, NULL);
    return status == RTU_EXIT_FINDINGS ? RTU_EXIT_OK : status;
}

const rtu_subcommand rtu_convert_subcommand = {
    .name = "convert",
    .operand = "INPUT OUTPUT",
    .option_groups = RTU_GROUP_GPU | RTU_GROUP_REPLAY | RTU_GROUP_CONVERT,
    .summary = "Store any input as a text trace or a binary stream",
    .details = "INPUT is as for 'rtusim run'. OUTPUT ends in .trace or .rtb, and gives the same "
               "operations and cycles. A .trace keeps its bulk data in OUTPUT.bin.",
    .example = "rtusim convert level.trace level.rtb --zstd",
    .main = convert,
};
