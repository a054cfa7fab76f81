/* Three tasks share one stack, which is copied out and back in at each switch. Each stops at another depth.
 * True tree: shallow;pause_here;burn, middling;nested;pause_here;burn and deep;nested;nested;pause_here;burn, under
 * roots of their own. */
#include <string.h>
#include <ucontext.h>
#include "case.h"

enum { TASKS = 3, STACK_SIZE = 8192 };
static _Alignas(16) char shared[STACK_SIZE], saved[TASKS][STACK_SIZE];
static ucontext_t main_context, contexts[TASKS];
static int running;

FRAME void pause_here(void)
{
    swapcontext(&contexts[running], &main_context);
    burn(100);
}

FRAME void nested(int levels) { levels ? nested(levels - 1) : pause_here(); }
FRAME void shallow(void) { for (;;) pause_here(); }
FRAME void middling(void) { for (;;) nested(0); }
FRAME void deep(void) { for (;;) nested(1); }

int main(void)
{
    void (*bodies[TASKS])(void) = { shallow, middling, deep };
    for (int turn = 0; turn < 10 * TASKS; turn++) {
        running = turn % TASKS;
        memcpy(shared, saved[running], STACK_SIZE);
        if (turn < TASKS) {
            CHECK(getcontext(&contexts[running]) == 0);
            contexts[running].uc_stack = (stack_t){ .ss_sp = shared, .ss_size = STACK_SIZE };
            makecontext(&contexts[running], bodies[running], 0);
        }
        swapcontext(&main_context, &contexts[running]);
        memcpy(saved[running], shared, STACK_SIZE);
    }
    CHECK(burned == 2700);
    return 0;
}
