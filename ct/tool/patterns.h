/* The options that pick functions by a glob, applied to each function when it is first seen. */
#ifndef TOOL_PATTERNS_H
#define TOOL_PATTERNS_H

#include "model/code.h"

typedef enum {
    PATTERN_CALLERS,
    PATTERN_RECURSIONS,
    PATTERN_SKIP_FUNCTION,
    PATTERN_SKIP_OBJECT,
} PatternAction;

/* `argument` is the whole option, for messages. The texts are kept, not copied. */
void patterns_add(PatternAction action, const char *argument, const char *glob, uint32_t number);

/* Whether the options make the profile shaped (see model/shape.h). */
bool patterns_shape_profile(void);

void patterns_apply(Function *function);

#endif
