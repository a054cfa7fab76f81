#include "tool/patterns.h"

#include "tool/objects.h"
#include "tool/options.h"
#include "pub_tool_seqmatch.h"

typedef struct {
    PatternAction action;
    const char *argument, *glob;
    uint32_t number;
} Pattern;

static ARRAY(Pattern) patterns;

void patterns_add(PatternAction action, const char *argument, const char *glob, uint32_t number)
{
    array_push(&patterns, (Pattern){action, argument, glob, number});
}

bool patterns_shape_profile(void)
{
    return patterns.count || options.separate_threads || options.separate_callers ||
           options.separate_recursions > 1;
}

void patterns_apply(Function *function)
{
    function->callers = options.separate_callers;
    function->recursions = options.separate_recursions;
    for (const Pattern *pattern = patterns.items; pattern < patterns.items + patterns.count; pattern++) {
        const char *text = pattern->action == PATTERN_SKIP_OBJECT ? function->object->path : function->name;
        if (!VG_(string_match)(pattern->glob, text))
            continue;
        switch (pattern->action) {
        case PATTERN_CALLERS:
            function->callers = pattern->number;
            break;
        case PATTERN_RECURSIONS:
            function->recursions = pattern->number;
            break;
        case PATTERN_SKIP_FUNCTION:
        case PATTERN_SKIP_OBJECT:
            function->skipped = true;
            break;
        }
    }
    if (!function->recursions)
        function->recursions = 1;
}
