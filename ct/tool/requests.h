/* Client requests: Callgrind's, Cachegrind's, and the one that carries monitor commands. Those of ctrace.h
 * go on to api.h. */
#ifndef TOOL_REQUESTS_H
#define TOOL_REQUESTS_H

#include "tool/valgrind/core.h"

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result);

/* What a request or a monitor command does to switch instrumentation. The clock must have been charged. */
void requests_switch_instrumentation(bool on);

#endif
