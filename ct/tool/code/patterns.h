/* The options that pick functions by a glob, applied to each function when it is first seen.
 *
 * A glob is tried on the function's own name, on its aliases, and on the name that Callgrind would give it,
 * which may have @@VERSION or be "(below main)" or an address. A pattern may also be one of those names as a
 * report prints it. */
#ifndef TOOL_PATTERNS_H
#define TOOL_PATTERNS_H

#include "tool/run/options.h"

#include "model/code.h"

/* Bits of Function.watched. The others are free. */
enum {
    WATCH_TOGGLE = 1 << PATTERN_TOGGLE,
    WATCH_COLLECT = 1 << PATTERN_COLLECT,
    WATCH_DUMP_BEFORE = 1 << PATTERN_DUMP_BEFORE,
    WATCH_ZERO_BEFORE = 1 << PATTERN_ZERO_BEFORE,
    WATCH_DUMP_AFTER = 1 << PATTERN_DUMP_AFTER,
    WATCH_PATTERNS = (1 << PATTERN_TRACE) - 1, /* all of the above */
    WATCH_TRACE = 1 << PATTERN_TRACE,
    WATCH_TIMED_LOOP = 7 << 13, /* a number; see client/timed_loop.c */
    WATCH_HEAP = 1 << 16,       /* see heap/allocator_calls.h */
    WATCH_LOADER = 1 << 17,     /* see client/loader_costs.c */
    WATCH_RESOLVER = 1 << 18,   /* see calls/resolvers.h */
};

void patterns_apply(Function *function);

typedef ARRAY(const char *) Texts;

/* "--collect-in=a also matches b", for the first few times that a pattern picked code with other names. */
const Texts *patterns_shared_code(void);

#endif
