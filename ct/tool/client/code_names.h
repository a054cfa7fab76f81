/* The requests that name generated code and forget it again. code/named_code.h keeps the names. */
#ifndef TOOL_CODE_NAMES_H
#define TOOL_CODE_NAMES_H

#include "tool/client/client.h"

Word code_names_add(const Request *request);
Word code_names_forget(const Request *request);

#endif
