/* rtusim: replays DXR acceleration-structure commands on a modelled console GPU. */
#include <signal.h>

#include "cli/cli.h"
#include "report/text.h"

int main(int argc, char **argv)
{
    /* A closed pipe or a limit on file size then fails the write, and is reported as any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* Whole lines, so that the messages of programs run side by side do not mix. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    rtu_text_init();
    return (int)rtu_cli_main(argc, argv);
}
