/* /tmp/perf-PID.map, in which runtimes list their generated code for perf, one `START SIZE NAME` a line.
 *
 * The file is read as the program writes it, so that each name holds for just the time that its code was
 * there. What reached the file in some other way is read at the end. */
#ifndef TOOL_PERF_MAP_H
#define TOOL_PERF_MAP_H

#include "tool/valgrind/core.h"

/* For each new process. What the file holds by then was left by an earlier one with the same pid. */
void perf_map_start(void);
void perf_map_after_syscall(UInt number, const UWord *arguments, SysRes result);
void perf_map_finish(void);

#endif
