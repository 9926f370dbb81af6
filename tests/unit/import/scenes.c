/* Scene files: the work that they stand for, and their poses against positions worked by hand. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/portable_math.h"
#include "support/data.h"
#include "support/program.h"
#include "trace/source.h"

Test(scenes, the_portable_arc_cosine_agrees_with_libm)
{
    for (int i = 0; i <= 1000; i++) {
        double cosine = i / 1000.0;
        cr_expect_float_eq(rtu_acos_turns(cosine) * RTU_RADIANS_PER_TURN, acos(cosine), 2e-15);
    }
}

Test(scenes, frames_are_refused_where_they_mean_nothing)
{
    rtu_program program = rtu_program_replay("run --frames 2", "frame\n");
    cr_expect(program.status == 2 && strstr(program.err, "lists its own frames"));
    rtu_program_run(&program, "run a.obj --frames 0");
    cr_expect(program.status == 2 && strstr(program.err, "from 1 to"));
    rtu_program_close(&program);
}

#ifdef RTU_HAVE_ASSIMP

enum {
    MAX_FLOATS = 16384
};

/* The last bytes that a replay writes to one buffer. */
typedef struct {
    const char *name;
    rtu_address address;
    size_t count;
    float floats[MAX_FLOATS];
} watched_buffer;

static bool watch(void *context, const rtu_command *command, uint64_t answer, rtu_error *error)
{
    (void)error;
    watched_buffer *buffer = context;
    if (command->type == RTU_CMD_BUFFER && strcmp(command->name, buffer->name) == 0)
        buffer->address = answer;
    if (command->type == RTU_CMD_WRITE && command->write.address == buffer->address) {
        cr_assert_leq(command->write.size_bytes, sizeof buffer->floats);
        memcpy(buffer->floats, command->write.data, command->write.size_bytes);
        buffer->count = command->write.size_bytes / sizeof(float);
    }
    return true;
}

static watched_buffer buffer_in_frame(const char *path, const char *name, uint32_t frame)
{
    watched_buffer buffer = {.name = name};
    rtu_source_options options = {
        .frame_count = frame + 1, .context = &buffer, .on_command = watch};
    rtu_source_error error;
    rtu_source *source = rtu_source_open(path, &options, &error);
    cr_assert_not_null(source, "%s", error.cause.text);

    rtu_totals totals;
    rtu_device *device = rtu_device_create(&(rtu_device_desc){.timing_off = true}, NULL);
    cr_assert(rtu_source_replay(source, device, &error), "%s", error.cause.text);
    cr_assert_eq(rtu_device_finish(device, &totals), RTU_OK);
    cr_expect_eq(totals.errors, 0);
    rtu_device_destroy(device);
    rtu_source_close(source);
    return buffer;
}

static void expect_floats(const float *actual, const float *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_expect_float_eq(actual[i], expected[i], 2e-5, "float %zu is %f, not %f", i, actual[i],
                           expected[i]);
}

/* The names of a frame's operations other than barriers, each with a semicolon after it. */
static void expect_work(const rtu_program *program, uint64_t frame, const char *expected)
{
    char names[1024] = "";
    json_t *operations = rtu_json_find(program->json, "operations");
    for (size_t i = 0; i < json_array_size(operations); i++) {
        json_t *operation = json_array_get(operations, i);
        size_t length = strlen(names);
        if (rtu_json_integer(operation, "frame") == frame &&
            strcmp(rtu_json_text(operation, "kind"), "barrier") != 0)
            snprintf(names + length, sizeof names - length, "%s;",
                     rtu_json_text(operation, "name"));
    }
    cr_expect_str_eq(names, expected);
}

Test(scenes, a_lone_mesh_is_built_compacted_and_traced)
{
    rtu_program program = rtu_program_open();
    rtu_program_write(&program, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\n");
    cr_assert_eq(rtu_program_run(&program, "check a.obj --json report.json"), 0, "%s", program.err);
    cr_expect_not_null(strstr(program.err, "note: points and lines left out: 1"));
    expect_work(&program, 0, "BLAS;compacted BLAS;TLAS;primary rays;");
    rtu_program_close(&program);
}

static const char arm[] = RTU_SOURCE_DIR "/tests/fixtures/arm.gltf";

Test(scenes, static_meshes_are_compacted_and_skinned_ones_updated)
{
    rtu_program program = rtu_program_open();
    cr_assert_eq(rtu_program_run(&program, "check '%s' --frames 3 --json report.json", arm), 0);
    cr_expect_eq(json_array_size(rtu_json_find(program.json, "diagnostics")), 0);
    cr_expect_not_null(strstr(program.err, "an earlier one drives their nodes: 1"));
    expect_work(&program, 0, "BLAS 0 arm;BLAS 1 crate;compacted BLAS 1 crate;TLAS;primary rays;");
    expect_work(&program, 2, "updated BLAS 0 arm;TLAS;primary rays;");
    expect_work(&program, 3, "");
    rtu_program_close(&program);
}

/*
 * The shoulder stands at (10, 0, 0) and the elbow 1 above it. The elbow turns 90 degrees about z in
 * a second, so 30 by frame 20, and again by frame 80. Its second key is negated, which is the same
 * turn. The node that holds the mesh lies elsewhere, which must not matter.
 */
Test(scenes, vertices_follow_their_bones)
{
    const float cosine = 0.8660254F;
    const float expected[][3] = {
        {10, 0, 0},                         /* (0, 0, 0) on the shoulder */
        {9.5F, 1 + cosine, 0},              /* (0, 2, 0) on the elbow */
        {(11 + 10 + cosine) / 2, 1.25F, 0}, /* (1, 1, 0) on both */
        {10, 2, 0},                         /* (0, 2, 0) again, but on the shoulder */
    };
    for (uint32_t frame = 20; frame <= 80; frame += 60) {
        watched_buffer vertices = buffer_in_frame(arm, "mesh0.vertices", frame);
        cr_assert_eq(vertices.count, 3 * RTU_COUNT_OF(expected));
        for (size_t i = 0; i < RTU_COUNT_OF(expected); i++)
            expect_floats(&vertices.floats[3 * i], expected[i], 3);
    }
}

/*
 * A clip of its own moves the crate 6 along z in a second. It keeps its scale of 2 and its quarter
 * turn about z. Its child lies 1 along the crate's x.
 */
Test(scenes, instances_follow_their_nodes)
{
    const float expected[][12] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                  {0, -2, 0, 0, 2, 0, 0, 0, 0, 0, 2, 1.5F},
                                  {0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 2, 1.5F}};
    const size_t desc_floats = sizeof(rtu_instance_desc) / sizeof(float);
    watched_buffer instances = buffer_in_frame(arm, "instances", 15);
    cr_assert_eq(instances.count, RTU_COUNT_OF(expected) * desc_floats);
    for (size_t i = 0; i < RTU_COUNT_OF(expected); i++)
        expect_floats(&instances.floats[i * desc_floats], expected[i], 12);
}

/* The bounds come from a separate evaluation of the glTF file, in doubles and without assimp. */
Test(scenes, a_real_character_has_the_right_bounds)
{
    const struct {
        uint32_t frame;
        float bounds[6];
    } poses[] = {
        {0, {-0.31051F, -0.01065F, -0.44659F, 0.19466F, 1.44716F, 0.44989F}},
        {31, {-0.25065F, 0.01939F, -0.41579F, 0.19125F, 1.49963F, 0.38166F}},
        {59, {-0.20047F, -0.00216F, -0.50798F, 0.15576F, 1.45689F, 0.46745F}},
    };
    const char *path;
    TEST_MESH_OR_SKIP(path, "walker");

    for (size_t pose = 0; pose < RTU_COUNT_OF(poses); pose++) {
        watched_buffer vertices = buffer_in_frame(path, "mesh0.vertices", poses[pose].frame);
        float bounds[6] = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY};
        for (size_t i = 0; i < vertices.count; i++) {
            bounds[i % 3] = fminf(bounds[i % 3], vertices.floats[i]);
            bounds[3 + i % 3] = fmaxf(bounds[3 + i % 3], vertices.floats[i]);
        }
        expect_floats(bounds, poses[pose].bounds, 6);
    }
}

/* Two of these meshes fit in the scratch buffer, and three do not. */
Test(scenes, builds_that_overflow_the_scratch_go_in_batches)
{
    rtu_program program = rtu_program_open();
    int status = rtu_program_shell(
        &program, "{ printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\n'; for name in a b c; do echo o $name; "
                  "yes 'f 1 2 3' | head -n 70000; done; } >big.obj && "
                  "\"$RTUSIM\" check big.obj --json report.json");
    cr_assert_eq(status, 0, "%s", program.err);
    expect_work(&program, 0,
                "BLAS 0 a;BLAS 1 b;compacted BLAS 0 a;compacted BLAS 1 b;"
                "BLAS 2 c;compacted BLAS 2 c;TLAS;primary rays;");
    rtu_program_close(&program);
}

#endif
