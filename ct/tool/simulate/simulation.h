/* Everything that is counted besides instructions: sets up the tape (model/simulate/tape.h) as the options
 * ask, and keeps it in step with the rest of the run. */
#ifndef TOOL_SIMULATION_H
#define TOOL_SIMULATION_H

#include "tool/valgrind/output.h"

#include "model/simulate/tape.h"

/* NULL unless some option needs it. */
extern Tape *simulation_tape;

/* Call once the events are chosen and the recorder has started. */
void simulation_init(void);

/* Generated code has stopped running in this thread. */
void simulation_pause(ThreadId tid);
/* The same for a moment, possibly in the middle of a block, which goes on with the tape where it is. */
void simulation_interrupt(ThreadId tid);
/* Instrumentation was switched, so the caches have missed accesses or are about to. */
void simulation_flush_caches(void);
/* The process is about to write its last profile. */
void simulation_finish(void);
/* Forgets the counts that are kept outside the tree. */
void simulation_zero(void);
void simulation_zero_nodes(const NodeGroup *group);

/* The list of the node's jumps. */
const Jump *simulation_jumps(const Node *node);
/* The `desc:` lines of the three caches. */
void simulation_describe_caches(Output *out);

#endif
