/* The jumps between translations, on amd64.
 *
 * VEX ends a block with a jump over an exit and a second exit, each of which stores the guest's instruction
 * pointer before it jumps. Its event check, too, is a jump that is always taken. Here each becomes one jump,
 * to a *stub* after the block that holds VEX's own code. When the core chains a stub to a block, the jump is
 * pointed straight at that block.
 *
 * Such a block is entered with a stale instruction pointer, and has to set it itself (dead_writes.h).
 *
 * `offset` is that of `code` in the block. */
#ifndef TOOL_AMD64_EXITS_H
#define TOOL_AMD64_EXITS_H

#include "tool/valgrind/core.h"

/* Makes room for the new event check in every block. Call before the first translation, or never. */
void exits_init(void);

/* The block being translated, which starts at this guest address, is to get the new form. With 0 it keeps
 * VEX's. */
void exits_begin(Addr start);

/* Rewrites an instruction if it is the event check or a direct exit, and returns its length. */
Int exits_rewrite(UChar *code, Int length, Int offset);

/* Whether the instruction is a conditional direct exit. */
bool exits_is_conditional(const UChar *code, Int length);
/* Writes such an exit, at `code`, as a jump with no condition. Returns the end. */
UChar *exits_put_jump(UChar *code, Int offset, const UChar *exit, Int length);

#endif
