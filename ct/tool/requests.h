/* Client requests. */
#ifndef TOOL_REQUESTS_H
#define TOOL_REQUESTS_H

#include "tool/core.h"

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result);

#endif
