/* Client requests: Callgrind's, Cachegrind's, and the one that carries monitor commands. Those of ctrace.h
 * go on to api.h. */
#ifndef TOOL_REQUESTS_H
#define TOOL_REQUESTS_H

#include "tool/valgrind/core.h"

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result);

#endif
