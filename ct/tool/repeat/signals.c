#include "tool/repeat/signals.h"

#include "tool/repeat/outside.h"

static struct {
    uint64_t expected[_VKI_NSIG + 1]; /* sent by the process to itself, and not yet received */
    uint64_t all_expected;
} signals;

SignalSet signals_unblocked(ThreadId tid)
{
    vki_sigset_t blocked;
    VG_(do_sys_sigprocmask)(tid, VKI_SIG_BLOCK, NULL, &blocked);
    return ~blocked.sig[0];
}

SignalSet signals_pending(void)
{
    SignalSet pending = 0;
    LINUX_CALL(rt_sigpending, (UWord)&pending, sizeof pending);
    return pending;
}

static vki_sigaction_fromK_t action_of(Int signal)
{
    vki_sigaction_fromK_t action = {0};
    VG_(do_sys_sigaction)(signal, NULL, &action);
    return action;
}

bool signals_is_ignored(Int signal)
{
    bool by_default =
        signal == VKI_SIGCHLD || signal == VKI_SIGCONT || signal == VKI_SIGURG || signal == VKI_SIGWINCH;
    __vki_sighandler_t handler = action_of(signal).ksa_handler;
    return handler == VKI_SIG_IGN || (handler == VKI_SIG_DFL && by_default);
}

bool signals_restarts(Int signal, bool even_after_handler)
{
    vki_sigaction_fromK_t action = action_of(signal);
    return action.ksa_handler == VKI_SIG_DFL || (even_after_handler && action.sa_flags & VKI_SA_RESTART);
}

static bool take_expected(Int signal)
{
    if (!signals.expected[signal])
        return false;
    signals.expected[signal]--;
    signals.all_expected--;
    return true;
}

Int signals_first(SignalSet wanted, SignalSet kept)
{
    for (SignalSet pending; (pending = signals_pending() & wanted);) {
        Int signal = __builtin_ctzll(pending) + 1;
        SignalSet only = signal_bit(signal);
        if (only & kept || !signals_is_ignored(signal))
            return signal;
        LINUX_CALL(rt_sigtimedwait, (UWord)&only, 0, (UWord) & (struct vki_timespec){0}, sizeof only);
        take_expected(signal);
    }
    return 0;
}

void signals_expect(Int signal)
{
    signals.expected[signal]++;
    signals.all_expected++;
}

bool signals_is_expected(Int signal)
{
    return signals.expected[signal];
}

bool signals_any_expected(void)
{
    return signals.all_expected;
}

/* These come as a rule from the thread's own instruction or system call. */
static bool is_self_inflicted(Int signal)
{
    return signal_bit(signal) & SIGNALS_OF_FAULTS || signal == VKI_SIGPIPE || signal == VKI_SIGXFSZ;
}

bool signals_receive(ThreadId tid, Int signal)
{
    if (take_expected(signal) || is_self_inflicted(signal))
        return false;
    char cause[32];
    if (signal < VKI_SIGRTMIN)
        VG_(snprintf)(cause, sizeof cause, "signal %s", VG_(signame)(signal));
    else
        VG_(snprintf)(cause, sizeof cause, "signal %d", signal);
    outside_note(tid, cause);
    return true;
}

void signals_forget(void)
{
    VG_(memset)(&signals, 0, sizeof signals);
}

void signals_deliver(ThreadId tid)
{
    while (!VG_(is_exiting)(tid) && signals_first(signals_unblocked(tid), 0))
        VG_(poll_signals)(tid);
}
