#include "report/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/text.h"
#include "rtusim/support.h"

bool rtu_output_fail(const rtu_output *output, rtu_error *error)
{
    if (output->stream == stdout)
        return rtu_fail(error, "cannot write to standard output: %s", strerror(errno));
    return rtu_fail(error, "cannot write '%s': %s", output->path, strerror(errno));
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* /dev/null does not count, so that any number of outputs can go there. */
static bool is_stream(const struct stat *file, FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && same_file(file, &status) &&
           (!S_ISCHR(file->st_mode) || isatty(fileno(stream)));
}

/* realpath() for a file that does not exist yet. */
static char *resolve_new(const char *path)
{
    const char *name = rtu_file_name(path);
    char *folder = name == path ? strdup(".") : strndup(path, (size_t)(name - path));
    char *resolved = folder ? realpath(folder, NULL) : NULL;
    char *target = NULL;
    if (resolved && asprintf(&target, "%s/%s", resolved, name) < 0)
        target = NULL;
    free(resolved);
    free(folder);
    return target;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_temporary(rtu_output *output, mode_t mode)
{
    if (!output->target)
        return NULL;

    int folder_length = (int)(rtu_file_name(output->target) - output->target);
    char *name = NULL;
    if (asprintf(&name, "%.*s.rtusim-XXXXXX", folder_length, output->target) < 0)
        return NULL;
    int descriptor = mkstemp(name);
    if (descriptor < 0) {
        free(name);
        return NULL;
    }

    output->temporary = name;
    fchmod(descriptor, mode); /* Some file systems keep no modes, which is no reason to fail. */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

static FILE *open_stream(rtu_output *output)
{
    const char *path = output->path;
    if (strcmp(path, "-") == 0)
        return stdout;

    struct stat file;
    if (stat(path, &file) != 0) {
        output->target = errno == ENOENT && *path ? resolve_new(path) : NULL;
        return open_temporary(output, default_mode());
    }
    if (is_stream(&file, stdout))
        return stdout;
    if (is_stream(&file, stderr))
        return stderr;
    if (!S_ISREG(file.st_mode))
        return fopen(path, "wb");

    output->target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    return open_temporary(output, file.st_mode & 0777);
}

bool rtu_output_open(rtu_output *output, const char *path, rtu_error *error)
{
    *output = (rtu_output){.path = path};
    output->stream = open_stream(output);
    return output->stream || rtu_output_fail(output, error);
}

static bool owns_stream(const rtu_output *output)
{
    return output->stream && output->stream != stdout && output->stream != stderr;
}

bool rtu_output_flush(rtu_output *output, rtu_error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && owns_stream(output)) {
        written = fclose(output->stream) == 0; /* A network disk may report being full only now. */
        output->stream = NULL;
    }
    return written || rtu_output_fail(output, error);
}

bool rtu_output_publish(rtu_output *output, rtu_error *error)
{
    if (output->temporary && rename(output->temporary, output->target) != 0)
        return rtu_output_fail(output, error);
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

void rtu_output_close(rtu_output *output)
{
    if (owns_stream(output))
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (rtu_output){0};
}

bool rtu_output_replaces(const rtu_output *output, const char *path)
{
    struct stat target;
    struct stat other;
    if (!output->target || stat(output->target, &target) != 0)
        return false;
    int failed = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other);
    return !failed && same_file(&target, &other);
}
