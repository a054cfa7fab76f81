/* --collect-systime: counts and times system calls, and charges them to the instruction that made them. A
 * call counts when it returns, so `exit` and a successful `execve` never do. */
#ifndef TOOL_SYSTEM_TIME_H
#define TOOL_SYSTEM_TIME_H

#include "tool/core.h"

void system_time_before(ThreadId tid);
void system_time_after(ThreadId tid);

#endif
