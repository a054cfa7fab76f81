/* Writing profiles: what the files are called, and which costs each holds.
 *
 * With OUT from --ctrace-out-file, the dump at the end is OUT and earlier ones are OUT.1, OUT.2 and so on.
 * With --separate-threads each gets a suffix -01, -02. With --combine-dumps all are parts of OUT. A forked
 * child whose OUT would be its parent's adds .PID. */
#ifndef TOOL_DUMP_H
#define TOOL_DUMP_H

#include "tool/valgrind/core.h"

/* Refuses to start if the profile could not be written. */
void dump_init(void);

/* Writes the costs so far as a part, and zeroes them; after a failure they stay for the next dump. The clock
 * must have been charged. `trigger` is the reason, for the header. */
bool dump_part(const char *trigger);
/* Forgets the costs so far. */
void dump_zero(void);
/* The same two at the wish of the recorder's thread. With --separate-threads they concern that thread alone,
 * unless there is a timeline or a heap, which are cut at one moment for all. */
bool dump_own_part(const char *trigger);
void dump_own_zero(void);
/* Writes the last part, and prints the closing summary. */
void dump_final(void);

/* Writes all that exec would lose, in a way that loses nothing if exec fails. */
void dump_before_exec(bool traced);
void dump_after_failed_exec(void);
/* The number of the next part. */
uint64_t dump_next_part(void);

void dump_start_child(void);

#endif
