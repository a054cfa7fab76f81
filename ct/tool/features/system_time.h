/* --collect-systime: counts and times system calls, and charges them to the instruction that made them. To
 * agree with Callgrind's totals, the call that ends the process counts only if its instruction has made
 * another. */
#ifndef TOOL_SYSTEM_TIME_H
#define TOOL_SYSTEM_TIME_H

#include "tool/valgrind/core.h"

void system_time_before(ThreadId tid);
void system_time_after(ThreadId tid, UInt number);

#endif
