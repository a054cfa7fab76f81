/* System calls that tell of the machine's CPUs and load. */
#ifndef REPEAT_CALLS_MACHINE_H
#define REPEAT_CALLS_MACHINE_H

#include "tool/valgrind/core.h"

/* A new thread may use the CPUs that its parent may. The first thread's parent is VG_INVALID_THREADID. */
void machine_calls_start_thread(ThreadId tid, ThreadId parent);

#endif
