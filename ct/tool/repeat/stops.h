/* Where generated code stops for a repeatable run: at a system call, at a `pause` instruction, and at the end
 * of a slice. This adds those stops to the blocks that VEX translates.
 *
 * The clock is tested against the end of the slice after each call, indirect jump and backward jump. Where
 * those are does not depend on how the code is cut into blocks, and direct/exits.c keeps the same rule, so
 * both engines switch threads at the same points. The only loop that has none of them is one that pushes an
 * address and returns to it. So a return ends a slice too, but only one that is long overdue.
 *
 * The instructions that read the time stamp counter or a random number get other helpers. */
#ifndef REPEAT_STOPS_H
#define REPEAT_STOPS_H

#include "tool/valgrind/ir.h"

typedef enum { STOP_OF_CORE, STOP_AT_SYSCALL, STOP_AT_PAUSE, STOP_AT_SLICE_END } Stop;

void stops_start(void);
/* Replaces a block, which has been instrumented if instrumentation is on. */
void stops_rewrite_block(IRSB **block);
/* Why generated code has just stopped. It is asked once after each stop. */
Stop stops_take(void);

#endif
