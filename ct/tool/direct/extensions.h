/* Explains an instruction that only the direct engine can run, when VEX has met it. */
#ifndef TOOL_EXTENSIONS_H
#define TOOL_EXTENSIONS_H

#include "tool/valgrind/ir.h"

/* Makes the block print that explanation as it ends. `obstacle` is kept, and names an option or a debugger.
 */
void extensions_add_explanation(IRSB *block, Addr address, const char *obstacle);

#endif
