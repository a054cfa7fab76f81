/* System calls that send signals or wait for them. */
#include "tool/repeat/calls/call.h"

#include "tool/repeat/timers.h"

static bool is_signal(Int signal)
{
    return signal > 0 && signal <= _VKI_NSIG && signal != VKI_SIGKILL && signal != VKI_SIGSTOP;
}

static Word send_to_thread(Call *call)
{
    const UWord *arguments = call->arguments + (call->number != __NR_tkill);
    Runner *receiver = runners_by_kernel_id(arguments[0]);
    if (receiver && is_signal(arguments[1])) {
        signals_expect(arguments[1], receiver);
        waits_nudge(receiver);
    }
    return CALL_PASS;
}

static Word send_to_process(Call *call)
{
    Int target = call->arguments[0], signal = call->arguments[1], pid = VG_(getpid)();
    bool is_kill = call->number == __NR_kill;
    if (!is_signal(signal) || (target != pid && !(is_kill && (!target || target == -VG_(getpgrp)()))))
        return CALL_PASS;
    /* The core would give it to the sender, but programs count on the kernel's choice of the first thread. */
    Runner *receiver = waits_choose_receiver(signal, runners_main());
    if (is_kill && target == pid && receiver && receiver->tid != call->tid) {
        signals_expect(signal, receiver);
        waits_nudge(receiver);
        return LINUX_CALL(tgkill, pid, receiver->kernel_id, signal);
    }
    signals_expect(signal, NULL);
    waits_nudge_for(signal_bit(signal));
    return CALL_PASS;
}

static Word suspend(Call *call)
{
    Wait wait = waits_until(call->tid, NEVER);
    if (call->number == __NR_rt_sigsuspend) {
        if (call->arguments[1] != sizeof wait.interrupting ||
            !linux_copy_in(&wait.interrupting, call->arguments[0], sizeof wait.interrupting))
            return CALL_PASS;
        wait.interrupting = ~wait.interrupting;
    }
    turns_wait(call->tid, &wait);
    return call_interrupted(call, &wait, false);
}

static Word take_signal(Call *call)
{
    const UWord *arguments = call->arguments;
    Wait wait = waits_until(call->tid, NEVER);
    if (arguments[3] != sizeof wait.awaited ||
        !linux_copy_in(&wait.awaited, arguments[0], sizeof wait.awaited))
        return CALL_PASS;
    Word error = call_read_timeout(&wait.deadline, arguments[2], 1);
    if (error)
        return error;
    wait.interrupting |= wait.awaited;
    /* With no timer and no other thread to send it, the signal can only be meant to come from outside. */
    wait.is_outside = wait.deadline != NEVER && !timers_any_signal() && runners_all()->count == 1;
    WaitEnd end = turns_wait(call->tid, &wait);
    TimePair no_time = {0};
    Word signal = VG_(is_exiting)(call->tid) ? -VKI_EAGAIN
                                             : LINUX_CALL(rt_sigtimedwait, arguments[0], arguments[1],
                                                          (UWord)&no_time, arguments[3]);
    if (signal > 0)
        signals_receive(call->tid, signal);
    return signal == -VKI_EAGAIN && end == WAIT_INTERRUPTED ? call_interrupted(call, &wait, false) : signal;
}

const CallRow signal_calls[] = {
    QUICK_CALL(tkill, send_to_thread, NULL),
    QUICK_CALL(tgkill, send_to_thread, NULL),
    QUICK_CALL(rt_tgsigqueueinfo, send_to_thread, NULL),
    QUICK_CALL(kill, send_to_process, NULL),
    QUICK_CALL(rt_sigqueueinfo, send_to_process, NULL),
    SLOW_CALL(pause, suspend, NULL),
    SLOW_CALL(rt_sigsuspend, suspend, NULL),
    SLOW_CALL(rt_sigtimedwait, take_signal, NULL),
    {0},
};
