/* The --help texts, made from the lists of subcommands and options. */
#ifndef RTU_CLI_HELP_H
#define RTU_CLI_HELP_H

#include <stdio.h>

#include "cli/cli.h"

/* Without a subcommand it gives the overview. */
void rtu_help_print(FILE *stream, const rtu_subcommand *subcommand);

#endif
