/* The cold part of `first` ends in a call that never returns, and the cold part of `second` follows it in memory.
 * True tree: main;first;rare and ;give_up, then main;second;rare and ;give_up, five times each. */
#include <setjmp.h>
#include "case.h"

static jmp_buf escape;
static volatile int failing = 1;

FRAME __attribute__((cold)) void rare(void) { burn(100); }
FRAME __attribute__((cold, noreturn)) void give_up(void) { longjmp(escape, 1); }

#define BODY       \
    burn(1);       \
    if (failing) { \
        rare();    \
        give_up(); \
    }              \
    burn(1);

FRAME void first(void) { BODY }
FRAME void second(void) { BODY }

int main(void)
{
    for (volatile int i = 0; i < 10; i++)
        if (setjmp(escape) == 0)
            (i % 2 ? second : first)();
    CHECK(burned == 1010);
    return 0;
}
