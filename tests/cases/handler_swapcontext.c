/* Two green threads take turns: the handler calls swapcontext, so each is parked inside a handler of its own.
 * True tree: main;step;burn, task;step;burn under a root of its own, and <signal SIGUSR1>;handler;back;burn. */
#include <signal.h>
#include <ucontext.h>
#include "case.h"

static _Alignas(16) char task_stack[64 * 1024];
static ucontext_t contexts[2];
static int running;

FRAME void back(void) { burn(1); }

FRAME void handler(int signo)
{
    running = !running;
    swapcontext(&contexts[!running], &contexts[running]);
    back();
}

FRAME void step(void)
{
    raise(SIGUSR1);
    burn(100);
}

FRAME void task(void) { for (;;) step(); }

int main(void)
{
    CHECK(getcontext(&contexts[1]) == 0);
    contexts[1].uc_stack = (stack_t){ .ss_sp = task_stack, .ss_size = sizeof task_stack };
    makecontext(&contexts[1], task, 0);
    signal(SIGUSR1, handler);
    for (int i = 0; i < 20; i++)
        step();
    CHECK(burned == 39 * 101);
    return 0;
}
