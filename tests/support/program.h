/*
 * Runs the built rtusim program in a temporary folder and captures what it does.
 *
 *     rtu_program program = rtu_program_replay("run --gpu ps5", "buffer a size=256\n");
 *     cr_expect_eq(program.status, 0, "%s", program.err);
 *     cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 0);
 *     rtu_program_close(&program);
 *
 * Whatever goes wrong in here, a missing JSON value included, fails the calling test.
 */
#ifndef RTU_TESTS_PROGRAM_H
#define RTU_TESTS_PROGRAM_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "rtusim/support.h"

/* All but the folder describe the latest run. */
typedef struct {
    char *folder;
    int status; /* 128 + N after signal N. */
    char *out;
    char *err;
    json_t *json; /* The folder's report.json, or NULL if there is none. */
} rtu_program;

/* An empty folder; closing removes it with all that it holds. */
rtu_program rtu_program_open(void);
void rtu_program_close(rtu_program *program);

/* Files in the folder. Reading gives malloc'd, NUL-ended bytes or NULL; size_bytes may be NULL. */
void rtu_program_write(const rtu_program *program, const char *name, const char *text);
void rtu_program_write_bytes(const rtu_program *program, const char *name, const void *data,
                             size_t size_bytes);
char *rtu_program_read(const rtu_program *program, const char *name, size_t *size_bytes);

/* Runs `rtusim ARGUMENTS` in the folder, through the shell, and returns the status. */
int rtu_program_run(rtu_program *program, const char *format, ...) RTU_PRINTF(2);

/* Runs a whole shell script in the folder; in it "$RTUSIM" is the program. */
int rtu_program_shell(rtu_program *program, const char *script);

/* The two halves of rtu_program_shell(), for a test that acts while the script runs. */
pid_t rtu_program_start(const rtu_program *program, const char *script);
int rtu_program_wait(rtu_program *program, pid_t process);

/* Opens a folder, writes test.trace and runs `rtusim ARGUMENTS test.trace --json report.json`. */
rtu_program rtu_program_replay(const char *arguments, const char *trace);

/* The first operation of that name in the report. */
json_t *rtu_program_operation(const rtu_program *program, const char *name);

/* How many of the report's diagnostics have that rule id. */
size_t rtu_program_rule_count(const rtu_program *program, const char *rule);

/* A path is keys and indices joined by '/', such as "operations/0/counters/l2.hits". */
json_t *rtu_json_find(json_t *root, const char *path); /* NULL if it is not there. */
uint64_t rtu_json_integer(json_t *root, const char *path);
double rtu_json_number(json_t *root, const char *path);
const char *rtu_json_text(json_t *root, const char *path);

#endif
