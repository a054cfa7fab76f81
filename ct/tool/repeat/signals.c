#include "tool/repeat/signals.h"

#include "tool/repeat/outside.h"
#include "pub_tool_threadstate.h"

/* A signal that the process has sent to itself, and that has not arrived yet. */
typedef struct {
    uint64_t serial;
    Int signal;
    Int receiver; /* a thread's kernel id, or 0 for the process */
} Expected;

static struct {
    ARRAY(Expected) expected; /* oldest first */
    uint64_t last_serial;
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

/* The oldest that is expected, or NULL. */
static Expected *find_expected(Int signal, Int receiver)
{
    for (size_t i = 0; i < signals.expected.count; i++)
        if (signals.expected.items[i].signal == signal && signals.expected.items[i].receiver == receiver)
            return &signals.expected.items[i];
    return NULL;
}

/* Says whether the signal that a thread has got was expected. The kernel hands out the thread's own signals
 * before those of the process. */
static bool take_expected(ThreadId tid, Int signal)
{
    Expected *taken = find_expected(signal, runners_by_tid(tid)->kernel_id);
    taken = taken ? taken : find_expected(signal, 0);
    if (!taken)
        return false;
    const Expected *last = &signals.expected.items[--signals.expected.count];
    VG_(memmove)(taken, taken + 1, (last - taken) * sizeof *taken);
    return true;
}

/* The kernel shows a thread only its own signals and those of the process. */
void signals_forget_lost(ThreadId tid)
{
    if (!signals.expected.count)
        return;
    SignalSet pending = signals_pending();
    size_t kept = 0;
    for (size_t i = 0; i < signals.expected.count; i++) {
        Expected each = signals.expected.items[i];
        bool is_shown = !each.receiver || each.receiver == runners_by_tid(tid)->kernel_id;
        if (is_shown ? pending & signal_bit(each.signal) : runners_by_kernel_id(each.receiver) != NULL)
            signals.expected.items[kept++] = each;
    }
    signals.expected.count = kept;
}

Int signals_first(SignalSet wanted, SignalSet kept)
{
    for (SignalSet pending; (pending = signals_pending() & wanted);) {
        Int signal = __builtin_ctzll(pending) + 1;
        SignalSet only = signal_bit(signal);
        if (only & kept || !signals_is_ignored(signal))
            return signal;
        LINUX_CALL(rt_sigtimedwait, (UWord)&only, 0, (UWord) & (struct vki_timespec){0}, sizeof only);
        take_expected(VG_(get_running_tid)(), signal);
    }
    return 0;
}

uint64_t signals_expect(Int signal, const Runner *receiver)
{
    Int kernel_id = receiver ? receiver->kernel_id : 0;
    /* Only real-time signals queue up. The kernel merges any other with one that is pending. */
    const Expected *same = signal < VKI_SIGRTMIN ? find_expected(signal, kernel_id) : NULL;
    if (same)
        return same->serial;
    array_push(&signals.expected, (Expected){++signals.last_serial, signal, kernel_id});
    return signals.last_serial;
}

bool signals_is_expected(uint64_t serial)
{
    for (size_t i = 0; i < signals.expected.count; i++)
        if (signals.expected.items[i].serial == serial)
            return true;
    return false;
}

bool signals_any_expected(void)
{
    return signals.expected.count;
}

/* These come as a rule from the thread's own instruction or system call. */
static bool is_self_inflicted(Int signal)
{
    return signal_bit(signal) & SIGNALS_OF_FAULTS || signal == VKI_SIGPIPE || signal == VKI_SIGXFSZ;
}

bool signals_receive(ThreadId tid, Int signal)
{
    if (take_expected(tid, signal) || is_self_inflicted(signal))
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
    signals.expected.count = 0;
}

void signals_deliver(ThreadId tid)
{
    while (!VG_(is_exiting)(tid) && signals_first(signals_unblocked(tid), 0))
        VG_(poll_signals)(tid);
}
