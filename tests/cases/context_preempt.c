/* Two green threads take turns: the handler swaps the registers in its context and returns.
 * True tree: main;step;burn, and task;step;burn under a root of its own. */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>
#include "case.h"

static _Alignas(16) char task_stack[64 * 1024];
static greg_t waiting[REG_RIP + 1];

FRAME void handler(int signo, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    for (int i = 0; i <= REG_RIP; i++) {
        greg_t running = registers[i];
        registers[i] = waiting[i];
        waiting[i] = running;
    }
}

FRAME void step(void)
{
    raise(SIGUSR1);
    burn(100);
}

FRAME void task(void) { for (;;) step(); }

int main(void)
{
    waiting[REG_RIP] = (greg_t)task;
    waiting[REG_RSP] = (greg_t)(task_stack + sizeof task_stack - 8);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = SA_SIGINFO }, NULL) == 0);
    for (int i = 0; i < 20; i++)
        step();
    CHECK(burned == 3900);
    return 0;
}
