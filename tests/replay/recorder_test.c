/* What tests/recorder/engine.c records, with the real d3d12.h and on four threads, replays. */
#include <criterion/criterion.h>

#include "support/program.h"

Test(recorder, an_engine_s_frame_replays_without_a_false_alarm)
{
#ifndef RTU_RECORDER_ENGINE
    cr_skip_test("directx-headers-dev is not installed");
#else
    rtu_program program = rtu_program_open();
    cr_assert_eq(rtu_program_shell(&program, "'" RTU_RECORDER_ENGINE "' frame.rtb"), 0);
    cr_assert_eq(
        rtu_program_run(&program, "run frame.rtb --json report.json --save buffer13=vertices"), 0,
        "%s", program.err);
    cr_expect_str_empty(program.err);

    /* Each of 4 lists: a copy, a barrier (none for the texture) and 50 builds. Then the scene's 6.
     */
    cr_expect_eq(json_array_size(rtu_json_find(program.json, "operations")), 4 * 52 + 6);

    json_t *square = rtu_program_operation(&program, "square 3.49");
    cr_expect_str_eq(rtu_json_text(square, "queue"), "async");
    cr_expect_eq(rtu_json_integer(square, "structure/primitives"), 2);

    json_t *tlas = rtu_program_operation(&program, "TLAS");
    cr_expect_str_eq(rtu_json_text(tlas, "marker"), "scene");
    cr_expect_geq(rtu_json_integer(tlas, "start_cycle"), rtu_json_integer(square, "end_cycle"));
    cr_expect_eq(rtu_json_integer(tlas, "structure/primitives"), 4);

    /* The last thread's square came through its upload buffer and its copy. */
    char *vertices = rtu_program_read(&program, "vertices", NULL);
    cr_expect_arr_eq(vertices, ((float[]){0, 0, 3, 1, 0, 3}), sizeof(float[6]));
    free(vertices);

    cr_expect_str_eq(rtu_json_text(rtu_program_operation(&program, "clone"), "kind"), "clone");
    cr_expect_eq(rtu_json_integer(rtu_program_operation(&program, "rays"), "rays/count"),
                 16 * 8 * 2);
    rtu_program_close(&program);
#endif
}
