/* The symbol of an indirect function, such as glibc's strlen, is that of its *resolver*. The dynamic linker
 * calls the resolver to choose a version for the CPU, and the program's calls go straight to that version. So
 * when --trace-calls names a resolver, the function that it returns is traced in its place. */
#ifndef TOOL_CALLS_RESOLVERS_H
#define TOOL_CALLS_RESOLVERS_H

#include "model/code.h"

/* If the function is a resolver that was to be traced, gives it WATCH_RESOLVER instead. */
void resolvers_consider(Function *function);
/* Such a function has returned this address. */
void resolvers_follow(const Function *resolver, Address chosen);

#endif
