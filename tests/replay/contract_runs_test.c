/* The parts of the DXR contract that show only in a whole run: its files, report and status. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/program.h"

#define BALL                                                                                       \
    "let flags 0\n"                                                                                \
    "mesh ball shape=sphere triangles=2000\n"                                                      \
    "inputs ball type=bottom_level geometries=ball flags=flags\n"                                  \
    "buffer blas size=ball.result state=raytracing_acceleration_structure\n"                       \
    "buffer scratch size=max(ball.scratch,ball.update_scratch) state=unordered_access\n"           \
    "build ball dest=blas scratch=scratch name=built\n"                                            \
    "barrier uav\n"

static const char saving_trace[] = BALL "buffer info size=16 state=unordered_access\n"
                                        "emit serialization dest=info sources=blas\n"
                                        "read bytes u64 info\n"
                                        "buffer blob size=bytes state=unordered_access\n"
                                        "copy serialize dest=blob source=blas\n";

static const char loading_trace[] =
    "buffer blob file=ball.bin heap=upload\n"
    "buffer blas size=1MiB state=raytracing_acceleration_structure\n"
    "copy deserialize dest=blas+256 source=blob name=loaded\n";

static rtu_program folder_with_blob(void)
{
    rtu_program program = rtu_program_replay("run --save blob=ball.bin", saving_trace);
    cr_assert_eq(program.status, 0, "%s", program.err);
    rtu_program_write(&program, "load.trace", loading_trace);
    return program;
}

Test(contract_runs, a_blob_saved_by_one_run_loads_in_another_on_another_gpu)
{
    rtu_program program = folder_with_blob();
    json_t *built =
        json_incref(rtu_json_find(rtu_program_operation(&program, "built"), "structure"));
    rtu_program_run(&program, "run load.trace --gpu ps5 --json report.json");
    cr_assert_eq(program.status, 0, "%s", program.err);
    cr_expect(
        json_equal(built, rtu_json_find(rtu_program_operation(&program, "loaded"), "structure")));
    json_decref(built);
    rtu_program_close(&program);
}

Test(contract_runs, a_blob_that_was_damaged_on_disk_is_one_diagnostic)
{
    rtu_program program = folder_with_blob();
    size_t size_bytes = 0;
    char *blob = rtu_program_read(&program, "ball.bin", &size_bytes);
    const struct {
        size_t changed_byte;
        size_t kept_bytes;
        const char *rule;
    } damages[] = {{0, size_bytes, "deserialize-identifier"},
                   {20, size_bytes, "deserialize-identifier"},
                   {33, size_bytes, "deserialize-blob"},
                   {41, size_bytes, "deserialize-blob"},
                   {size_bytes / 2, size_bytes, "deserialize-blob"},
                   {size_bytes - 1, size_bytes, "deserialize-blob"},
                   {size_bytes - 1, size_bytes / 2, "deserialize-blob"},
                   {size_bytes - 1, 40, "deserialize-blob"}};
    for (size_t i = 0; i < RTU_COUNT_OF(damages); i++) {
        blob[damages[i].changed_byte] ^= 1;
        rtu_program_write_bytes(&program, "ball.bin", blob, damages[i].kept_bytes);
        blob[damages[i].changed_byte] ^= 1;
        cr_expect_eq(rtu_program_run(&program, "check load.trace --json report.json"), 1);
        cr_expect_eq(rtu_program_rule_count(&program, damages[i].rule), 1, "%s", program.err);
        cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 1, "%s", program.err);
        cr_expect_eq(rtu_json_integer(program.json, "total/skipped_operations"), 1);
    }
    free(blob);
    rtu_program_close(&program);
}

Test(contract_runs, minimize_memory_lowers_the_peak_and_the_compacted_size)
{
    /* allow_compaction alone, with allow_update and with each preference. */
    static const unsigned flags[] = {0x2, 0x3, 0x6, 0xa};
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "ball.trace", BALL);
    for (size_t i = 0; i < RTU_COUNT_OF(flags); i++) {
        uint64_t peak_bytes[2];
        uint64_t compacted_bytes[2];
        for (unsigned minimizes = 0; minimizes < 2; minimizes++) {
            rtu_program_run(&program, "check ball.trace --define flags=%u --json report.json",
                            flags[i] | minimizes * 0x10);
            peak_bytes[minimizes] = rtu_json_integer(program.json, "total/peak_memory_bytes");
            compacted_bytes[minimizes] =
                rtu_json_integer(program.json, "operations/0/structure/compacted_bytes");
        }
        cr_expect_lt(peak_bytes[1], peak_bytes[0], "flags 0x%x", flags[i]);
        cr_expect_leq(compacted_bytes[1], compacted_bytes[0], "flags 0x%x", flags[i]);
        /* Without allow_update the boxes may all be fp16 already. */
        if (flags[i] & 0x1)
            cr_expect_lt(compacted_bytes[1], compacted_bytes[0]);
    }
    rtu_program_close(&program);
}

Test(contract_runs, an_update_is_quicker_than_a_build_and_its_sah_decays_and_recovers)
{
    rtu_program program = rtu_program_replay(
        "run --define flags=1", BALL
        "mesh noise shape=soup triangles=2000\n"
        "triangles torn vertices=noise.vertices vertex_count=ball.vertex_count flags=opaque \\\n"
        "    indices=ball.indices index_count=ball.index_count index_format=r32_uint\n"
        "inputs torn type=bottom_level geometries=torn flags=flags\n"
        "build torn dest=blas source=blas scratch=scratch flags=perform_update name=torn\n"
        "barrier uav\n"
        "build ball dest=blas source=blas scratch=scratch flags=perform_update name=mended\n");
    cr_assert_eq(program.status, 0, "%s", program.err);
    json_t *built = rtu_program_operation(&program, "built");
    json_t *torn = rtu_program_operation(&program, "torn");
    json_t *mended = rtu_program_operation(&program, "mended");
    double sah = rtu_json_number(built, "structure/sah");

    cr_expect_lt(rtu_json_integer(torn, "cycles"), rtu_json_integer(built, "cycles") / 2);
    cr_expect_gt(rtu_json_number(torn, "structure/sah"), 5 * sah);
    cr_expect_float_eq(rtu_json_number(torn, "structure/built_sah"), sah, 1e-9);
    cr_expect_float_eq(rtu_json_number(mended, "structure/sah"), sah, 1e-3);
    rtu_program_close(&program);
}

Test(contract_runs, repeats_are_folded_but_all_counted)
{
    rtu_program program = rtu_program_replay("check", BALL "repeat i 1000\n"
                                                           "  copy clone dest=blas+64 source=blas\n"
                                                           "end\n");
    cr_expect_eq(program.status, 1);
    cr_expect_eq(json_array_size(rtu_json_find(program.json, "diagnostics")), 2, "%s", program.err);
    cr_expect_eq(rtu_json_integer(program.json, "diagnostics/0/line"), 9);
    cr_expect_eq(rtu_json_integer(program.json, "diagnostics/1/folded"), 999);
    cr_expect_eq(rtu_json_integer(program.json, "total/errors"), 1000);
    cr_expect_eq(rtu_json_integer(program.json, "total/skipped_operations"), 1000);
    rtu_program_close(&program);
}
