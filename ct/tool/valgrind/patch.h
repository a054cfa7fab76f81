/* Sends the calls of one of the core's functions to one of the tool's, by writing a jump over its first
 * bytes.
 *
 * Unlike a linker's --wrap, that also catches calls from within the function's own file, and those in a core
 * that was built with link-time optimisation. It misses a copy that the compiler has inlined, and the system
 * may forbid it, so a run must stay correct if a patch has no effect. */
#ifndef TOOL_PATCH_H
#define TOOL_PATCH_H

#include "tool/valgrind/core.h"

typedef struct {
    void *function, *replacement;
    bool is_applied;
    UChar saved[8];
} Patch;

/* The two functions must have one type. */
#define PATCH(core_function, own_function)                                                                   \
    {                                                                                                        \
        .function = (core_function), .replacement = 1 ? (own_function) : (core_function)                     \
    }

/* Applies the patch, or with `wanted` false restores the function, so that the tool can call the original.
 * Returns whether the patch was applied before. */
bool patch_set(Patch *patch, bool wanted);

#endif
