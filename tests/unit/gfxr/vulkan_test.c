/* The Vulkan calls that the recorded samples do not make. */
#include "writer.h"

/* One memory holds all buffers, at addresses that are not multiples of 256. */
enum {
    DEVICE = 1,
    QUEUE,
    OTHER_QUEUE,
    COMMANDS,
    MEMORY,
    SEMAPHORE,
    INPUTS,
    SCRATCH,
    POOL,
    BLAS,
    TLAS,
    COPY
};

enum {
    STAGE_COMPUTE = 0x800,
    STAGE_BUILD = 0x2000000,
    SHADER_READ = 0x20,
    SHADER_WRITE = 0x40,
    STRUCTURE_READ = 0x200000,
    STRUCTURE_WRITE = 0x400000,
    USAGE_STORAGE = 0x20,
    BUFFER_BYTES = 4096
};

#define OFFSET_OF(buffer) ((uint64_t)((buffer)-INPUTS + 1) * BUFFER_BYTES)
#define ADDRESS_OF(buffer) (0x7f0000000040 + OFFSET_OF(buffer))
#define HANDLE_OF(structure) (0x5000 + (uint64_t)(structure))
#define VK(self, id, ...) CALL(self, 0x10000 | (id), 0, __VA_ARGS__)

/* The memory is mapped from the inputs on. */
static writer *start(void)
{
    writer *self = writer_open(CODEC_LZ4);
    for (uint64_t id = INPUTS; id <= POOL; id++) {
        VK(self, 0x1032, "q PHuquuuN NPqu", DEVICE, 0, BUFFER_BYTES, USAGE_STORAGE, 0, 0, id, 0);
        VK(self, 0x108a, "quA Hqqq u", DEVICE, 1, 1, id, MEMORY, OFFSET_OF(id), 0);
        VK(self, 0x1186, "qPHq q", DEVICE, id, ADDRESS_OF(id));
    }
    for (uint64_t id = BLAS; id <= COPY; id++) {
        VK(self, 0x118e, "q PHuqqquq NPqu", DEVICE, 0, POOL, (id - BLAS) * 256, 256, 0, 0, id, 0);
        VK(self, 0x1200, "qPHq q", DEVICE, id, HANDLE_OF(id));
    }
    VK(self, 0x12fe, "qPHuqqq Pqu", DEVICE, 0, MEMORY, OFFSET_OF(INPUTS), BUFFER_BYTES, 1, 0);
    writer_fill_triangle(self, MEMORY, 0, 1);
    return self;
}

static void put_blas(writer *self, uint32_t index_type, uint64_t indices)
{
    PUT(self, "A Huuuqq uA", 1, RTU_BOTTOM_LEVEL, 0, 0, 0, BLAS, 1, 1);
    PUT(self, "HuH uqquuqq u", 0, 106, ADDRESS_OF(INPUTS), 12, 100000, index_type, indices, 0, 0);
    PUT(self, "Nq", ADDRESS_OF(SCRATCH));
}

static void build_blas(writer *self, uint32_t offset_bytes)
{
    PUT(self, "qu", COMMANDS, 1);
    put_blas(self, 1000165000, 0);
    VK(self, 0x1192, "AA uuuu", 1, 1, 1, offset_bytes, 0, 0);
}

static void build_tlas(writer *self, uint64_t blas)
{
    writer_fill_instance(self, MEMORY, 1024, HANDLE_OF(blas));
    PUT(self, "qu A Huuuqq uN", COMMANDS, 1, 1, RTU_TOP_LEVEL, 0, 0, 0, TLAS, 1);
    PUT(self, "AA HuH uq u q", 1, 1, 2, 0, ADDRESS_OF(INPUTS), 0, ADDRESS_OF(SCRATCH) + 256);
    VK(self, 0x1192, "AA uuuu", 1, 1, 1, 1024, 0, 0);
}

static void barrier(writer *self, uint64_t stage, uint64_t before, uint64_t after)
{
    VK(self, 0x1255, "q PHu uA Hqqqq uN uN", COMMANDS, 0, 1, 1, stage, before, STAGE_BUILD, after,
       0, 0);
}

static void submit(writer *self)
{
    VK(self, 0x1012, "quA H uNN uAq uN qu", QUEUE, 1, 1, 0, 1, 1, COMMANDS, 0, 0, 0);
    VK(self, 0x105a, "q", COMMANDS);
}

static void submit_and_wait(writer *self)
{
    submit(self);
    VK(self, 0x1013, "qu", QUEUE, 0);
}

static void expect_commands(writer *self, const char *operations, const char *part)
{
    capture_outcome outcome = writer_expect(self, operations, "");
    EXPECT_HAS(outcome.commands, part);
    capture_outcome_free(&outcome);
}

Test(vulkan, an_instance_names_its_blas_by_a_handle_and_needs_the_right_barrier)
{
    static const struct {
        uint64_t after;
        const char *rules;
    } cases[] = {{STRUCTURE_READ, ""}, {SHADER_READ, "hazard-as-raw "}};
    for (size_t i = 0; i < RTU_COUNT_OF(cases); i++) {
        writer *self = start();
        build_blas(self, 0);
        barrier(self, STAGE_BUILD, STRUCTURE_WRITE, cases[i].after);
        build_tlas(self, BLAS);
        submit(self);
        writer_conclude(self, "build_blas=1 build_tlas=1 ", cases[i].rules);
    }
}

Test(vulkan, a_range_moves_the_indices_and_the_first_vertex_and_the_bound_stops_at_the_buffer)
{
    writer *self = start();
    static const uint8_t zeros[BUFFER_BYTES];
    writer_fill(self, MEMORY, 0, zeros, sizeof zeros);
    writer_fill_triangle(self, MEMORY, 10 * 12, 5);
    writer_fill(self, MEMORY, 2048 + 6, (uint16_t[]){0, 1, 2}, 6);
    PUT(self, "qu", COMMANDS, 1);
    put_blas(self, 0, ADDRESS_OF(INPUTS) + 2048);
    VK(self, 0x1192, "AA uuuu", 1, 1, 1, 6, 10, 0);
    submit(self);
    /* (4096 - 120) / 12 vertices fit. */
    expect_commands(self, "build_blas=1 ", "vertices=331 iformat=57 transform=0 " TRIANGLE_AT(5));
}

Test(vulkan, fills_and_updates_in_a_secondary_command_buffer_write_known_bytes)
{
    enum {
        SECONDARY = 99,
        TWO = 0x40000000,
        THREE = 0x40400000
    };
    writer *self = start();
    VK(self, 0x1076, "qqqqu", SECONDARY, INPUTS, 512, UINT64_MAX, TWO);
    VK(self, 0x1075, "qqqq Au", SECONDARY, INPUTS, 516, 4, 4, THREE);
    VK(self, 0x1088, "quAq", COMMANDS, 1, 1, SECONDARY);
    build_blas(self, 512);
    submit(self);
    expect_commands(self, "build_blas=1 ", "min=2.000,2.000,2.000 max=2.000,3.000,2.000");
}

Test(vulkan, a_barrier_from_shader_writes_to_builds_flags_the_storage_buffers)
{
    writer *self = start();
    VK(self, 0x106e, "quuu", COMMANDS, 1, 1, 1);
    barrier(self, STAGE_COMPUTE, SHADER_WRITE, SHADER_READ);
    build_blas(self, 0);
    submit(self);
    writer_conclude(self, "shader build_blas=1!unknown_inputs ", "capture-input ");
}

Test(vulkan, a_blob_is_followed_from_serialize_to_deserialize)
{
    writer *self = start();
    build_blas(self, 0);
    submit_and_wait(self);
    VK(self, 0x119a, "qPHqqu", COMMANDS, BLAS, ADDRESS_OF(INPUTS) + 2048, 2);
    submit_and_wait(self);
    VK(self, 0x119b, "qPHqqu", COMMANDS, ADDRESS_OF(INPUTS) + 2048, COPY, 3);
    submit_and_wait(self);
    build_tlas(self, COPY);
    submit(self);
    writer_conclude(self, "build_blas=1 serialize deserialize=1 build_tlas=1 ", "");
}

Test(vulkan, a_blob_of_the_recording_driver_only_warns)
{
    writer *self = start();
    VK(self, 0x119b, "qPHqqu", COMMANDS, ADDRESS_OF(INPUTS), COPY, 3);
    build_tlas(self, COPY);
    submit(self);
    writer_conclude(self, "build_tlas=1 ", "deserialize-identifier ");
}

Test(vulkan, a_timeline_wait_may_come_before_its_signal)
{
    writer *self = start();
    VK(self, 0x1028, "q PuPuNuq u NPqu", DEVICE, 9, 1000207002, 1, 3, 0, SEMAPHORE, 0);
    build_tlas(self, BLAS);
    VK(self, 0x1257, "quA Hu uAHqqqu uAHqu uN qu", OTHER_QUEUE, 1, 1, 0, 1, 1, SEMAPHORE, 4, 0, 0,
       1, 1, COMMANDS, 0, 0, 0, 0);
    VK(self, 0x105a, "q", COMMANDS);
    build_blas(self, 0);
    VK(self, 0x1012, "quA uPuN uN uAq uNN uAq uAq qu", QUEUE, 1, 1, 4, 1000207003, 0, 1, 1, 4, 0, 1,
       1, COMMANDS, 1, 1, SEMAPHORE, 0, 0);
    writer_conclude(self, "build_blas=1 build_tlas=1 ", "");
}

Test(vulkan, a_destroyed_structure_cannot_be_instanced)
{
    writer *self = start();
    build_blas(self, 0);
    submit_and_wait(self);
    VK(self, 0x118f, "qqN", DEVICE, BLAS);
    build_tlas(self, BLAS);
    submit(self);
    capture_outcome outcome = writer_replay(self);
    cr_expect_eq(outcome.totals.errors, 1);
    EXPECT_HAS(outcome.rules, "instance-blas-");
    capture_outcome_free(&outcome);
    writer_close(self);
}

static void expect_named(writer *self, const char *rules, const char *name)
{
    build_tlas(self, BLAS);
    submit(self);
    capture_outcome outcome = writer_expect(self, "build_tlas=1 ", rules);
    EXPECT_HAS(outcome.messages, name);
    cr_expect_eq(outcome.totals.errors, 0);
    capture_outcome_free(&outcome);
}

Test(vulkan, unsupported_calls_are_named_and_their_results_raise_no_error)
{
    writer *self = start();
    PUT(self, "qu", COMMANDS, 1);
    put_blas(self, 1000165000, 0);
    VK(self, 0x1193, "Aq", 1, ADDRESS_OF(INPUTS));
    expect_named(self, "capture-call ", "vkCmdBuildAccelerationStructuresIndirectKHR");

    self = start();
    VK(self, 0x1194, "qq", DEVICE, 0);
    expect_named(self, "capture-call capture-structure ", "vkBuildAccelerationStructuresKHR");

    self = start();
    VK(self, 0x1192, "qu A uPuN z", COMMANDS, 1, 1, 0, 1234567, 100);
    expect_named(self, "capture-call capture-structure ", "the unknown type 1234567");
}

Test(vulkan, a_snapshot_restores_builds_and_copies)
{
    writer *self = start();
    PUT(self, "uq", 0x1001c, DEVICE);
    put_blas(self, 1000165000, 0);
    PUT(self, "AA uuuu", 1, 1, 1, 0, 0, 0);
    writer_end_block(self, 3);
    PUT(self, "uq A Hqqu", 0x1001d, DEVICE, 1, BLAS, COPY, 0);
    writer_end_block(self, 3);
    expect_commands(self, "build_blas=1 clone=1 ", TRIANGLE_AT(1));
}

Test(vulkan, names_and_labels_reach_the_operations)
{
    writer *self = start();
    PUT(self, "qPHuqA", DEVICE, 0, BLAS, 4);
    writer_put_bytes(self, "rock", 4);
    VK(self, 0x1123, "u", 0);
    PUT(self, "qPHA", COMMANDS, 4);
    writer_put_bytes(self, "load", 4);
    VK(self, 0x1128, "Az", 4, 16);
    build_blas(self, 0);
    submit(self);
    capture_outcome outcome = writer_expect(self, "build_blas=1 ", "");
    cr_expect_str_eq(outcome.places, "direct/load/rock\n");
    capture_outcome_free(&outcome);
}
