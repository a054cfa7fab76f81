/* Turns the calls of the program's allocator into allocations and frees.
 *
 * The allocator's functions are watched. Of those that are open on a stack only the outermost counts, so
 * `new` calling malloc is one allocation. A block is counted when that call returns it, at the instruction
 * that made the call. A free counts when it is called, since from then on another thread can be given the
 * same address. */
#ifndef TOOL_ALLOCATOR_CALLS_H
#define TOOL_ALLOCATOR_CALLS_H

#include "model/heap/heap.h"

void allocator_calls_start(Heap *fed);
/* Watches the function if this symbol of it names an allocator. */
void allocator_calls_consider(Function *function, const char *symbol);

/* Whether an allocating function has been called at all, and whether one is open on the running stack. */
bool allocator_calls_were_seen(void);
bool allocator_calls_are_open(void);

/* The heap is about to forget its blocks, and so also those that are being resized. */
void allocator_calls_forget_blocks(void);

#endif
