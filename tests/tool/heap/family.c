/* The malloc family. test_heap_allocators.py has the counts that each function must get. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SCENE __attribute__((noinline)) void

void *volatile kept;
volatile size_t too_much = SIZE_MAX / 2;

static void *need(void *block)
{
    if (!block)
        abort();
    return kept = block;
}

static void need_failure(const void *block)
{
    if (block)
        abort();
}

SCENE temporaries(void)
{
    for (int i = 0; i < 100; i++)
        free(need(malloc(24)));
}

/* Only the second block is freed before the next allocation. */
SCENE nested_pair(void)
{
    void *outer = need(malloc(10)), *inner = need(calloc(3, 7));
    free(inner);
    free(outer);
}

SCENE aligned(void)
{
    void *block;
    if (posix_memalign(&block, 256, 1000))
        abort();
    need(aligned_alloc(64, 128));
    need(memalign(4096, 30));
    free(need(valloc(5)));
    free(block);
}

SCENE resized(void)
{
    void *block = need(realloc(NULL, 10));
    block = need(realloc(block, 12));
    block = need(realloc(block, 300000));
    need(reallocarray(block, 5, 8));
}

SCENE failures(void)
{
    void *block = need(malloc(7)), *untouched = block;
    need_failure(malloc(too_much));
    need_failure(calloc(too_much + 1, 2));
    need_failure(realloc(block, too_much));
    need_failure(reallocarray(block, too_much + 1, 2));
    if (!posix_memalign(&untouched, 3, 8))
        abort();
    free(NULL);
}

SCENE through_library(void)
{
    need(strdup("twelve bytes"));
}

__attribute__((noinline)) void *tail_caller(size_t size)
{
    return malloc(size);
}

SCENE through_pointer(void)
{
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    release(need(allocate(11)));
}

/* The highest that the heap gets. The scenes before it have freed all that they took. */
SCENE highest(void)
{
    void *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = need(malloc(1 << 20));
    for (int i = 0; i < 4; i++)
        free(blocks[i]);
}

int main(void)
{
    temporaries();
    nested_pair();
    through_pointer();
    need(tail_caller(9));
    highest();
    aligned();
    resized();
    failures();
    through_library();
    return 0;
}
