/* Faster code than plain IR gives, and less time to translate it.
 *
 * On every architecture, the linker routes VEX's checks and its tidying after the tool through shortcuts.c,
 * which skips them. The rest is for amd64, and is in that folder. Each shortcut has a plain equivalent, which
 * is used on other architectures and under --sanity-level=2. */
#ifndef TOOL_SHORTCUTS_H
#define TOOL_SHORTCUTS_H

#include "tool/valgrind/ir.h"

void shortcuts_init(void);
/* Every block must end up here, instrumented or not. `start` is its guest address, before redirection.
 * Without `exact_flags`, flags that the program will not read may be left stale. That is safe only
 * while no handler can resume the program in mid-block after a fault. */
IRSB *shortcuts_finish_block(IRSB *block, Addr start, bool exact_flags);

/* These return false if the caller must do it in plain IR. */
bool shortcuts_add_to_clock(IRSB *block, UInt instructions);
bool shortcuts_add_to_tally(IRSB *block, Int amount);
/* `distance` is from the base of the plane. */
bool shortcuts_increment(IRSB *block, Word distance);

/* After the helper of a call: makes the top frame's `resume` host code that goes on at the return address. */
void shortcuts_mark_call(IRSB *block, Addr return_address);
/* After the helper of a return: ends the block by going to Live.resume. */
void shortcuts_mark_return(IRSB *block);

/* The core's lookup of the next block, where a return goes when its frame has no `resume`. */
void VG_(disp_cp_xindir)(void);

#endif
