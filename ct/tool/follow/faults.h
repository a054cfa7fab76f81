/* A segment is counted as a whole when it starts. If one of its instructions faults, that instruction and the
 * rest did not run, and are taken back here.
 *
 * The core's instruction pointer is exact at a division, and at a memory access once the program has a
 * handler for faults. Otherwise it is some earlier instruction of the block; docs/limits.md has the
 * consequence. */
#ifndef TOOL_FAULTS_H
#define TOOL_FAULTS_H

#include "model/code.h"

/* Call before the clock is charged. With `by_exit` the signal may not come from this instruction at all, so
 * only one that is known to raise signals that way is taken back. */
void faults_take_back(Address address, bool by_exit);

#endif
