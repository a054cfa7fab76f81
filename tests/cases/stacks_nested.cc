// Each of twelve coroutines has its stack in a frame of the one before, and catches an exception between switches.
// True tree: level;resume;burn and level;attempt;recovered under roots of their own, and main;resume;burn.
#include <ucontext.h>
#include "case.h"

enum { LEVELS = 12, ROOM = 32 * 1024 };
static ucontext_t contexts[LEVELS + 1];

FRAME void level(int depth);
FRAME void thrower() { throw 7; }
FRAME void recovered() { burn(100); }

FRAME void attempt()
{
    try {
        thrower();
    } catch (int) {
        recovered();
    }
}

FRAME void prepare(int depth, void *stack)
{
    CHECK(getcontext(&contexts[depth]) == 0);
    contexts[depth].uc_stack.ss_sp = stack;
    contexts[depth].uc_stack.ss_size = (LEVELS + 1 - depth) * ROOM;
    makecontext(&contexts[depth], (void (*)())level, 1, depth);
}

FRAME void resume(int depth)
{
    swapcontext(&contexts[depth - 1], &contexts[depth]);
    burn(1);
}

FRAME void level(int depth)
{
    if (depth < LEVELS)
        prepare(depth + 1, __builtin_alloca((LEVELS - depth) * ROOM));
    for (;;) {
        if (depth < LEVELS)
            resume(depth + 1);
        attempt();
        swapcontext(&contexts[depth], &contexts[depth - 1]);
    }
}

int main()
{
    char stack[LEVELS * ROOM];
    prepare(1, stack);
    for (int i = 0; i < 5; i++)
        resume(1);
    CHECK(burned == 5 * LEVELS * 101);
}
