/* setcontext goes back up the same stack, ten times from a plain call and ten times out of a handler.
 * True tree: main;attempt;plain;leave, main;attempt;provoke, <signal SIGUSR1>;handler;leave and
 * main;attempt;recovered. */
#include <signal.h>
#include <ucontext.h>
#include "case.h"

static ucontext_t back;
static volatile int left;

FRAME void leave(void) { left = 1; setcontext(&back); }
FRAME void handler(int signo) { leave(); }
FRAME void plain(void) { leave(); }
FRAME void provoke(void) { raise(SIGUSR1); }
FRAME void recovered(void) { burn(100); }

FRAME void attempt(void (*body)(void))
{
    left = 0;
    getcontext(&back);
    if (!left)
        body();
    recovered();
}

int main(void)
{
    signal(SIGUSR1, handler);
    for (int i = 0; i < 20; i++)
        attempt(i % 2 ? plain : provoke);
    CHECK(burned == 2000);
    return 0;
}
