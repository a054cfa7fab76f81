/* Chooses the engine that runs the program's code, and gives each translation to it.
 *
 * The direct engine runs wherever it can. VEX takes over while instrumentation is on and an option needs it,
 * and while a debugger is attached. */
#ifndef TOOL_ENGINES_H
#define TOOL_ENGINES_H

#include "tool/valgrind/core.h"
#include "pub_tool_tooliface.h"

IRSB *engines_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                         const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                         IRType host_word);

#endif
