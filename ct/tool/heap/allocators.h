/* The functions that allocate and free, known by their symbols, and what their arguments mean. */
#ifndef TOOL_ALLOCATORS_H
#define TOOL_ALLOCATORS_H

#include "tool/valgrind/core.h"

typedef enum {
    ALLOCATOR_FREES,
    ALLOCATOR_RETURNS,     /* the new block, or NULL */
    ALLOCATOR_STORES,      /* the new block through its first argument, and returns 0 if it did */
    ALLOCATOR_COPIES_TEXT, /* returns a string, whose length gives the block's size */
    ALLOCATOR_IN_PLACE,    /* resizes its block without moving it, and returns the size that it now has */
} AllocatorKind;

typedef struct Allocator {
    AllocatorKind kind;
    /* Positions of arguments, from 1, or 0 for none. The bytes asked for are `size` times `count`. */
    uint8_t block, size, count;
    bool is_replaceable; /* programs write their own, as they do for `operator new` */
    bool is_malloc;
} Allocator;

/* Says whether a raw symbol, which may have a version, names such a function. */
bool allocators_find(const char *symbol, Allocator *allocator);

#endif
