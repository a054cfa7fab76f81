/* Eight tasks on adjacent stacks of STACK_BYTES each take turns through a hand-written switch, whose last
 * instruction is LEAVE. Task n first goes n calls deep.
 * True tree: main;resume;burn, with task;descend..;task_step;burn under roots of their own. */
#include "case.h"

enum { TASKS = 8, STACK_WORDS = STACK_BYTES / sizeof(void *), SAVED_REGISTERS = 6 };
static _Alignas(16) void *stacks[TASKS][STACK_WORDS];
static void **main_sp, **task_sps[TASKS];
static int running;

#define BY_RET "ret"
#define BY_JMP "pop %rax; jmp *%rax"

void switch_stack(void ***save, void **load);
ASSEMBLY(switch_stack, "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
                       "mov %rsp, (%rdi); mov %rsi, %rsp\n"
                       "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n" LEAVE);

FRAME void task_step(void)
{
    switch_stack(&task_sps[running], main_sp);
    burn(100);
}

FRAME void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        task_step();
    burn(0);
}

FRAME void task(void) { for (;;) descend(running); }

FRAME void resume(void)
{
    switch_stack(&main_sp, task_sps[running]);
    burn(1);
}

int main(void)
{
    for (int i = 0; i < TASKS; i++) {
        stacks[i][STACK_WORDS - 2] = (void *)task;
        task_sps[i] = &stacks[i][STACK_WORDS - 2 - SAVED_REGISTERS];
    }
    for (int i = 0; i < 10 * TASKS; i++) {
        running = i * 3 % TASKS;
        resume();
    }
    CHECK(burned == 80 + 7200);
    return 0;
}
