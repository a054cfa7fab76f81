/* A timer's handler stops and starts instrumentation, so the stack of a loop of library calls is found again by
 * unwinding wherever the signal came, which is at times in the PLT stub.
 * True tree: main;loop;labs, with nothing between the last two. */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <valgrind/callgrind.h>
#include "case.h"

static volatile int ticks;

FRAME void tick(int number)
{
    burn(rand() % 50); /* so that time slices do not keep ending in one place */
    if (ticks++ % 2)
        CALLGRIND_START_INSTRUMENTATION;
    else
        CALLGRIND_STOP_INSTRUMENTATION;
}

FRAME void loop(void)
{
    while (ticks < 100)
        burned = labs(ticks);
}

int main(void)
{
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    loop();
    signal(SIGALRM, SIG_IGN);
    return 0;
}
