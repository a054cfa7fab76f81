/* The stack that the program starts with. The core builds it downwards from a fixed top, so every address on
 * it depends on the size of the environment, and with the addresses the costs of copying and of cache misses.
 */
#ifndef REPEAT_START_STACK_H
#define REPEAT_START_STACK_H

#include "tool/valgrind/core.h"

/* Before the first instruction: builds the stack again, upwards from a fixed stack pointer, with the bytes of
 * AT_RANDOM taken from the seed. */
void start_stack_rebuild(ThreadId tid);

typedef struct {
    Addr start, end;
} StackBounds;

/* The addresses that this stack can grow to fill. It stays mapped when the first thread has gone, as that has
 * in the child of another thread's fork. */
StackBounds start_stack_bounds(void);

#endif
