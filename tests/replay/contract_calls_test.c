/* The breaches that only a caller of the C API can commit, each beside its near miss. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "rtusim/rtusim.h"
#include "rtusim/support.h"

typedef struct {
    char text[2048];
} message_log;

static void log_diagnostic(void *context, const rtu_diagnostic *diagnostic)
{
    message_log *log = context;
    size_t length = strlen(log->text);
    snprintf(log->text + length, sizeof log->text - length, "[%s] %s\n", diagnostic->rule->id,
             diagnostic->message);
}

static rtu_address new_buffer(rtu_device *device, const char *name, uint32_t state)
{
    rtu_address address = 0;
    rtu_buffer_command desc = {.size_bytes = 65536, .state = state};
    cr_assert_eq(rtu_buffer_create(device, name, &desc, &address), RTU_OK);
    return address;
}

/* Builds with two postbuild requests. start is "" for a clean build, else "[RULE] ...". */
static void expect_build(rtu_build_inputs inputs, uint32_t second_request, const char *start,
                         const char *words)
{
    message_log log = {""};
    rtu_device_desc device_desc = {.callbacks = {.context = &log, .on_diagnostic = log_diagnostic},
                                   .timing_off = true};
    rtu_device *device = rtu_device_create(&device_desc, NULL);
    cr_assert_not_null(device);

    inputs.type = RTU_BOTTOM_LEVEL;
    rtu_command command = {.type = RTU_CMD_BUILD, .build.desc.inputs = inputs};
    command.build.desc.dest = new_buffer(device, "blas", RTU_STATE_ACCELERATION_STRUCTURE);
    command.build.desc.scratch = new_buffer(device, "scratch", RTU_STATE_UNORDERED_ACCESS);
    rtu_address info = new_buffer(device, "info", RTU_STATE_UNORDERED_ACCESS);
    rtu_postbuild_desc requests[] = {{info, RTU_POSTBUILD_CURRENT_SIZE},
                                     {info + 8, second_request}};
    command.build.postbuilds = requests;
    command.build.postbuild_count = RTU_COUNT_OF(requests);

    rtu_totals totals;
    cr_assert_eq(rtu_device_execute(device, &command, NULL), RTU_OK);
    cr_assert_eq(rtu_device_finish(device, &totals), RTU_OK);
    rtu_device_destroy(device);
    cr_expect_eq(totals.errors + totals.warnings, *start ? 1 : 0, "%s", log.text);
    cr_expect(strncmp(log.text, start, strlen(start)) == 0 && strstr(log.text, words),
              "wanted %s and \"%s\", but got: %s", start, words, log.text);
}

static const rtu_geometry_desc no_boxes = {.type = RTU_GEOMETRY_AABBS};

Test(contract_calls, a_build_asks_for_each_postbuild_type_once)
{
    expect_build((rtu_build_inputs){0}, RTU_POSTBUILD_CURRENT_SIZE, "[postbuild-duplicate] build",
                 "'info'+8");
    expect_build((rtu_build_inputs){0}, RTU_POSTBUILD_SERIALIZATION, "", "");
}

Test(contract_calls, no_pointer_to_a_geometry_is_null)
{
    const rtu_geometry_desc *pointers[] = {&no_boxes, NULL};
    rtu_build_inputs inputs = {
        .count = 2, .layout = RTU_LAYOUT_ARRAY_OF_POINTERS, .geometry_pointers = pointers};
    expect_build(inputs, RTU_POSTBUILD_SERIALIZATION, "[descs-null] build", "geometry 1");
    inputs.count = 1;
    expect_build(inputs, RTU_POSTBUILD_SERIALIZATION, "", "");
    expect_build((rtu_build_inputs){.count = 1}, RTU_POSTBUILD_SERIALIZATION, "[descs-null]", "");
}

Test(contract_calls, a_geometry_type_of_a_later_tier_is_unknown)
{
    rtu_build_inputs inputs = {.count = 1, .geometries = &(rtu_geometry_desc){.type = 2}};
    expect_build(inputs, RTU_POSTBUILD_SERIALIZATION, "[enum-valid] build", "geometry 0");
}

/* The descs are null, so that the count at the limit is stopped by the next check and costs
 * nothing. */
Test(contract_calls, a_blas_has_at_most_2_to_the_24_geometries)
{
    expect_build((rtu_build_inputs){.count = (1U << 24) + 1}, RTU_POSTBUILD_SERIALIZATION,
                 "[limit-geometries] build", "16777217");
    expect_build((rtu_build_inputs){.count = 1U << 24}, RTU_POSTBUILD_SERIALIZATION, "[descs-null]",
                 "");
}
