/* When signals are delivered.
 *
 * A pending signal stays with the kernel, because Valgrind blocks signals outside system calls. The core
 * would fetch it at the end of one of its own time slices. So whenever the process has sent itself a signal,
 * the tool has the core deliver it before the thread runs another instruction. A signal that the process did
 * not send comes from outside, at no fixed point. */
#ifndef REPEAT_SIGNALS_H
#define REPEAT_SIGNALS_H

#include "tool/repeat/linux.h"

typedef uint64_t SignalSet;

static inline SignalSet signal_bit(Int signal)
{
    return (SignalSet)1 << (signal - 1);
}

/* Valgrind never blocks these. When one is sent, the core queues it at once, and cuts a sleep of the tool
 * short. */
#define SIGNALS_OF_FAULTS                                                                                    \
    (signal_bit(VKI_SIGSEGV) | signal_bit(VKI_SIGBUS) | signal_bit(VKI_SIGFPE) | signal_bit(VKI_SIGILL) |    \
     signal_bit(VKI_SIGTRAP) | signal_bit(VKI_SIGSYS))

/* The signals that the program has not blocked in this thread. */
SignalSet signals_unblocked(ThreadId tid);
/* What the kernel holds for the calling thread or the whole process. */
SignalSet signals_pending(void);
/* The lowest pending signal in `wanted`, or 0. Pending ones that the program ignores are dropped first,
 * except those in `kept`. */
Int signals_first(SignalSet wanted, SignalSet kept);
bool signals_is_ignored(Int signal);
/* Whether a system call that this signal interrupts starts again. Some calls never do after a handler. */
bool signals_restarts(Int signal, bool even_after_handler);

/* The process sends itself this signal. */
void signals_expect(Int signal);
bool signals_is_expected(Int signal);
bool signals_any_expected(void);
/* The thread gets this signal. Returns whether it came from outside, which is then noted. */
bool signals_receive(ThreadId tid, Int signal);
/* Nothing is pending in a forked child. */
void signals_forget(void);

/* Starts the handler of every pending signal that the calling thread has not blocked. The core must be about
 * to look the thread's next instruction up afresh. */
void signals_deliver(ThreadId tid);

#endif
