/* Adds counting and the transfer helpers to a superblock.
 *
 * A *segment* is a run of instructions that execute together: it ends with the instruction that holds the
 * next exit. Its first instruction increments the segment's counter and adds its length to the clock. A fault
 * in the middle is put right afterwards (faults.h), so exits that only raise a signal do not end a segment.
 *
 * Helpers are added only at exits that can change function. */
#ifndef TOOL_INSTRUMENT_H
#define TOOL_INSTRUMENT_H

#include "tool/valgrind/core.h"
#include "pub_tool_tooliface.h"

/* Sets how up to date VEX keeps the registers in the next translation. */
void instrument_prepare(bool is_debugged);

/* Adds any bytes outside the block that the result depends on to `extents`. */
IRSB *instrument(const VgCallbackClosure *closure, IRSB *in, VexGuestExtents *extents);

#endif
