/* The names that the program gives its threads. The core keeps them to itself, so they are read from the
 * system calls: prctl for the calling thread, and a write to /proc/self/task/ID/comm for any other, which is
 * what pthread_setname_np does. */
#ifndef TOOL_THREAD_NAMES_H
#define TOOL_THREAD_NAMES_H

#include "tool/valgrind/core.h"

void thread_names_after_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result);

#endif
