/* One replay from the command line, as `run`, `check` and `convert` do it. */
#ifndef RTU_CLI_REPLAY_H
#define RTU_CLI_REPLAY_H

#include "cli/cli.h"
#include "report/report.h"

/*
 * Replays the options' first operand, and converts it to the second if there is one.
 * terminal_format gets standard output unless another output does; NULL leaves it unused.
 */
rtu_exit_status rtu_replay(const rtu_options *options, bool timed,
                           const rtu_report_format *terminal_format);

#endif
