/* Calls a function on another stack, which returns, ten times from each of two callers.
 * True tree: main;first;afterwards and main;second;afterwards, with visitor;burn under a root of its own. */
#include "case.h"

static _Alignas(16) char other_stack[16 * 1024];

void call_on_stack(void (*function)(void), void *top);
ASSEMBLY(call_on_stack, "push %rbp; mov %rsp, %rbp; mov %rsi, %rsp; call *%rdi; mov %rbp, %rsp; pop %rbp; ret");

FRAME void visitor(void) { burn(100); }
FRAME void afterwards(void) { burn(10); }
FRAME void first(void) { call_on_stack(visitor, other_stack + sizeof other_stack); afterwards(); }
FRAME void second(void *top) { call_on_stack(visitor, top); afterwards(); }

int main(void)
{
    _Alignas(16) char local_stack[16 * 1024];
    for (int i = 0; i < 10; i++) {
        first();
        second(local_stack + sizeof local_stack);
    }
    CHECK(burned == 2200);
    return 0;
}
