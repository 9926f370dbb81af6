/* The terminal summary and the listing, on made-up results of a 1000 MHz GPU. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "report/tally.h"
#include "support/render.h"

/* It starts when all before it have ended, and moves 100 bytes a cycle: 100 GB/s. */
static void add(rtu_render *render, rtu_operation_kind kind, const char *name, uint64_t cycles,
                const rtu_structure_info *structure)
{
    rtu_usage *total = &render->subject.totals.usage;
    rtu_render_operation(render, (rtu_operation){.name = name,
                                                 .kind = kind,
                                                 .line = 7,
                                                 .start_cycle = total->cycles,
                                                 .end_cycle = total->cycles + cycles,
                                                 .cycles = cycles,
                                                 .solo_cycles = cycles,
                                                 .time_us = (double)cycles / 1000,
                                                 .dram_read_bytes = 60 * cycles,
                                                 .dram_write_bytes = 40 * cycles,
                                                 .limiter = "critical_path",
                                                 .structure = structure});
    total->cycles += cycles;
    total->time_us = (double)total->cycles / 1000;
}

static void add_frame(rtu_render *render, uint64_t cycles)
{
    rtu_frame frame = {.index = render->subject.totals.frames++,
                       .usage = {.operations = 1, .cycles = cycles}};
    cr_assert(rtu_summary_format.add_frame(&render->report, &frame));
}

static void expect_row(const char *text, const char *words)
{
    cr_expect(rtu_has_row(text, words), "no row '%s' in\n%s", words, text);
}

Test(summary, a_short_trace_shows_all_with_the_worst_first_and_barriers_last)
{
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    add(&render, RTU_OP_CLONE, "small", 1024, NULL);
    add(&render, RTU_OP_BARRIER, "drain", 9216, NULL);
    add(&render, RTU_OP_CLONE, "large", 10240, NULL);
    char *text = rtu_render_end(&render);

    expect_row(text, "large clone 7 10,240 10.2 1.0 MiB 100.0 critical_path");
    expect_row(text, "clone 2 11,264 11.3 1.1 MiB 100.0 55.0%");
    cr_expect(strstr(text, "large") < strstr(text, "small"));
    cr_expect(strstr(text, "small") < strstr(text, "drain"));
    cr_expect(strstr(text, "not validated against a console") != NULL);
    free(text);
}

Test(summary, a_long_trace_of_every_kind_fits_one_screen)
{
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    for (uint64_t i = 0; i < 5000; i++) {
        char name[300];
        snprintf(name, sizeof name, "\033[2J\u5ca9\u77f3%0200d", (int)i);
        rtu_structure_info structure = {.primitives = 1000 * i, .sah = 20, .built_sah = 10};
        rtu_operation_kind kind = (rtu_operation_kind)(i % RTU_OP_KIND_COUNT);
        add(&render, kind, name, 1000 * i, kind <= RTU_OP_COMPACT ? &structure : NULL);
        add_frame(&render, 1000 * i);
    }
    char *text = rtu_render_end(&render);

    cr_expect_leq(rtu_count_occurrences(text, "\n"), 40, "%s", text);
    cr_expect_leq(rtu_widest_line(text), 100, "%s", text);
    cr_expect(strstr(text, "4999  ") != NULL, "%s", text);
    free(text);
}

Test(summary, barriers_and_repeats_do_not_crowd_out_other_work)
{
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    add(&render, RTU_OP_CLONE, "once", 10, NULL);
    for (uint64_t i = 1; i <= 100; i++) {
        add(&render, RTU_OP_BUILD_TLAS, "scene", i == 50 ? 900 : 100 + i, NULL);
        add(&render, RTU_OP_BARRIER, "drain", 5000, NULL);
    }
    char *text = rtu_render_end(&render);

    expect_row(text, "scene build_tlas 7 900");
    expect_row(text, "once clone 7 10");
    cr_expect_eq(rtu_count_occurrences(text, "scene"), 1);
    cr_expect_eq(rtu_count_occurrences(text, "drain"), 0);
    free(text);
}

Test(summary, builds_of_one_batch_rank_by_their_own_cost_and_their_time_counts_once)
{
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    rtu_render_operation(
        &render,
        (rtu_operation){.name = "pebble", .end_cycle = 900, .cycles = 900, .solo_cycles = 50});
    rtu_render_operation(
        &render,
        (rtu_operation){.name = "castle", .end_cycle = 800, .cycles = 800, .solo_cycles = 700});
    char *text = rtu_render_end(&render);

    expect_row(text, "build_blas 2 900");
    expect_row(text, "pebble build_blas 900 0.0 0 B 0.0 50");
    cr_expect(strstr(text, "castle") < strstr(text, "pebble"));
    free(text);
}

Test(summary, many_frames_fold)
{
    static const uint64_t cycles[] = {500, 900, 100, 700, 300};
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    for (size_t i = 0; i < 5; i++)
        add_frame(&render, cycles[i]);
    char *text = rtu_render_end(&render);

    expect_row(text, "max (frame 1) 1 900");
    expect_row(text, "2nd (frame 3) 1 700");
    expect_row(text, "mean 1 500");
    expect_row(text, "min (frame 2) 1 100");
    free(text);
}

Test(summary, an_update_shows_its_worst_decay)
{
    rtu_structure_info structure = {.primitives = 1000,
                                    .result_bytes = 2048,
                                    .compacted_bytes = 1024,
                                    .depth = 6,
                                    .sah = 20,
                                    .built_sah = 20};
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    add(&render, RTU_OP_BUILD_BLAS, "made", 10, &structure);
    structure.sah = 25;
    add(&render, RTU_OP_UPDATE_BLAS, "moved", 10, &structure);
    structure.sah = 22;
    add(&render, RTU_OP_UPDATE_BLAS, "moved", 10, &structure);
    char *text = rtu_render_end(&render);

    expect_row(text, "made build_blas 1,000 2.0 KiB 1.0 KiB 6 20.00");
    expect_row(text, "moved update_blas 1,000 2.0 KiB 1.0 KiB 6 25.00 +25.0%");
    free(text);
}

Test(summary, wide_characters_keep_the_columns_aligned)
{
    rtu_render render;
    rtu_render_begin(&render, &rtu_summary_format, true);
    add(&render, RTU_OP_CLONE, "\u5ca9\u77f3", 10, NULL);
    add(&render, RTU_OP_CLONE, "rock", 10, NULL);
    char *text = rtu_render_end(&render);

    /* Both names take four columns, so the same spaces follow. */
    const char *wide = strstr(text, "\u77f3") + strlen("\u77f3");
    const char *plain = strstr(text, "rock") + strlen("rock");
    cr_expect_eq(strspn(wide, " "), strspn(plain, " "));
    free(text);
}

Test(summary, coverage_equals_marking_every_cycle)
{
    bool is_covered[2048] = {0};
    uint64_t covered_cycles = 0;
    rtu_coverage coverage = {0};
    for (uint64_t i = 0; i < 200; i++) {
        uint64_t start = i * i * 37 % 2000;
        rtu_interval interval = {start, start + i * 7 % 23};
        for (uint64_t cycle = start; cycle < interval.end_cycle; cycle++) {
            covered_cycles += !is_covered[cycle];
            is_covered[cycle] = true;
        }
        rtu_coverage_add(&coverage, interval);
        cr_assert_eq(coverage.cycles, covered_cycles);
    }

    /* Far more than stay open, each overlapped by its successor: 8 cycles for every pair. */
    for (uint64_t start = 10000; start < 20000; start += 10) {
        rtu_coverage_add(&coverage, (rtu_interval){start, start + 5});
        rtu_coverage_add(&coverage, (rtu_interval){start + 3, start + 8});
    }
    cr_expect_eq(coverage.cycles, covered_cycles + 1000 * 8);
}

Test(listing, an_operation_is_followed_by_its_phases_and_its_structure)
{
    rtu_phase_result phase = {"refit", 2000, "dram", 1024, 1024};
    rtu_structure_info structure = {.primitives = 9, .depth = 2, .sah = 3, .built_sah = 2};
    rtu_render render;
    rtu_render_begin(&render, &rtu_listing_format, true);
    rtu_render_operation(&render, (rtu_operation){.name = "arm",
                                                  .kind = RTU_OP_UPDATE_BLAS,
                                                  .line = 1234,
                                                  .frame = 5,
                                                  .marker = "crowd",
                                                  .cycles = 4000,
                                                  .time_us = 4,
                                                  .limiter = "launch",
                                                  .phase_count = 1,
                                                  .phases = &phase,
                                                  .structure = &structure});
    char *text = rtu_render_end(&render);

    expect_row(text, "5 1234 update_blas 4,000 4.0 0 B 0.0 launch arm [crowd]");
    expect_row(text, "refit 2,000 2.0 2.0 KiB 1.0 dram");
    expect_row(text, "9 primitives, 0 B (0 B compacted), depth 2, SAH 3.00 (built 2.00)");
    free(text);
}
