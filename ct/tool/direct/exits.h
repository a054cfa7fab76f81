/* What happens in C when copied code takes an exit: a missing copy is made, a transfer goes to the general
 * path, or the run of copied code ends. */
#ifndef TOOL_EXITS_H
#define TOOL_EXITS_H

#include "tool/direct/copies.h"

/* Runs copied code from this copy, for the thread whose registers are in Machine.guest. It returns, with the
 * Guest up to date, at an instruction that is declined, at a fault, or when the thread's time slice is over.
 */
void exits_run(const Copy *copy);

/* Called by direct_exit. Gives the code to go on in, or NULL to end the run. */
const void *exits_take(void);

#endif
