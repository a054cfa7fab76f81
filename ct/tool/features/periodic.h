/* --dump-every-bb. The core counts only the blocks that it reaches by a backward or indirect jump, so with
 * this option generated code counts them all, and dumps at the very block that ends a period. */
#ifndef TOOL_PERIODIC_H
#define TOOL_PERIODIC_H

#include "tool/valgrind/ir.h"

/* Adds the count for one block, before its first instruction is counted. It may change the plane. */
void periodic_instrument(IRSB *out);

/* The blocks run so far: all of them with the option, and otherwise the core's count. */
uint64_t periodic_blocks_run(void);

#endif
