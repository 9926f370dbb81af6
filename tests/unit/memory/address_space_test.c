/* Which buffer an address means, before and after a free. */
#include <criterion/criterion.h>

#include "memory/address_space.h"

static rtu_memory memory;
static rtu_address_space space = {.memory = &memory};

static void close_space(void)
{
    rtu_space_clear(&space);
}

TestSuite(address_space, .fini = close_space);

static rtu_buffer *add(rtu_address at, uint64_t size_bytes, uint64_t sequence)
{
    rtu_buffer *buffer = rtu_space_add(&space, at, size_bytes, "buffer", 0, sequence);
    cr_assert_not_null(buffer);
    return buffer;
}

Test(address_space, an_overrun_reaches_no_other_buffer)
{
    const rtu_buffer *first = add(0, 65536, 1);
    const rtu_buffer *second = add(0, 0, 2);
    cr_expect_eq(first->address % 256, 0);
    cr_expect_eq(rtu_space_find(&space, first->address + 65536, 3), first);
    cr_expect_eq(rtu_buffer_room(first, first->address + 65536), 0);
    cr_expect_null(rtu_space_find(&space, first->address + 65537, 3));
    cr_expect_eq(rtu_space_find(&space, second->address, 3), second);
    cr_expect_null(rtu_space_find(&space, 0, 3));
}

Test(address_space, chosen_addresses_avoid_those_that_the_application_took)
{
    rtu_address first = add(0, 256, 1)->address;
    const rtu_buffer *taken = add(first + 256, 1 << 20, 2);
    cr_expect_geq(add(0, 256, 3)->address, taken->address + taken->size_bytes);
}

Test(address_space, an_earlier_command_finds_the_buffer_that_was_there_then)
{
    rtu_buffer *old = add(0x1000, 256, 1);
    rtu_space_free(&space, old, 3, 0);
    cr_expect_null(rtu_space_occupant(&space, 0x1000, 256));

    const rtu_buffer *fresh = add(0x1000, 256, 4);
    cr_expect_eq(rtu_space_find(&space, 0x1000, 2), old);
    cr_expect_eq(rtu_space_find(&space, 0x1000, 5), fresh);
}

Test(address_space, only_the_latest_frees_are_remembered)
{
    rtu_address addresses[2];
    for (uint64_t i = 0; i <= RTU_REMEMBERED_FREES; i++) {
        rtu_buffer *buffer = rtu_space_add(&space, 0, 256, NULL, 0, 2 * i);
        if (i < 2)
            addresses[i] = buffer->address;
        rtu_space_free(&space, buffer, 2 * i + 1, 100 + i);
        rtu_space_retire(&space, UINT64_MAX);
    }
    cr_expect_null(rtu_space_find(&space, addresses[0], UINT64_MAX));
    const rtu_buffer *remembered = rtu_space_find(&space, addresses[1], UINT64_MAX);
    cr_expect(remembered && remembered->freed_line == 101);
}
