/* The program's heap: its live blocks, who owns them, and its size over the run.
 *
 * Only blocks that were allocated while collecting are known here, and only they make up the heap's size.
 * Blocks come from the allocator or from a *pool* that the program reports. Each pool has a Blocks of its
 * own, since its first block often has the address of the memory that the pool took from the allocator.
 *
 * A peak is noticed when the heap is about to shrink, or at a dump. So a block that heap_withdraw takes out
 * straight after its allocation is never part of one. */
#ifndef MODEL_HEAP_H
#define MODEL_HEAP_H

#include "model/heap/blocks.h"
#include "model/heap/owners.h"

enum { HEAP_MAX_SAMPLES = 1024 };

/* The heap's size in a period of the run. The last size holds until the next sample. */
typedef struct {
    uint64_t clock; /* of the first change */
    uint64_t highest, last;
} HeapSample;

typedef struct {
    Blocks blocks; /* the allocator's */
    Table pools;   /* the program's name for a pool -> its Blocks */
    Owners owners;
    Block *newest; /* by thread id: the last block that the thread allocated */
    uint32_t thread_limit;

    uint64_t live;
    uint64_t grown_at;         /* the clock when it last grew */
    uint64_t peak, peak_clock; /* in this part */

    HeapSample samples[HEAP_MAX_SAMPLES];
    uint32_t sample_count; /* at least 1 */
    uint32_t sample_shift; /* a sample covers clocks that differ only in this many low bits */
    uint64_t next_sample;  /* the clock from which a change starts another */
} Heap;

/* Thread ids are below `thread_limit`. */
void heap_init(Heap *heap, Recorder *recorder, uint32_t first_column, uint32_t thread_limit);
/* Counts start again from zero and the peak from the present size. Live blocks keep their owners. */
void heap_start_part(Heap *heap);
/* The same, but the live blocks are forgotten. */
void heap_forget(Heap *heap);

/* Counts an allocation. A block that is still known at its address was freed unseen, and ends here. */
void heap_allocate(Heap *heap, Blocks *blocks, const Block *block);
/* Counts the block at this address as freed, if there is one, and says whether there was. */
bool heap_free(Heap *heap, Blocks *blocks, Address address);
/* The thread has ended, or made an allocation that is not counted: its last block is not temporary. */
void heap_move_on(Heap *heap, uint32_t thread);

/* Takes the allocator's block at this address, if there is one, out of the table. It is still live. */
Block heap_take(Heap *heap, Address address);
/* One of these three comes next. The first counts the block as freed, the second takes it out of the heap's
 * size with no other effect, and the third puts it back. */
void heap_release(Heap *heap, const Block *block);
void heap_withdraw(Heap *heap, const Block *block);
void heap_restore(Heap *heap, const Block *block);

/* A pool's blocks. NULL for an unknown pool, unless `make` is set. */
Blocks *heap_pool(Heap *heap, uintptr_t pool, bool make);
/* Frees all the blocks of a pool. */
void heap_empty_pool(Heap *heap, uintptr_t pool);

/* Brings the peak and the last sample up to date. */
void heap_settle(Heap *heap);

#endif
