/* Calls from generated code to the helpers of follow/transfer.h. */
#ifndef TOOL_HELPERS_H
#define TOOL_HELPERS_H

#include "tool/simulate/probes.h"

/* Adds a call of the helper to `probes->out`, with the Guest and up to two more arguments, which are NULL if
 * absent. If there is a tape, its stretch is closed first. `guard` is NULL if the call is always made. */
void helpers_add_call(Probes *probes, IRExpr *guard, const char *name, void *helper, IRExpr *first,
                      IRExpr *second);

#endif
