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

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

#endif
