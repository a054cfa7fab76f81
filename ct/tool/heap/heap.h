/* --collect-heap: follows the calls of the program's own allocator, and feeds model/heap/heap.h.
 *
 * The allocator's functions are watched. Of those that are open on a stack only the outermost counts, so
 * `new` calling malloc is one allocation. A block is counted when that call returns it, at the instruction
 * that made the call. A free counts when it is called, since from then on another thread can be given the
 * same address. */
#ifndef TOOL_HEAP_H
#define TOOL_HEAP_H

#include "tool/valgrind/core.h"

#include "model/code.h"

/* For the pools that a program reports. All do nothing without --collect-heap. */

/* The recorder's thread, which has a stack, has made the request that ends at `request`. */
void heap_pool_allocated(UWord pool, Address block, uint64_t size, Address request);
void heap_pool_freed(UWord pool, Address block);
void heap_pool_emptied(UWord pool);
/* This block of the allocator's is a pool's memory, and so no longer part of the heap's size. */
void heap_pool_took(Address block);

#endif
