/* Takes writes of registers out of a block where nothing can read them. VEX looks no further than the block's
 * exits, so in a typical block these are most of the stores.
 *
 * - The flags, if the code that follows sets them anew (flag_use.h), unless `exact_flags` is asked for.
 * - The instruction pointer, except before what can fault or call a helper. The block is entered with a stale
 *   one (exits.h), and gets a write of `start` if it needs that. */
#ifndef TOOL_AMD64_DEAD_WRITES_H
#define TOOL_AMD64_DEAD_WRITES_H

#include "tool/valgrind/ir.h"

void dead_writes_remove(IRSB *block, Addr start, bool exact_flags);

#endif
