/*
 * Signals go to a thread of their own, not to a handler. That needs no global state, and Ctrl-C
 * acts at once even during a long build or while the input is waiting on a pipe.
 */
#include "cli/files.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rtusim/support.h"

#define WAKE_SIGNAL SIGUSR2 /* Ends the watcher's wait when the files are closing. */

struct rtu_files {
    sigset_t signals;
    sigset_t old_mask;
    pthread_t watcher;
    pthread_mutex_t lock; /* Held while a temporary file comes or goes. */
    bool is_closing;
    size_t count;
    rtu_output outputs[];
};

static void *watch_signals(void *context)
{
    rtu_files *files = context;
    int number = 0;
    sigwait(&files->signals, &number);

    pthread_mutex_lock(&files->lock);
    if (files->is_closing) {
        pthread_mutex_unlock(&files->lock);
        return NULL;
    }
    for (size_t i = 0; i < files->count; i++) {
        if (files->outputs[i].temporary)
            unlink(files->outputs[i].temporary);
    }
    dprintf(STDERR_FILENO, "%srtusim: error: interrupted\n", isatty(STDERR_FILENO) ? "\n" : "");

    /* Dying of the signal, rather than exiting, also stops a shell loop around the program. */
    pthread_sigmask(SIG_UNBLOCK, &files->signals, NULL);
    raise(number);
    _exit(128 + number);
}

/* Those that are being ignored stay so, as nohup expects. */
static void choose_signals(sigset_t *signals)
{
    static const int optional[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(signals);
    sigaddset(signals, WAKE_SIGNAL);
    for (size_t i = 0; i < RTU_COUNT_OF(optional); i++) {
        struct sigaction action;
        if (sigaction(optional[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(signals, optional[i]);
    }
}

rtu_files *rtu_files_create(size_t capacity, rtu_error *error)
{
    rtu_files *files = calloc(1, sizeof *files + capacity * sizeof files->outputs[0]);
    if (!files) {
        rtu_fail(error, "out of memory");
        return NULL;
    }

    pthread_mutex_init(&files->lock, NULL);
    choose_signals(&files->signals);
    pthread_sigmask(SIG_BLOCK, &files->signals, &files->old_mask);
    int failure = pthread_create(&files->watcher, NULL, watch_signals, files);
    if (failure) {
        rtu_fail(error, "cannot start a thread: %s", strerror(failure));
        free(files);
        return NULL;
    }
    return files;
}

void rtu_files_destroy(rtu_files *files)
{
    if (!files)
        return;

    pthread_mutex_lock(&files->lock);
    for (size_t i = 0; i < files->count; i++)
        rtu_output_close(&files->outputs[i]);
    files->is_closing = true;
    pthread_mutex_unlock(&files->lock);

    pthread_kill(files->watcher, WAKE_SIGNAL);
    pthread_join(files->watcher, NULL);
    pthread_sigmask(SIG_SETMASK, &files->old_mask, NULL);
    pthread_mutex_destroy(&files->lock);
    free(files);
}

static bool check_distinct(const rtu_files *files, const rtu_output *output, rtu_error *error)
{
    for (const rtu_output *other = files->outputs; other < output; other++) {
        if (output->stream == stdout && other->stream == stdout)
            return rtu_fail(error, "only one output can go to standard output");
        if (output->target && other->target && strcmp(output->target, other->target) == 0)
            return rtu_fail(error, "two outputs go to '%s'; give each its own file", output->path);
    }
    return true;
}

rtu_output *rtu_files_open(rtu_files *files, const char *path, rtu_error *error)
{
    /* Not under the lock, since opening a FIFO waits for its reader. */
    rtu_output opened;
    bool is_open = rtu_output_open(&opened, path, error);

    pthread_mutex_lock(&files->lock);
    rtu_output *output = &files->outputs[files->count++];
    *output = opened;
    pthread_mutex_unlock(&files->lock);
    return is_open && check_distinct(files, output, error) ? output : NULL;
}

bool rtu_files_spare(const rtu_files *files, const char *input_path, rtu_error *error)
{
    for (size_t i = 0; input_path && i < files->count; i++) {
        if (rtu_output_replaces(&files->outputs[i], input_path))
            return rtu_fail(error, "'%s' is an input of this run; write to another file",
                            files->outputs[i].path);
    }
    return true;
}

void rtu_files_withdraw(rtu_files *files, const rtu_output *output)
{
    pthread_mutex_lock(&files->lock);
    rtu_output_close(&files->outputs[output - files->outputs]);
    pthread_mutex_unlock(&files->lock);
}

bool rtu_files_use_stdout(const rtu_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        if (files->outputs[i].stream == stdout)
            return true;
    }
    return false;
}

bool rtu_files_publish(rtu_files *files, rtu_error *error)
{
    bool done = true;
    for (size_t i = 0; done && i < files->count; i++)
        done = !files->outputs[i].stream || rtu_output_flush(&files->outputs[i], error);

    pthread_mutex_lock(&files->lock);
    for (size_t i = 0; done && i < files->count; i++)
        done = rtu_output_publish(&files->outputs[i], error);
    pthread_mutex_unlock(&files->lock);
    return done;
}
