/* A handler edits its context, ten times in each of three ways: it steps over the trap, it makes the trapping
 * function call another (as Go's runtime does), or it returns from the trapping function.
 * True tree: main;step_over;trap;resumed, main;inject;trap;injected and ;trap;resumed, main;abandon;trap with no
 * child, and an `afterwards` under each of the three. */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>
#include "case.h"

static enum { STEP_OVER, INJECT, ABANDON } edit;

FRAME void resumed(void) { burn(100); }
FRAME void injected(void) { burn(200); }
FRAME void afterwards(void) { burn(400); }

void trap(void);
ASSEMBLY(trap, "push %rax; ud2; call resumed; pop %rax; ret");

FRAME void handler(int signo, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t *sp = (greg_t *)registers[REG_RSP];
    registers[REG_RIP] += 2;
    if (edit == INJECT) {
        *--sp = registers[REG_RIP];
        registers[REG_RIP] = (greg_t)injected;
    } else if (edit == ABANDON) {
        registers[REG_RIP] = sp[1];
        sp += 2;
    }
    registers[REG_RSP] = (greg_t)sp;
}

FRAME void step_over(void) { edit = STEP_OVER; trap(); afterwards(); }
FRAME void inject(void) { edit = INJECT; trap(); afterwards(); }
FRAME void abandon(void) { edit = ABANDON; trap(); afterwards(); }

int main(void)
{
    CHECK(sigaction(SIGILL, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = SA_SIGINFO }, NULL) == 0);
    for (int i = 0; i < 10; i++) {
        step_over();
        inject();
        abandon();
    }
    CHECK(burned == 16000);
    return 0;
}
