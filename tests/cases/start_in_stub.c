/* A timer's handler stops and starts instrumentation, so the stack of a loop of library calls is found again by
 * unwinding wherever the signal came, which is at times in the PLT stub.
 * True tree: main;loop;labs, with nothing between the last two. */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <valgrind/callgrind.h>
#include "case.h"

enum { TICKS = 100 };

static volatile int ticks;

/* One tick at a time, or a slow machine would never leave the handler. */
static void set_timer(void) { setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 5000}}, NULL); }

FRAME void tick(int number)
{
    burn(rand() % 50); /* so that time slices do not keep ending in one place */
    if (ticks++ % 2)
        CALLGRIND_START_INSTRUMENTATION;
    else
        CALLGRIND_STOP_INSTRUMENTATION;
    if (ticks < TICKS)
        set_timer();
}

FRAME void loop(void)
{
    while (ticks < TICKS)
        burned = labs(ticks);
}

int main(void)
{
    signal(SIGALRM, tick);
    set_timer();
    loop();
    return 0;
}
