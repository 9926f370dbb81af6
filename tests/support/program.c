#include "support/program.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *path_in(const char *folder, const char *name)
{
    char *path = NULL;
    cr_assert(asprintf(&path, "%s/%s", folder, name) > 0);
    return path;
}

rtu_program rtu_program_open(void)
{
    const char *parent = getenv("TMPDIR");
    rtu_program program = {.folder = path_in(parent ? parent : P_tmpdir, "rtusim-test-XXXXXX")};
    cr_assert(mkdtemp(program.folder), "cannot create %s", program.folder);
    return program;
}

static void forget_run(rtu_program *program)
{
    free(program->out);
    free(program->err);
    json_decref(program->json);
    *program = (rtu_program){.folder = program->folder};
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void rtu_program_close(rtu_program *program)
{
    forget_run(program);
    nftw(program->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(program->folder);
    program->folder = NULL;
}

void rtu_program_write_bytes(const rtu_program *program, const char *name, const void *data,
                             size_t size_bytes)
{
    char *path = path_in(program->folder, name);
    FILE *file = fopen(path, "wb");
    cr_assert(file, "cannot create %s", path);
    cr_assert(fwrite(data, 1, size_bytes, file) == size_bytes);
    cr_assert(fclose(file) == 0);
    free(path);
}

void rtu_program_write(const rtu_program *program, const char *name, const char *text)
{
    rtu_program_write_bytes(program, name, text, strlen(text));
}

char *rtu_program_read(const rtu_program *program, const char *name, size_t *size_bytes)
{
    char *path = path_in(program->folder, name);
    FILE *file = fopen(path, "rb");
    free(path);
    if (!file)
        return NULL;

    struct stat status;
    cr_assert(fstat(fileno(file), &status) == 0);
    size_t size = (size_t)status.st_size;
    char *data = calloc(size + 1, 1);
    cr_assert(data && fread(data, 1, size, file) == size);
    fclose(file);
    if (size_bytes)
        *size_bytes = size;
    return data;
}

static bool redirect(int descriptor, const char *path, int flags)
{
    return dup2(open(path, flags | O_CLOEXEC, 0600), descriptor) == descriptor;
}

pid_t rtu_program_start(const rtu_program *program, const char *script)
{
    pid_t process = fork();
    cr_assert(process >= 0);
    if (process > 0)
        return process;

    if (chdir(program->folder) == 0 && setenv("RTUSIM", RTU_PROGRAM, 1) == 0 &&
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, "stdout.txt", O_WRONLY | O_CREAT | O_TRUNC) &&
        redirect(STDERR_FILENO, "stderr.txt", O_WRONLY | O_CREAT | O_TRUNC))
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
    _exit(127);
}

int rtu_program_wait(rtu_program *program, pid_t process)
{
    int status = 0;
    cr_assert(waitpid(process, &status, 0) == process);

    forget_run(program);
    program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    program->out = rtu_program_read(program, "stdout.txt", NULL);
    program->err = rtu_program_read(program, "stderr.txt", NULL);
    cr_assert(program->out && program->err);

    char *report = rtu_program_read(program, "report.json", NULL);
    if (report) {
        json_error_t error;
        program->json = json_loads(report, JSON_REJECT_DUPLICATES, &error);
        cr_assert(program->json, "report.json:%d: %s", error.line, error.text);
        free(report);
    }
    return program->status;
}

int rtu_program_shell(rtu_program *program, const char *script)
{
    return rtu_program_wait(program, rtu_program_start(program, script));
}

int rtu_program_run(rtu_program *program, const char *format, ...)
{
    char *arguments = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&arguments, format, values);
    va_end(values);
    cr_assert(length >= 0);

    char *script = NULL;
    cr_assert(asprintf(&script, "exec \"$RTUSIM\" %s", arguments) > 0);
    rtu_program_shell(program, script);
    free(script);
    free(arguments);
    return program->status;
}

rtu_program rtu_program_replay(const char *arguments, const char *trace)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "test.trace", trace);
    rtu_program_run(&program, "%s test.trace --json report.json", arguments);
    return program;
}

static json_t *report_array(const rtu_program *program, const char *key)
{
    cr_assert(program->json, "no report; status %d: %s", program->status, program->err);
    return json_object_get(program->json, key);
}

json_t *rtu_program_operation(const rtu_program *program, const char *name)
{
    json_t *operations = report_array(program, "operations");
    for (size_t i = 0; i < json_array_size(operations); i++) {
        json_t *operation = json_array_get(operations, i);
        if (strcmp(rtu_json_text(operation, "name"), name) == 0)
            return operation;
    }
    cr_assert_fail("the report has no operation '%s': %s", name, program->err);
    return NULL;
}

size_t rtu_program_rule_count(const rtu_program *program, const char *rule)
{
    json_t *diagnostics = report_array(program, "diagnostics");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        count += strcmp(rtu_json_text(json_array_get(diagnostics, i), "rule"), rule) == 0;
    return count;
}

json_t *rtu_json_find(json_t *root, const char *path)
{
    json_t *value = root;
    while (value && *path) {
        size_t length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '/');
    }
    return value;
}

uint64_t rtu_json_integer(json_t *root, const char *path)
{
    json_t *value = rtu_json_find(root, path);
    cr_assert(json_is_integer(value), "no integer at %s", path);
    return (uint64_t)json_integer_value(value);
}

double rtu_json_number(json_t *root, const char *path)
{
    json_t *value = rtu_json_find(root, path);
    cr_assert(json_is_number(value), "no number at %s", path);
    return json_number_value(value);
}

const char *rtu_json_text(json_t *root, const char *path)
{
    json_t *value = rtu_json_find(root, path);
    cr_assert(json_is_string(value), "no text at %s", path);
    return json_string_value(value);
}
