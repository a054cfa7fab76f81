/* The options that pick functions by a glob, applied to each function when it is first seen.
 *
 * A glob is tried on the function's own name and on the one that Callgrind would give it, which may have
 * @@VERSION or be "(below main)" or an address. --collect-in, which Callgrind lacks, also takes a C++ name
 * without its parameters, as reports show it. */
#ifndef TOOL_PATTERNS_H
#define TOOL_PATTERNS_H

#include "model/code.h"

typedef enum {
    PATTERN_TOGGLE,
    PATTERN_COLLECT,
    PATTERN_DUMP_BEFORE,
    PATTERN_ZERO_BEFORE,
    PATTERN_DUMP_AFTER,
    /* These shape the profile. */
    PATTERN_CALLERS,
    PATTERN_RECURSIONS,
    PATTERN_SKIP_FUNCTION,
    PATTERN_SKIP_OBJECT,
} PatternAction;

/* Bits of Function.watched. The others are free. */
enum {
    WATCH_TOGGLE = 1 << PATTERN_TOGGLE,
    WATCH_COLLECT = 1 << PATTERN_COLLECT,
    WATCH_DUMP_BEFORE = 1 << PATTERN_DUMP_BEFORE,
    WATCH_ZERO_BEFORE = 1 << PATTERN_ZERO_BEFORE,
    WATCH_DUMP_AFTER = 1 << PATTERN_DUMP_AFTER,
    WATCH_PATTERNS = (1 << PATTERN_CALLERS) - 1,
};

/* `argument` is the whole option, for messages. The texts are kept, not copied. */
void patterns_add(PatternAction action, const char *argument, const char *glob, uint32_t number);

/* Whether the options make the profile shaped (see model/shape.h). */
bool patterns_shape_profile(void);

/* `entry` is the function's run-time address. */
void patterns_apply(Function *function, Address entry);

/* Warns of each pattern that has matched nothing, with the names that come nearest. */
void patterns_warn_unmatched(void);
/* After a fork. The child leaves those warnings to its parent. */
void patterns_note_fork(bool in_child);
/* A digit for each pattern that says whether it has matched, for Options.matched in a program that this one
 * starts. To be given back with host_release. */
char *patterns_matched(void);

#endif
