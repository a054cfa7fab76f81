/* A segment is counted as a whole when it starts. If one of its instructions faults, that instruction and the
 * rest did not run, and are taken back here.
 *
 * Under VEX, the instruction pointer is exact at a division, and at a memory access once the program has a
 * handler for faults. Otherwise it is some earlier instruction of the block; docs/limits.md has the
 * consequence. */
#ifndef TOOL_FAULTS_H
#define TOOL_FAULTS_H

#include "model/counters.h"

/* Call before the clock is charged. With `by_exit` the signal may not come from this instruction at all, so
 * only one that is known to raise signals that way is taken back. */
void faults_take_back(Address address, bool by_exit);

/* The direct engine knows exactly where a fault was, and takes it back itself. While this is set, the next
 * call of faults_take_back only clears it. */
void faults_set_taken_back(bool is_taken_back);

/* Turns one count of the segment in this plane into a count of its first terms. */
void faults_shorten(Counter *segment, size_t terms, uint32_t plane);

/* Whether the program has ever had a handler for faults. Until then nothing can see its registers in the
 * middle of a block, so both engines are less careful with them. A change discards all translations. */
bool faults_are_handled(void);

#endif
