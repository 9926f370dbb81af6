/* All that a report says of a capture travels in its records. */
#include "d3d12_program.h"

/* But for the lines, which count blocks, packets or lines of text. */
static json_t *report_of(rtu_program *program, const char *input)
{
    cr_assert_eq(rtu_program_run(program, "run %s --json report.json", input), 0, "%s",
                 program->err);
    json_t *report = json_array();
    static const char *const lists[] = {"operations", "diagnostics"};
    for (size_t i = 0; i < RTU_COUNT_OF(lists); i++) {
        json_t *list = rtu_json_find(program->json, lists[i]);
        for (size_t item = 0; item < json_array_size(list); item++)
            json_object_del(json_array_get(list, item), "line");
        json_array_append(report, list);
    }
    return report;
}

Test(convert, both_forms_keep_the_cycles_caveats_and_warnings)
{
    writer *self = d3d12_start(CODEC_LZ4);
    d3d12_build_blas(self, ADDRESS_OF(VERTICES));
    d3d12_submit(self, DIRECT);
    d3d12_signal(self, DIRECT, 1);
    CALL(self, 0x31018, FENCE, "q", 1);
    writer_fill_instance(self, POINTER_TO(UPLOAD), 0, ADDRESS_OF(BLAS));
    d3d12_build_tlas(self, ADDRESS_OF(TLAS), ADDRESS_OF(UPLOAD), RTU_LAYOUT_ARRAY);
    d3d12_dispatch_rays(self);
    d3d12_submit(self, COMPUTE);
    fputs("cut", self->file);
    fflush(self->file);

    rtu_program *program = &self->program;
    json_t *original = report_of(program, "test.gfxr");
    cr_expect_str_eq(rtu_json_text(original, "0/0/caveat"), "unknown_inputs");
    cr_expect_str_eq(rtu_json_text(original, "0/2/caveat"), "guessed_tlas");
    cr_expect_str_eq(rtu_json_text(original, "1/1/rule"), "capture-cut");
    EXPECT_HAS(program->out, "generated rays: 1 of 1; with a guessed TLAS: 1.");

    static const char *const outputs[] = {"out.trace", "out.rtb"};
    for (size_t i = 0; i < RTU_COUNT_OF(outputs); i++) {
        cr_assert_eq(rtu_program_run(program, "convert test.gfxr %s", outputs[i]), 0);
        json_t *converted = report_of(program, outputs[i]);
        cr_expect(json_equal(converted, original), "%s differs", outputs[i]);
        json_decref(converted);
    }
    json_decref(original);
    writer_close(self);
}
