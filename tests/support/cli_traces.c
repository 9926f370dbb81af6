#include "support/cli_traces.h"

#include <criterion/criterion.h>
#include <string.h>

/* Four lines. */
#define SETUP(triangles)                                                                           \
    "mesh rock shape=grid triangles=" triangles "\n"                                               \
    "inputs in type=bottom_level geometries=rock\n"                                                \
    "buffer blas size=in.result state=raytracing_acceleration_structure\n"                         \
    "buffer scratch size=in.scratch+256 state=unordered_access\n"

#define BUILD                                                                                      \
    "build in dest=blas scratch=scratch name=rock\n"                                               \
    "barrier uav\n"

#define VARIABLES                                                                                  \
    "let frames 3\n"                                                                               \
    "let triangles 100\n"

#define FRAMES                                                                                     \
    "buffer note size=4\n"                                                                         \
    "write note u8 65 66 67 68\n"                                                                  \
    "repeat i frames\n"                                                                            \
    "marker world\n"                                                                               \
    "build in dest=blas scratch=scratch name=rock\n"                                               \
    "end_marker\n"                                                                                 \
    "barrier uav\n"                                                                                \
    "frame\n"                                                                                      \
    "end\n"

rtu_program rtu_cli_folder(void)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "clean.trace", VARIABLES SETUP("triangles") FRAMES);
    rtu_program_write(&program, "broken.trace",
                      SETUP("100") BUILD "build in dest=blas scratch=scratch+64\n");
    rtu_program_write(&program, "typo.trace", SETUP("100") BUILD "biuld in\n");
    return program;
}

void rtu_expect_refusal(rtu_program *program, const char *arguments, const char *words)
{
    rtu_program_run(program, "%s", arguments);
    cr_expect(program->status == 2, "%s: status %d", arguments, program->status);
    cr_expect(*program->out == '\0', "%s printed: %s", arguments, program->out);
    cr_expect(strstr(program->err, words) != NULL, "%s: no \"%s\" in: %s", arguments, words,
              program->err);
}
