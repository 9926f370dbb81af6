/* Winding host writes back and forward. */
#include <criterion/criterion.h>

#include "memory/journal.h"

static rtu_memory memory;
static rtu_backing *backing;

static void open_backing(void)
{
    backing = rtu_backing_create(&memory, NULL, 5, false);
    cr_assert(backing && rtu_backing_touch(backing));
}

static void close_backing(void)
{
    rtu_release(backing);
}

TestSuite(journal, .init = open_backing, .fini = close_backing);

static void write_text(uint64_t sequence, uint64_t offset, const char *text, uint64_t oldest_held)
{
    rtu_journal_wind(backing, sequence);
    rtu_journal_write(&(rtu_host_write){{backing, offset, strlen(text)}, text, sequence, 0},
                      oldest_held);
}

static const char *text_at(uint64_t sequence)
{
    rtu_journal_wind(backing, sequence);
    cr_expect(rtu_journal_is_at(backing, sequence));
    return (const char *)backing->bytes;
}

Test(journal, each_sequence_sees_the_writes_before_it)
{
    write_text(1, 0, "aaaa", UINT64_MAX);
    cr_expect_null(backing->journal, "nothing is held, so nothing is kept");
    write_text(3, 0, "bbb", 2);
    write_text(5, 2, "cc", 2);

    cr_expect_not(rtu_journal_is_at(backing, 4));
    cr_expect_str_eq(text_at(2), "aaaa");
    cr_expect_str_eq(text_at(4), "bbba");
    cr_expect_str_eq(text_at(6), "bbcc");
    cr_expect_str_eq(text_at(2), "aaaa");
}

Test(journal, what_the_gpu_wrote_is_not_wound_back)
{
    write_text(1, 0, "aaaa", UINT64_MAX);
    write_text(3, 0, "bbbb", 2);
    rtu_journal_supersede((rtu_region){backing, 1, 2});
    memset(backing->bytes + 1, 'G', 2);

    cr_expect_str_eq(text_at(2), "aGGa");
    cr_expect_str_eq(text_at(4), "bGGb");
}
