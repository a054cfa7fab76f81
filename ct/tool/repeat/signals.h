/* When signals are delivered.
 *
 * A pending signal stays with the kernel, because Valgrind blocks signals outside system calls. The core
 * would fetch it at the end of one of its own time slices. So whenever the process has sent itself a signal,
 * the tool has the core deliver it before the thread runs another instruction. A signal that the process did
 * not send comes from outside, at no fixed point. */
#ifndef REPEAT_SIGNALS_H
#define REPEAT_SIGNALS_H

#include "tool/repeat/linux.h"
#include "tool/repeat/runners.h"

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

/* The process is about to send itself this signal, to one thread or, if `receiver` is NULL, to any. The
 * signal is *expected* until it arrives. The result, which is never 0, identifies it for signals_is_expected.
 */
uint64_t signals_expect(Int signal, const Runner *receiver);
bool signals_is_expected(uint64_t serial);
bool signals_any_expected(void);
/* The thread gets this signal. Returns whether it came from outside, which is then noted. */
bool signals_receive(ThreadId tid, Int signal);
/* A signal can go without arriving: the kernel drops it when the program comes to ignore it, or when its
 * thread ends. It would then pass for the next one from outside, and its timer would send no other. This
 * stops expecting those. It is for the start of a system call, when the core holds no signal that it has
 * taken from the kernel and not yet delivered. */
void signals_forget_lost(ThreadId tid);
/* Nothing is pending in a forked child. */
void signals_forget(void);

/* Starts the handler of every pending signal that the calling thread has not blocked. The thread must have
 * the turn, and the core must be about to look its next instruction up afresh. */
void signals_deliver(ThreadId tid);

#endif
