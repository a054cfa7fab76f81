#include "model/heap/heap.h"

static inline uint64_t now(const Heap *heap)
{
    return heap->owners.recorder->clock;
}

static inline HeapSample *last_sample(Heap *heap)
{
    return &heap->samples[heap->sample_count - 1];
}

void heap_init(Heap *heap, Recorder *recorder, uint32_t first_column, uint32_t thread_limit)
{
    owners_init(&heap->owners, recorder, first_column);
    heap->newest = host_allocate(thread_limit * sizeof *heap->newest);
    heap->thread_limit = thread_limit;
    heap_start_part(heap);
}

void heap_start_part(Heap *heap)
{
    for (uint32_t id = 1; id < heap->owners.all.count; id++) {
        uint64_t *counts = heap->owners.all.items[id].counts;
        counts[HEAP_ALLOCS] = counts[HEAP_BYTES] = counts[HEAP_TEMPORARY] = 0;
    }
    heap->owners.peak_number++;
    heap->peak = heap->live;
    heap->peak_clock = now(heap);
    heap->samples[0] = (HeapSample){now(heap), heap->live, heap->live};
    heap->sample_count = 1;
    heap->sample_shift = 0;
    heap->next_sample = now(heap) + 1;
}

static void end_pool(Blocks *blocks, void (*visit)(const Block *, void *), Heap *heap)
{
    if (blocks)
        blocks_clear(blocks, visit, heap);
    host_release(blocks);
}

void heap_forget(Heap *heap)
{
    blocks_clear(&heap->blocks, NULL, NULL);
    for (size_t i = 0; i < heap->pools.capacity; i++)
        end_pool(heap->pools.entries[i].value, NULL, heap);
    table_clear(&heap->pools);
    owners_clear(&heap->owners);
    for (uint32_t thread = 0; thread < heap->thread_limit; thread++)
        heap_move_on(heap, thread);
    heap->live = 0;
    heap_start_part(heap);
}

static inline void note_size(Heap *heap)
{
    if (heap->live <= last_sample(heap)->highest)
        return;
    last_sample(heap)->highest = heap->live;
    if (heap->live > heap->peak) {
        heap->peak = heap->live;
        heap->peak_clock = heap->grown_at;
        heap->owners.peak_number++;
    }
}

void heap_settle(Heap *heap)
{
    note_size(heap);
    last_sample(heap)->last = heap->live;
}

/* Doubles the period that a sample covers, and joins those that now share one. */
static void coarsen(Heap *heap)
{
    uint32_t shift = ++heap->sample_shift, count = heap->sample_count;
    heap->sample_count = 1;
    for (const HeapSample *sample = heap->samples + 1; sample < heap->samples + count; sample++) {
        HeapSample *kept = last_sample(heap);
        if (sample->clock >> shift != kept->clock >> shift) {
            heap->samples[heap->sample_count++] = *sample;
        } else {
            kept->highest = sample->highest > kept->highest ? sample->highest : kept->highest;
            kept->last = sample->last;
        }
    }
}

static void add_sample(Heap *heap)
{
    heap_settle(heap);
    while (heap->sample_count == HEAP_MAX_SAMPLES)
        coarsen(heap);
    heap->samples[heap->sample_count++] = (HeapSample){.clock = now(heap)};
    heap->next_sample = ((now(heap) >> heap->sample_shift) + 1) << heap->sample_shift;
}

static inline void begin_change(Heap *heap)
{
    if (LIKELY_FALSE(now(heap) >= heap->next_sample))
        add_sample(heap);
}

static inline Owner *subtract(Heap *heap, const Block *block)
{
    Owner *owner = owners_get(&heap->owners, block->owner);
    REQUIRE(owner->blocks && owner->counts[HEAP_LIVE] >= block->size);
    owner->blocks--;
    owner->counts[HEAP_LIVE] -= block->size;
    heap->live -= block->size;
    return owner;
}

static inline void count_free(Heap *heap, const Block *block)
{
    begin_change(heap);
    note_size(heap);
    Owner *owner = subtract(heap, block);
    const Block *newest = &heap->newest[owner->thread];
    owner->counts[HEAP_TEMPORARY] += newest->address == block->address && newest->owner == block->owner;
}

static inline void count_allocation(Heap *heap, const Block *block)
{
    begin_change(heap);
    Owner *owner = owners_get(&heap->owners, block->owner);
    owner->counts[HEAP_ALLOCS]++;
    owner->counts[HEAP_BYTES] += block->size;
    owner->counts[HEAP_LIVE] += block->size;
    owner->blocks++;
    heap->live += block->size;
    heap->grown_at = now(heap);
    heap->newest[owner->thread].address = block->address;
    heap->newest[owner->thread].owner = block->owner;
}

void heap_allocate(Heap *heap, Blocks *blocks, const Block *block)
{
    Block gone = blocks_put(blocks, block);
    if (LIKELY_FALSE(gone.owner))
        count_free(heap, &gone);
    count_allocation(heap, block);
}

bool heap_free(Heap *heap, Blocks *blocks, Address address)
{
    Block block = blocks_take(blocks, address);
    if (block.owner)
        count_free(heap, &block);
    return block.owner;
}

void heap_move_on(Heap *heap, uint32_t thread)
{
    heap->newest[thread].owner = 0;
}

Block heap_take(Heap *heap, Address address)
{
    return blocks_take(&heap->blocks, address);
}

void heap_release(Heap *heap, const Block *block)
{
    if (block->owner)
        count_free(heap, block);
}

void heap_withdraw(Heap *heap, const Block *block)
{
    if (block->owner)
        subtract(heap, block);
}

void heap_restore(Heap *heap, const Block *block)
{
    if (!block->owner)
        return;
    Block replaced = blocks_put(&heap->blocks, block);
    heap_release(heap, &replaced);
}

Blocks *heap_pool(Heap *heap, uintptr_t pool, bool make)
{
    Blocks *blocks = table_get(&heap->pools, pool, 0);
    if (!blocks && make) {
        blocks = host_allocate(sizeof *blocks);
        table_put(&heap->pools, pool, 0, blocks);
    }
    return blocks;
}

static void release_visited(const Block *block, void *heap)
{
    heap_release(heap, block);
}

void heap_empty_pool(Heap *heap, uintptr_t pool)
{
    end_pool(heap_pool(heap, pool, false), release_visited, heap);
    table_remove(&heap->pools, pool, 0);
}
