/* The requests of ctrace.h. Each is one row of the table in api.c. */
#ifndef TOOL_API_H
#define TOOL_API_H

#include "tool/valgrind/core.h"

/* Returns false if the request is not one of them. */
bool api_handle(ThreadId tid, const UWord *arguments, UWord *result);

#endif
