#include "outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rtu_program rtu_outcome_of(const char *arguments, const char *first_line, const char *trace)
{
    static const char start[] =
        "buffer v size=64KiB state=non_pixel_shader_resource\n"
        "write v f32 0 0 0  1 0 0  0 1 0\n"
        "triangles tri vertices=v vertex_count=3\n"
        "inputs in type=bottom_level geometries=tri flags=allow_update|allow_compaction\n"
        "buffer a size=64KiB state=raytracing_acceleration_structure\n"
        "buffer b size=64KiB state=raytracing_acceleration_structure\n"
        "buffer s size=64KiB state=unordered_access\n"
        "buffer t size=64KiB state=unordered_access\n"
        "buffer info size=64KiB state=unordered_access\n"
        "buffer inst size=64KiB state=non_pixel_shader_resource\n"
        "inputs scene type=top_level instances=inst count=1 flags=allow_update\n";
    char *text = NULL;
    cr_assert(asprintf(&text, "%s\n%s\n\n\n\n\n\n\n\n%s", first_line ? first_line : "", start,
                       trace) > 0);
    rtu_program program = rtu_program_replay(arguments, text);
    free(text);
    cr_assert_not_null(program.json, "%s", program.err);
    return program;
}

void rtu_expect_breaches(const rtu_program *program, const char *breaches, uint64_t skipped)
{
    char found[4096] = "";
    const json_t *diagnostics = rtu_json_find(program->json, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        size_t length = strlen(found);
        snprintf(found + length, sizeof found - length, "%s%s:%" PRIu64, i > 0 ? " " : "",
                 rtu_json_text(diagnostic, "rule"), rtu_json_integer(diagnostic, "line"));
    }
    cr_expect_str_eq(found, breaches, "wanted '%s', but got:\n%s", breaches, program->err);
    cr_expect_eq(rtu_json_integer(program->json, "total/skipped_operations"), skipped, "%s",
                 program->err);
}

void rtu_expect_message(const rtu_program *program, size_t diagnostic, const char *words)
{
    json_t *found = json_array_get(rtu_json_find(program->json, "diagnostics"), diagnostic);
    const char *message = rtu_json_text(found, "message");
    cr_expect(strstr(message, words), "no '%s' in: %s", words, message);
}

void rtu_expect_outcome(const char *first_line, const char *trace, const char *breaches,
                        uint64_t skipped)
{
    rtu_program program = rtu_outcome_of("check", first_line, trace);
    rtu_expect_breaches(&program, breaches, skipped);
    rtu_program_close(&program);
}
