/* System calls that start threads and processes, end them, and wait for them. */
#include "tool/repeat/calls/call.h"

#include "tool/repeat/calls/time.h"
#include "tool/repeat/family.h"

enum { CHILD_EXITED = 1, CHILD_DUMPED = 3 };

static void after_clone(const Call *call, Word result)
{
    UWord flags = call->arguments[0];
    bool is_thread = flags & VKI_CLONE_VM && !(flags & VKI_CLONE_VFORK);
    if (result <= 0 || !is_thread)
        return;
    Runner *child = runners_all()->items[runners_all()->count - 1];
    child->kernel_id = result;
    child->cleared_word = flags & VKI_CLONE_CHILD_CLEARTID ? call->arguments[3] : 0;
}

static Word set_cleared_word(Call *call)
{
    runners_by_tid(call->tid)->cleared_word = call->arguments[0];
    return CALL_PASS;
}

static Word end_other_threads(Call *call)
{
    (void)call;
    turns_wake_all();
    return CALL_PASS;
}

static Word yield(Call *call)
{
    turns_yield(call->tid);
    return 0;
}

/* What wait4 or waitid asks for, in the terms of waitid. */
typedef struct {
    UWord type, id, flags;
} Selection;

static Selection selection_of(const Call *call)
{
    const UWord *arguments = call->arguments;
    if (call->number == __NR_waitid)
        return (Selection){arguments[0], arguments[1], arguments[3]};
    Int pid = arguments[0];
    UWord flags = (UInt)arguments[2] | LINUX_WEXITED;
    return pid > 0     ? (Selection){LINUX_P_PID, pid, flags}
           : pid == -1 ? (Selection){LINUX_P_ALL, 0, flags}
                       : (Selection){LINUX_P_PGID, pid ? -pid : VG_(getpgrp)(), flags};
}

/* Whether the call would return now. It leaves the child as it is. */
static bool child_is_ready(const Wait *wait)
{
    const Selection *selection = wait->subject;
    vki_siginfo_t info = {0};
    return LINUX_CALL(waitid, selection->type, selection->id, (UWord)&info,
                      selection->flags | VKI_WNOHANG | LINUX_WNOWAIT) ||
           info.si_signo;
}

static Word before_wait(Call *call)
{
    Selection selection = selection_of(call);
    bool blocks = !(selection.flags & VKI_WNOHANG), is_alone = turns_is_alone();
    if (!family_has_children())
        return CALL_PASS;
    /* The moment at which a child ends is real time. It makes no difference only if the process has one
     * thread and no timer, and blocks until one particular child has ended. */
    if (!blocks || !is_alone || (selection.type != LINUX_P_PID && family_has_several_children()))
        call_note(call);
    call->kept = blocks && is_alone;
    if (call->kept)
        family_set_waiting(true);
    Wait wait = waits_until(call->tid, NEVER);
    wait.is_outside = true;
    wait.is_over = child_is_ready;
    wait.subject = &selection;
    while (blocks && !is_alone && !child_is_ready(&wait))
        if (turns_wait(call->tid, &wait) == WAIT_INTERRUPTED && !child_is_ready(&wait))
            return call_interrupted(call, &wait, true);
    return call_begin_real_wait(call);
}

/* The child that the call has reaped, or 0. */
static Int reaped_child(const Call *call, Word result)
{
    if (call->number == __NR_wait4)
        return result > 0 && LINUX_CALL(kill, result, 0) ? result : 0;
    vki_siginfo_t info;
    bool has_reaped = !result && !(call->arguments[3] & LINUX_WNOWAIT) &&
                      linux_copy_in(&info, call->arguments[2], sizeof info) && info.si_signo &&
                      info.si_code >= CHILD_EXITED && info.si_code <= CHILD_DUMPED;
    return has_reaped ? info._sifields._sigchld._pid : 0;
}

static void after_wait(const Call *call, Word result)
{
    if (call->kept)
        family_set_waiting(false);
    Int child = reaped_child(call, result);
    /* A child that was part of the run to its end says itself how late it is. */
    if (child && family_lost_sight_of(child))
        call_end_real_wait(call, result);
    Time used = child ? family_reap(child) : 0;
    Addr usage = call->arguments[call->number == __NR_wait4 ? 3 : 4];
    if (result >= 0 && usage)
        time_write_usage(usage, used);
}

const CallRow process_calls[] = {
    QUICK_CALL(clone, NULL, after_clone),
    QUICK_CALL(set_tid_address, set_cleared_word, NULL),
    QUICK_CALL(exit_group, end_other_threads, NULL),
    QUICK_CALL(execve, end_other_threads, NULL),
    QUICK_CALL(execveat, end_other_threads, NULL),
    QUICK_CALL(sched_yield, yield, NULL),
    SLOW_CALL(wait4, before_wait, after_wait),
    SLOW_CALL(waitid, before_wait, after_wait),
    {0},
};
