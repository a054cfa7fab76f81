/* 100 coroutines on heap stacks, resumed in turn: a million switches with little work between them. */
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { COROUTINES = 100, ROUNDS = 5000, STACK_BYTES = 64 * 1024 };

static ucontext_t scheduler, coroutines[COROUTINES];
static unsigned long checksum;

__attribute__((noinline)) static void step(int self, int round)
{
    char text[32];
    checksum += snprintf(text, sizeof text, "%d/%d", self, round);
    swapcontext(&coroutines[self], &scheduler);
    checksum += text[0];
}

static void body(int self)
{
    for (int round = 0;; round++)
        step(self, round);
}

static void create(int self)
{
    getcontext(&coroutines[self]);
    coroutines[self].uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    makecontext(&coroutines[self], (void (*)(void))body, 1, self);
}

int main(void)
{
    for (int i = 0; i < COROUTINES; i++)
        create(i);
    for (int turn = 0; turn < ROUNDS * COROUTINES; turn++)
        swapcontext(&scheduler, &coroutines[turn % COROUTINES]);
    printf("%lu\n", checksum);
}
