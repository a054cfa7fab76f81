/* Four tasks on adjacent stacks of 192 bytes hand over directly to one another, in both directions, and all stop
 * in the same functions.
 * True tree: each task_N;task_step;burn under a root of its own. */
#include "case.h"

enum { TASKS = 4, STACK_WORDS = 24, SAVED_REGISTERS = 6, TURNS = 60 };
static _Alignas(16) void *stacks[TASKS][STACK_WORDS];
static void **sps[TASKS + 1];
static int running = TASKS, turn;

void switch_stack(void ***save, void **load);
ASSEMBLY(switch_stack, "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
                       "mov %rsp, (%rdi); mov %rsi, %rsp\n"
                       "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

FRAME void task_step(void)
{
    static const int order[] = { 3, 2, 1, 0, 1, 2 };
    int from = running;
    running = turn < TURNS ? order[turn++ % 6] : TASKS;
    switch_stack(&sps[from], sps[running]);
    burn(100);
}

FRAME void task_0(void) { for (;;) task_step(); }
FRAME void task_1(void) { for (;;) task_step(); }
FRAME void task_2(void) { for (;;) task_step(); }
FRAME void task_3(void) { for (;;) task_step(); }

int main(void)
{
    void (*bodies[TASKS])(void) = { task_0, task_1, task_2, task_3 };
    for (int i = 0; i < TASKS; i++) {
        stacks[i][STACK_WORDS - 2] = (void *)bodies[i];
        sps[i] = &stacks[i][STACK_WORDS - 2 - SAVED_REGISTERS];
    }
    task_step();
    CHECK(burned == (TURNS - TASKS + 1) * 100);
    return 0;
}
