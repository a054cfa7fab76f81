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

/* Enforces the settings of VEX that exact counts depend on. */
void instrument_init(void);

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

bool instrument_is_on(void);
/* Takes effect as code is translated again, so it discards all translations. */
void instrument_switch(bool on);

/* From now on, keeps the registers that a fault handler needs up to date. */
void instrument_expect_faults(void);

#endif
