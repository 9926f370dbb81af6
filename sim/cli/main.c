/* rtusim: replays DXR acceleration-structure commands on a modelled console GPU. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report/text.h"

/* Otherwise a report's file could get the number of a closed stream, and that stream's text. */
static void occupy_closed_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    occupy_closed_streams();

    /* A closed pipe or a limit on file size then fails the write, and is reported as any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* Whole lines, so that the messages of programs run side by side do not mix. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    rtu_text_init();
    return (int)rtu_cli_main(argc, argv);
}
