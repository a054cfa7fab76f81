/* --collect-heap: keeps the heap of model/heap/heap.h, and writes it in each part. It is fed by the calls of
 * the program's allocator (allocator_calls.h), and by the program's pools. */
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
