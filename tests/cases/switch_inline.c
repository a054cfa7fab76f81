/* The switch is inlined into both sides, so neither a call nor a return goes with it.
 * True tree: main;resume;burn, with task;task_step;burn under a root of its own. */
#include "case.h"

typedef struct { void *ip, *sp, *bp; } Place;
static _Alignas(16) char task_stack[16 * 1024];
static Place main_place, task_place;

static inline __attribute__((always_inline)) void transfer(Place *from, Place *to)
{
    __asm__ volatile("lea 1f(%%rip), %%rax; mov %%rax, (%0); mov %%rsp, 8(%0); mov %%rbp, 16(%0)\n"
                     "mov 8(%1), %%rsp; mov 16(%1), %%rbp; jmp *(%1)\n1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "memory");
}

FRAME void task_step(void)
{
    transfer(&task_place, &main_place);
    burn(100);
}

FRAME void task(void) { for (;;) task_step(); }

FRAME void resume(void)
{
    transfer(&main_place, &task_place);
    burn(1);
}

int main(void)
{
    task_place = (Place){ .ip = (void *)task, .sp = task_stack + sizeof task_stack - 8 };
    for (int i = 0; i < 20; i++)
        resume();
    CHECK(burned == 1920);
    return 0;
}
