/* Properties of random command streams. RTUSIM_SEEDS=N tries N times as many. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#include "stream.h"

/* Profiles, sizes and settings repeat every 60 seeds. */
static uint64_t seed_count(void)
{
    const char *factor = getenv("RTUSIM_SEEDS");
    return 60 * (factor ? strtoull(factor, NULL, 10) : 1);
}

Test(streams, valid_ones_raise_no_diagnostic_and_leave_valid_structures)
{
    uint64_t operations[RTU_OP_KIND_COUNT] = {0};
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        stream *engine = stream_open((stream_options){.seed = seed, .has_timing = seed % 7 == 0});
        for (int step = 0; step < 80; step++)
            stream_step(engine);
        for (size_t i = 0; i < STREAM_SLOTS; i++) {
            if (engine->structures[i].address)
                stream_verify(engine, &engine->structures[i]);
        }
        for (size_t kind = 0; kind < RTU_OP_KIND_COUNT; kind++)
            operations[kind] += engine->operations[kind];
        cr_assert_eq(stream_close(engine).skipped_operations, 0, "seed %" PRIu64, seed);
    }
    for (rtu_operation_kind kind = 0; kind <= RTU_OP_SHADER; kind++)
        cr_expect_geq(operations[kind], 50, "few of %s", rtu_operation_kind_name(kind));
}

Test(streams, every_chain_of_copies_keeps_the_decoded_geometry)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        stream *engine = stream_open((stream_options){.seed = seed});
        stream_structure *copied = &engine->structures[1];
        for (int chain = 0; chain < 3; chain++) {
            stream_build(engine, copied);
            for (int link = 0; link < 6; link++) {
                stream_copy(engine, copied, copied);
                stream_verify(engine, copied);
            }
        }
        stream_close(engine);
    }
}

static rtu_totals replay_sabotaged(uint64_t seed, bool has_timing)
{
    stream *engine =
        stream_open((stream_options){.seed = seed, .has_timing = has_timing, .is_sabotaged = true});
    for (int step = 0; step < 80; step++)
        stream_step(engine);
    return stream_close(engine);
}

Test(streams, invalid_ones_are_reported_and_survived_with_and_without_timing)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        rtu_totals checked = replay_sabotaged(seed, false);
        cr_assert(checked.errors > 0 && checked.usage.operations > 0, "seed %" PRIu64, seed);
        if (seed % 7 > 1)
            continue;
        rtu_totals timed = replay_sabotaged(seed, true);
        cr_assert(timed.errors == checked.errors && timed.warnings == checked.warnings &&
                      timed.skipped_operations == checked.skipped_operations &&
                      timed.usage.operations == checked.usage.operations &&
                      timed.peak_memory_bytes == checked.peak_memory_bytes,
                  "seed %" PRIu64, seed);
    }
}
