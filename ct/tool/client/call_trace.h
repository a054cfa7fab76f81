/* The program's own view of its stack. It is a copy of the shadow stack, so nothing is unwound, and no lock
 * or state of the program is involved. */
#ifndef TOOL_CALL_TRACE_H
#define TOOL_CALL_TRACE_H

#include "tool/client/client.h"

Word call_trace_get(const Request *request);
Word call_trace_describe(const Request *request);

#endif
