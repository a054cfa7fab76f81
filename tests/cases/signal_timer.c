/* A timer interrupts calls, returns, tail calls, PLT stubs, longjmps and coroutine switches wherever it happens to.
 * True tree: what it would be without the timer, beside <signal SIGALRM>;handler;tick. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include "case.h"

enum { ROUNDS = 50000 };
static volatile sig_atomic_t ticks;
static jmp_buf escape;
static ucontext_t main_context, task_context;
static _Alignas(16) char task_stack[64 * 1024];
static const char *volatile seven = "7";

FRAME void tick(void) { ticks++; }
FRAME void handler(int signo) { tick(); }
FRAME void parse(void) { CHECK(strtol(seven, NULL, 10) == 7); }
FRAME void jumper(void) { longjmp(escape, 1); }

FRAME void task(void)
{
    for (;;) {
        burn(1);
        swapcontext(&task_context, &main_context);
    }
}

FRAME void step(int round)
{
    if (setjmp(escape) == 0)
        jumper();
    if (round % 100 == 0)
        swapcontext(&main_context, &task_context);
    parse();
    burn(round % 7);
}

int main(void)
{
    CHECK(getcontext(&task_context) == 0);
    task_context.uc_stack = (stack_t){ .ss_sp = task_stack, .ss_size = sizeof task_stack };
    makecontext(&task_context, task, 0);
    signal(SIGALRM, handler);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 300 }, { 0, 300 } }, NULL) == 0);
    for (int i = 0; i < ROUNDS; i++)
        step(i);
    CHECK(ticks > 0);
    return 0;
}
