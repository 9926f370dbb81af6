/* One replay from the command line, as `run` and `check` both do it. */
#ifndef RTU_CLI_REPLAY_H
#define RTU_CLI_REPLAY_H

#include "cli/cli.h"
#include "report/report.h"

/* Replays the options' operand. terminal_format gets standard output unless another output does. */
rtu_exit_status rtu_replay(const rtu_options *options, bool timed,
                           const rtu_report_format *terminal_format);

#endif
