/* Gets the signature (common/signature.h) of a traced function. */
#ifndef TOOL_CALLS_SIGNATURES_H
#define TOOL_CALLS_SIGNATURES_H

#include "common/signature.h"

#include "model/code.h"

/* At the function's first call. Without DWARF, the signature shows the registers. With --private=yes, it has
 * no values. It lasts for the whole run. */
struct signature *signatures_get(const Function *function);

#endif
