/* Threads and signals. Through the core's callbacks, this keeps the recorder on the thread that runs, and on
 * the stack of its normal code or of its signal handler. It is also the way into the recorder for other
 * folders. */
#ifndef TOOL_THREADS_H
#define TOOL_THREADS_H

#include "tool/valgrind/core.h"

#include "model/recorder.h"

/* Every thread that has started, live or not, in order of number. */
size_t threads_count(void);
Thread *threads_by_index(size_t index);
/* NULL unless the thread is alive. */
Thread *threads_by_id(ThreadId tid);

/* The one way into the recorder for code outside this folder. Whatever reads costs or changes the recorder
 * goes between these two:
 *
 *     Thread *previous = threads_begin_change();
 *     ...
 *     threads_end_change(previous);
 *
 * The first brings the clock up to date and charges it. The second returns to the thread that the recorder
 * was on, and lets generated code see what has changed. They work at any time: while all threads are blocked,
 * or from within generated code, as at a debugger's breakpoint. They may nest. Requests, monitor commands,
 * Observers and most hooks of a Feature already run inside a change. */
Thread *threads_begin_change(void);
void threads_end_change(Thread *previous);

/* Within a change, makes `tid` the recorder's thread, with a stack that is true for its registers (none while
 * instrumentation is off). That thread must not be in the middle of generated code. */
void threads_select(ThreadId tid);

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
