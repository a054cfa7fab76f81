/* Machine code that VEX's IR cannot ask for, on amd64.
 *
 * The linker routes VEX's calls of its instruction emitter through shortcuts.c, which rewrites a few
 * instructions after they are emitted. It knows them by their bytes, not by VEX's private structures. The
 * instrumenter asks for a rewrite with a *mark*: the write of a constant to a shadow register that nothing
 * reads.
 *
 * - An increment becomes one instruction instead of four statements, which also halves the time to translate
 * it.
 * - A call pushes the CPU's own stack of return addresses, and a return pops it, so that returns are
 * predicted.
 * - An indirect jump looks in the core's cache by itself, so that each has its own history in the predictor.
 *
 * Each has a plain equivalent, used on other architectures, under --sanity-level=2 and until a first mark has
 * been seen to come through as expected.
 *
 * On every architecture, the same routing skips VEX's checks and its tidying after the tool. */
#ifndef TOOL_SHORTCUTS_H
#define TOOL_SHORTCUTS_H

#include "tool/ir.h"

void shortcuts_init(void);
/* Call at the start of each block. */
void shortcuts_begin_block(IRSB *block);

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
