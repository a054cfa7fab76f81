/* Threads and signals: keeps the recorder on the running thread and its current execution state, through the
 * scheduler's callbacks. */
#ifndef TOOL_THREADS_H
#define TOOL_THREADS_H

#include "tool/valgrind/core.h"

#include "model/recorder.h"

/* Every thread that has started, live or not, in order of number. */
size_t threads_count(void);
Thread *threads_by_index(size_t index);
/* NULL unless the thread is alive. */
Thread *threads_by_id(ThreadId tid);

/* Charges what is pending, and makes `tid` the recorder's thread, with a stack that is true for its registers
 * (none while instrumentation is off). Only for use while generated code is not running. */
void threads_select(ThreadId tid);

/* These go around work that can come at any time: while all threads are blocked, or from within generated
 * code, as at a debugger's breakpoint. The first charges what is pending. Other threads may be selected
 * between. */
Thread *threads_interrupt(void);
void threads_continue(Thread *interrupted);
bool threads_in_generated_code(void);

/* The thread is in the kernel, so a signal now is no fault of its last instruction. */
void threads_note_syscall(void);

/* Drops every stack. Each is found again by unwinding when its thread is next selected. */
void threads_forget_stacks(void);
/* In a forked child: ends all threads but this one. */
void threads_keep_only(ThreadId tid);

/* The superblocks that the core has run. */
uint64_t threads_blocks_run(void);

#endif
