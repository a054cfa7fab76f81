#include "tool/calls/resolvers.h"

#include "tool/code/code_map.h"
#include "tool/code/objects.h"
#include "tool/code/patterns.h"
#include "tool/run/state.h"

void resolvers_consider(Function *function)
{
    if (function->watched & WATCH_TRACE && function->kind == FUNCTION_CODE &&
        symbols_is_resolver(&function->object->symbols, function->offset.value))
        function->watched ^= WATCH_TRACE | WATCH_RESOLVER;
}

void resolvers_follow(const Function *resolver, Address chosen)
{
    if (!code_map_is_described(chosen)) {
        core_warn("--trace-calls cannot follow %s to the version that it has chosen", resolver->name);
        return;
    }
    size_t known = recorder.code.functions.count;
    Function *version = code_map_find(chosen, NULL).function;
    /* The calls of a function that has run may be on the fast path, and would then go unseen. */
    if (version->id >= known && !(version->watched & WATCH_HEAP))
        version->watched |= WATCH_TRACE;
    if (!(version->watched & WATCH_TRACE))
        core_warn("the calls of %s go to %s; give that name to --trace-calls", resolver->name, version->name);
}
