/* Which thread runs.
 *
 * One thread has the *turn*, and only that one runs the program's code. The others sleep inside the tool,
 * without the core's lock, so it does not matter who would win that lock or when the core's time slices end.
 * A turn ends when the thread waits, yields, or has run for a length that the seed decides. The thread at the
 * head of the queue is next.
 *
 * Generated code runs in *slices* (run/state.h). One ends with the turn, or earlier for a deadline or timer.
 *
 * The functions that can give the turn away return when the thread has it again, or when the core wants to
 * end the thread. Translations may be discarded meanwhile, so they are only for the moments between two. */
#ifndef REPEAT_TURNS_H
#define REPEAT_TURNS_H

#include "tool/repeat/blocking.h"
#include "tool/repeat/waits.h"

void turns_add_thread(ThreadId tid);
/* In the thread itself, before its first instruction. */
void turns_begin_thread(ThreadId tid);
void turns_end_thread(ThreadId tid);
/* In a forked child, after the other threads have been ended. */
void turns_start_child(ThreadId tid);
/* The core is about to end all other threads, for which they must wake. */
void turns_wake_all(void);

/* Tells generated code where to stop. */
void turns_set_slice(void);
void turns_end_slice(ThreadId tid);
/* Works out the end of the slice again, after a change to a timer. */
void turns_plan(void);
/* Lets the running thread go on for as long as any turn lasts. */
void turns_prolong(void);
/* Makes the turns from now on independent of how long the program has run so far. */
void turns_restart(void);

/* Lets the threads that are ready run first. */
void turns_yield(ThreadId tid);
WaitEnd turns_wait(ThreadId tid, Wait *wait);
/* Whether the thread could block in the kernel without holding anything up. */
bool turns_is_alone(void);

/* These go around a system call that the kernel makes. The second may come more than once. */
void turns_enter_kernel(ThreadId tid, KernelCall call);
void turns_leave_kernel(ThreadId tid);

#endif
