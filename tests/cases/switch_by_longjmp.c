/* Two tasks are started with makecontext, and from then on switch with _setjmp and _longjmp, as QEMU's do.
 * True tree: main;resume;burn, with task;task_step;burn under roots of their own. */
#undef _FORTIFY_SOURCE
#include <setjmp.h>
#include <ucontext.h>
#include "case.h"

static _Alignas(16) char stacks[2][16 * 1024];
static jmp_buf main_place, task_places[2];

FRAME void transfer(jmp_buf from, jmp_buf to)
{
    if (_setjmp(from) == 0)
        _longjmp(to, 1);
}

FRAME void task_step(int self)
{
    transfer(task_places[self], main_place);
    burn(100);
}

FRAME void task(int self) { for (;;) task_step(self); }

FRAME void start(int which)
{
    ucontext_t context;
    CHECK(getcontext(&context) == 0);
    context.uc_stack = (stack_t){ .ss_sp = stacks[which], .ss_size = sizeof stacks[which] };
    makecontext(&context, (void (*)(void))task, 1, which);
    if (_setjmp(main_place) == 0)
        setcontext(&context);
}

FRAME void resume(int which)
{
    transfer(main_place, task_places[which]);
    burn(1);
}

int main(void)
{
    start(0);
    start(1);
    for (int i = 0; i < 40; i++)
        resume(i % 2);
    CHECK(burned == 4040);
    return 0;
}
