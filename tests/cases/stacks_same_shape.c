/* Two tasks share one stack by copying, and stop at the same depth in the same function, under different callers.
 * True tree: first;pause_here;first_work and second;pause_here;second_work under roots of their own. */
#include <string.h>
#include <ucontext.h>
#include "case.h"

enum { TASKS = 2, STACK_SIZE = 8192 };
static _Alignas(16) char shared[STACK_SIZE], saved[TASKS][STACK_SIZE];
static ucontext_t main_context, contexts[TASKS];
static int running;

FRAME void first_work(void) { burn(100); }
FRAME void second_work(void) { burn(100); }

FRAME void pause_here(void)
{
    swapcontext(&contexts[running], &main_context);
    (running ? second_work : first_work)();
}

FRAME void first(void) { for (;;) pause_here(); }
FRAME void second(void) { for (;;) pause_here(); }

int main(void)
{
    for (int turn = 0; turn < 10 * TASKS; turn++) {
        running = turn % TASKS;
        memcpy(shared, saved[running], STACK_SIZE);
        if (turn < TASKS) {
            CHECK(getcontext(&contexts[running]) == 0);
            contexts[running].uc_stack = (stack_t){ .ss_sp = shared, .ss_size = STACK_SIZE };
            makecontext(&contexts[running], running ? second : first, 0);
        }
        swapcontext(&main_context, &contexts[running]);
        memcpy(saved[running], shared, STACK_SIZE);
    }
    CHECK(burned == 1800);
    return 0;
}
