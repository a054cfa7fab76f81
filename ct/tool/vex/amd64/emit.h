/* Rewrites amd64 instructions as VEX emits them, to get machine code that its IR cannot ask for.
 *
 * The linker routes VEX's calls of its emitter through emit.c, which knows instructions by their bytes, not
 * by VEX's private structures. A rewrite is asked for with a *mark*: the write of a constant to a shadow
 * register that nothing reads.
 *
 * - An increment becomes one instruction instead of four statements, which also halves the time to translate
 *   it.
 * - A call pushes the CPU's own stack of return addresses, and a return pops it, so that returns are
 *   predicted.
 * - An indirect jump looks in the core's cache by itself, so that each has its own history in the predictor.
 * - Direct jumps go to exits.h. */
#ifndef TOOL_AMD64_EMIT_H
#define TOOL_AMD64_EMIT_H

#include "tool/run/state.h"

typedef enum { MARK_PROBE, MARK_CLOCK, MARK_TALLY, MARK_INCREMENT, MARK_CALL, MARK_RETURN, MARK_NONE } Mark;

static inline UInt emit_mark_offset(Mark mark)
{
    return sizeof(Guest) + mark * sizeof(ULong);
}

/* Without this, instructions stay as they are. Call it before the first translation. */
void emit_init(void);

/* Whether a MARK_PROBE has come through as expected. Until then no other mark may be used. */
bool emit_takes_marks(void);

/* A block is about to be emitted, whose guest address is `start`. */
void emit_begin(Addr start);

#endif
