/* Command records given straight to a device, as only a C program can give them. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "rtusim/device.h"

static rtu_device *device;
static struct {
    size_t count;
    uint64_t folded;
    char last_rule[64];
    char last_name[64];
    uint64_t last_primitives;
} seen;

static void on_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    (void)context;
    seen.count++;
    seen.folded += diagnostic->folded;
    snprintf(seen.last_rule, sizeof seen.last_rule, "%s", diagnostic->rule->id);
}

static void on_operation(void *context, const rtu_operation *operation)
{
    (void)context;
    snprintf(seen.last_name, sizeof seen.last_name, "%s", operation->name);
    seen.last_primitives = operation->structure ? operation->structure->primitives : 0;
}

static void open_device(void)
{
    rtu_device_desc desc = {
        .callbacks = {.on_operation = on_operation, .on_diagnostic = on_diagnostic},
        .timing_off = true};
    device = rtu_device_create(&desc, NULL);
    cr_assert_not_null(device);
}

static void close_device(void)
{
    rtu_device_destroy(device);
}

TestSuite(records, .init = open_device, .fini = close_device);

static uint64_t execute(rtu_command command)
{
    uint64_t answer = 0;
    cr_assert_eq(rtu_device_execute(device, &command, &answer), RTU_OK);
    return answer;
}

static rtu_address buffer_in(uint32_t state)
{
    return execute(
        (rtu_command){.type = RTU_CMD_BUFFER, .buffer = {.size_bytes = 65536, .state = state}});
}

static rtu_totals finish(void)
{
    rtu_totals totals;
    cr_assert_eq(rtu_device_finish(device, &totals), RTU_OK);
    return totals;
}

Test(records, a_held_record_is_copied_with_all_that_it_points_at)
{
    rtu_geometry_desc geometry = {
        .triangles = {.vertex_format = RTU_FORMAT_R32G32B32_FLOAT,
                      .vertex_count = 6,
                      .vertices = {buffer_in(RTU_STATE_NON_PIXEL_SHADER_RESOURCE), 12}}};
    const rtu_geometry_desc *pointers[] = {&geometry};
    char name[] = "held";
    rtu_command build = {.type = RTU_CMD_BUILD, .name = name};
    build.build.desc.inputs = (rtu_build_inputs){
        RTU_BOTTOM_LEVEL, 0, 1, RTU_LAYOUT_ARRAY_OF_POINTERS, {.geometry_pointers = pointers}};
    build.build.desc.dest = buffer_in(RTU_STATE_ACCELERATION_STRUCTURE);
    build.build.desc.scratch = buffer_in(RTU_STATE_UNORDERED_ACCESS);

    execute((rtu_command){.type = RTU_CMD_WAIT, .fence = {"go", 1}});
    execute(build);
    memset(&geometry, 0xff, sizeof geometry);
    pointers[0] = NULL;
    name[0] = 'x';
    execute((rtu_command){.type = RTU_CMD_LIST, .list = {RTU_LIST_COMPUTE, NULL}});
    execute((rtu_command){.type = RTU_CMD_SIGNAL, .fence = {"go", 1}});

    cr_expect_eq(finish().errors, 0);
    cr_expect_str_eq(seen.last_name, "held");
    cr_expect_eq(seen.last_primitives, 2);
}

Test(records, null_arrays_and_unknown_types_are_diagnostics)
{
    execute((rtu_command){.type = RTU_CMD_EMIT, .emit = {.source_count = 2}});
    cr_expect_str_eq(seen.last_rule, "descs-null");
    execute((rtu_command){.type = RTU_CMD_COUNT});
    cr_expect_str_eq(seen.last_rule, "enum-valid");
    execute((rtu_command){.type = RTU_CMD_BUILD,
                          .build.desc.inputs = {.type = RTU_BOTTOM_LEVEL, .count = 1}});
    cr_expect_str_eq(seen.last_rule, "descs-null");
    cr_expect_eq(finish().skipped_operations, 2);
}

Test(records, without_lines_a_rule_is_shown_50_times_and_then_counted)
{
    for (int i = 0; i < 80; i++)
        execute((rtu_command){.type = RTU_CMD_EXPECT});
    cr_expect_eq(seen.count, 50);
    cr_expect_eq(finish().errors, 80);
    cr_expect_eq(seen.count, 51);
    cr_expect_eq(seen.folded, 30);

    cr_expect_eq(finish().errors, 80);
    cr_expect_eq(seen.count, 51, "a second finish has nothing to add");
}

Test(records, a_peek_sees_unsubmitted_work_and_stays_inside_one_buffer)
{
    rtu_address source = buffer_in(RTU_STATE_COPY_SOURCE);
    rtu_address dest = buffer_in(RTU_STATE_COPY_DEST);
    execute((rtu_command){.type = RTU_CMD_WRITE, .write = {source, "abc", 4}});
    execute((rtu_command){.type = RTU_CMD_COPY_BUFFER, .copy_buffer = {dest + 8, source, 4}});

    char text[4];
    cr_assert(rtu_device_peek(device, dest + 8, text, sizeof text));
    cr_expect_str_eq(text, "abc");
    cr_expect_not(rtu_device_peek(device, dest + 65533, text, sizeof text));
    cr_expect_eq(seen.count, 0);
}

Test(records, a_device_can_be_destroyed_with_work_open_and_held)
{
    rtu_address source = buffer_in(RTU_STATE_COPY_SOURCE);
    rtu_command copy = {.type = RTU_CMD_COPY_BUFFER,
                        .copy_buffer = {buffer_in(RTU_STATE_COPY_DEST), source, 4}};
    execute((rtu_command){.type = RTU_CMD_MARKER, .marker = {"open"}});
    execute((rtu_command){.type = RTU_CMD_WAIT, .fence = {"never", 1}});
    execute(copy);
    execute((rtu_command){.type = RTU_CMD_LIST, .list = {RTU_LIST_COPY, NULL}});
    execute(copy);
    execute((rtu_command){.type = RTU_CMD_FREE, .free = {source}});

    rtu_device_destroy(device);
    device = NULL;
    cr_expect_str_empty(seen.last_name, "nothing was submitted, so nothing is delivered");
}
