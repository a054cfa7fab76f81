/* Finds, at translation time, the writes to the stack pointer that can take it off its stack: those whose
 * value is not the old stack pointer plus something, nor the frame pointer plus a constant. */
#ifndef TOOL_STACK_MOVES_H
#define TOOL_STACK_MOVES_H

#include "tool/valgrind/ir.h"

typedef enum { ORIGIN_OTHER, ORIGIN_LOADED, ORIGIN_SP, ORIGIN_FP } Origin;

typedef struct {
    UChar *origins; /* by temporary */
    bool moved;     /* since the caller last cleared it */
    bool loaded;    /* that value came from memory */
} StackMoves;

StackMoves stack_moves_begin(const IRSB *block);
/* Takes the block's statements in order. Returns true for one that moves the stack pointer. */
bool stack_moves_see(StackMoves *moves, const IRStmt *statement);

#endif
