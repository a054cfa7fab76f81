/* One piece of memory is the stack of 60 coroutines in turn, with its top at three places. Some run to their end and
 * the others are abandoned while parked. Two bodies share the functions that they stop in.
 * True tree: finisher;pause_here;burn and quitter;nested;pause_here;burn under roots of their own. */
#include <ucontext.h>
#include "case.h"

static _Alignas(16) char memory[32 * 1024];
static ucontext_t main_context, task_context;

FRAME void pause_here(void)
{
    swapcontext(&task_context, &main_context);
    burn(100);
}

FRAME void finisher(void) { pause_here(); burn(0); }
FRAME void nested(void) { for (;;) pause_here(); }
FRAME void quitter(void) { nested(); }

FRAME void drive(void (*body)(void), size_t size)
{
    CHECK(getcontext(&task_context) == 0);
    task_context.uc_stack = (stack_t){ .ss_sp = memory, .ss_size = size };
    task_context.uc_link = &main_context;
    makecontext(&task_context, body, 0);
    for (int i = 0; i < 2; i++) {
        swapcontext(&main_context, &task_context);
        burn(1);
    }
}

int main(void)
{
    static const size_t unused[] = { 0, 16, 4096 };
    for (int i = 0; i < 60; i++)
        drive(i % 4 ? quitter : finisher, sizeof memory - unused[i % 3]);
    CHECK(burned == 6120);
    return 0;
}
