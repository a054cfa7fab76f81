/* Everything that is counted besides instructions: sets up the tape (model/simulate/tape.h) as the options
 * ask, and keeps it in step with the rest of the run. */
#ifndef TOOL_SIMULATION_H
#define TOOL_SIMULATION_H

#include "tool/valgrind/output.h"

#include "model/simulate/tape.h"

/* NULL unless some option needs it. */
extern Tape *simulation_tape;

/* Generated code has stopped running in this thread. */
void simulation_pause(ThreadId tid);
/* The same for a moment, possibly in the middle of a block, which goes on with the tape where it is. */
void simulation_interrupt(ThreadId tid);

/* Has the next lines_settle find the lines of the jumps that a dump would write. */
void simulation_want_lines(void);
/* The list of the node's jumps. */
const Jump *simulation_jumps(const Node *node);
/* The `desc:` lines of the three caches. */
void simulation_describe_caches(Output *out);

#endif
