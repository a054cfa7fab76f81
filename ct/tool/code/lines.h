/* Source lines, which the symbolizer finds for object offsets.
 *
 * Nothing looks a line up while the program runs. Functions, edges and the terms of counters start without
 * theirs, and get them all together before a dump. */
#ifndef TOOL_LINES_H
#define TOOL_LINES_H

#include "tool/code/objects.h"

/* Has the next lines_settle fill in `line`, which must stay where it is until then. */
void lines_want(Object *object, ObjectOffset offset, SourceLine *line);

/* Fills in the lines that are wanted, and those of every function, edge and counter that lacks them. */
void lines_settle(void);

/* The line of a run-time address. Unless it was asked for before, this waits for the symbolizer. */
SourceLine lines_at(Address address);

#endif
