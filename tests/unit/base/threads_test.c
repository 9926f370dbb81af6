/* The parallel loop runs every task once, and turns come in index order. */
#include <criterion/criterion.h>

#include "base/threads.h"

enum {
    TASKS = 200
};

typedef struct {
    rtu_turn turn;
    size_t order[TASKS];
    size_t count;
    uint32_t highest_worker;
} ledger;

static void sign_in_turn(void *context, size_t index, uint32_t worker)
{
    ledger *book = context;
    rtu_turn_wait(&book->turn, index);
    book->order[book->count++] = index;
    book->highest_worker = worker > book->highest_worker ? worker : book->highest_worker;
    rtu_turn_pass(&book->turn, index);
}

Test(threads, loop_after_loop_keeps_its_order)
{
    rtu_threads *threads = rtu_threads_create(4);
    for (size_t tasks = 0; tasks <= TASKS; tasks += 5) {
        ledger book = {0};
        rtu_threads_run(threads, tasks, sign_in_turn, &book);

        size_t in_place = 0;
        for (size_t i = 0; i < book.count; i++)
            in_place += book.order[i] == i;
        cr_expect(book.count == tasks && in_place == tasks);
        cr_expect_lt(book.highest_worker, 4);
    }
    rtu_threads_destroy(threads);
}
