/* poll, select and epoll. Each is tried with no timeout, and tried again whenever it may have an answer. */
#include "tool/repeat/calls/call.h"

#include "tool/repeat/calls/descriptors.h"

enum { SYSCALL_EPOLL_PWAIT2 = 441, SELECT_SETS = 3, SET_BITS = 64 };

typedef struct Polling {
    const Call *call;
    Word (*attempt)(struct Polling *polling);
    PollList descriptors;
    Addr mask; /* of signals to block meanwhile, or 0 */
    Time deadline;
    uint64_t *sets; /* select's, as they were given, one after the other */
    size_t set_words;
} Polling;

static bool is_outside(const struct vki_pollfd *descriptor)
{
    return descriptors_is_outside(descriptors_find(descriptor->fd));
}

/* Room to write is there as a rule, and so shows something of the outside only if it had to be waited for. */
static void note_outside_answer(Polling *polling, bool has_waited)
{
    PollList *list = &polling->descriptors;
    bool is_epoll = list->count == 1 && descriptors_find(list->items[0].fd)->kind == OPENED_EPOLL;
    for (size_t i = 0; i < list->count; i++) {
        struct vki_pollfd *descriptor = &list->items[i];
        /* A signalfd is ready with the process's own signal. Reading it notes any from outside. */
        if (descriptors_find(descriptor->fd)->kind == OPENED_SIGNALS && signals_any_expected())
            continue;
        if (is_outside(descriptor) && (has_waited || descriptor->events & VKI_POLLIN) &&
            (is_epoll || LINUX_CALL(poll, (UWord)descriptor, 1, 0) > 0)) {
            call_note(polling->call);
            return;
        }
    }
}

static Word poll_until_answered(Polling *polling)
{
    const Call *call = polling->call;
    Wait wait = waits_until(call->tid, polling->deadline);
    if (polling->mask) {
        if (!linux_copy_in(&wait.interrupting, polling->mask, sizeof wait.interrupting))
            return -VKI_EFAULT;
        wait.interrupting = ~wait.interrupting;
    }
    wait.descriptors = polling->descriptors.items;
    wait.descriptor_count = polling->descriptors.count;
    for (size_t i = 0; i < wait.descriptor_count; i++)
        descriptors_use(wait.descriptors[i].fd);
    for (bool has_waited = false;; has_waited = true) {
        Word result = polling->attempt(polling);
        if (result > 0)
            note_outside_answer(polling, has_waited);
        if (result)
            return result;
        for (size_t i = 0; i < wait.descriptor_count; i++)
            wait.is_outside |= is_outside(&wait.descriptors[i]);
        WaitEnd end = turns_wait(call->tid, &wait);
        if (end == WAIT_INTERRUPTED)
            return call_interrupted(call, &wait, false);
        if (end == WAIT_TIMED_OUT)
            return 0;
    }
}

static Time deadline_in_milliseconds(Int timeout)
{
    return timeout < 0 ? NEVER : clocks_now() + timeout * MILLISECOND;
}

/* `remainder` is the timeout, if the call writes back what is left of it. */
static Word finish(Polling *polling, Word error, Addr remainder, Time unit)
{
    Word result = error ? error : poll_until_answered(polling);
    if (!error && remainder && result != CALL_PASS)
        time_copy_out(remainder, time_left(polling->deadline), unit);
    array_release(&polling->descriptors);
    return result;
}

static Word attempt_poll(Polling *polling)
{
    return LINUX_CALL(poll, polling->call->arguments[0], polling->call->arguments[1], 0);
}

static Word poll(Call *call)
{
    const struct vki_pollfd *given = (const struct vki_pollfd *)call->arguments[0];
    UInt count = call->arguments[1];
    if (!core_is_readable((Addr)given, count * sizeof *given))
        return CALL_PASS;
    Polling polling = {call, attempt_poll, .deadline = deadline_in_milliseconds(call->arguments[2])};
    for (UInt i = 0; i < count; i++)
        array_push(&polling.descriptors, given[i]);
    if (call->number == __NR_poll)
        return finish(&polling, 0, 0, 0);
    polling.mask = call->arguments[3];
    return finish(&polling, call_read_timeout(&polling.deadline, call->arguments[2], 1), call->arguments[2],
                  1);
}

/* The kernel overwrites the sets with its answer. */
static void restore_sets(const Polling *polling)
{
    for (size_t set = 0; set < SELECT_SETS; set++)
        if (polling->call->arguments[1 + set])
            linux_copy_out(polling->call->arguments[1 + set], polling->sets + set * polling->set_words,
                           polling->set_words * sizeof *polling->sets);
}

static Word attempt_select(Polling *polling)
{
    const UWord *arguments = polling->call->arguments;
    TimePair no_time = {0};
    restore_sets(polling);
    return LINUX_CALL(select, arguments[0], arguments[1], arguments[2], arguments[3], (UWord)&no_time);
}

static Word read_sets(Polling *polling, Int count)
{
    static const UShort events[SELECT_SETS] = {VKI_POLLIN, LINUX_POLLOUT, LINUX_POLLPRI};
    for (size_t set = 0; set < SELECT_SETS; set++) {
        Addr given = polling->call->arguments[1 + set];
        uint64_t *words = polling->sets + set * polling->set_words;
        if (given && !linux_copy_in(words, given, polling->set_words * sizeof *words))
            return -VKI_EFAULT;
        for (Int fd = 0; given && fd < count; fd++)
            if (words[fd / SET_BITS] >> fd % SET_BITS & 1)
                array_push(&polling->descriptors, (struct vki_pollfd){.fd = fd, .events = events[set]});
    }
    return 0;
}

static Word select(Call *call)
{
    enum { PLAIN_SET = 1024 };
    Int count = call->arguments[0];
    if (count < 0)
        return -VKI_EINVAL;
    /* Some programs give their limit of descriptors, with sets of the plain size. The kernel then looks no
     * further than the descriptors in use. */
    while (count > PLAIN_SET && LINUX_CALL(fcntl, count - 1, VKI_F_GETFD) < 0)
        count--;
    Polling polling = {call, attempt_select, .set_words = (count + SET_BITS - 1) / SET_BITS};
    polling.sets = host_allocate((SELECT_SETS * polling.set_words + 1) * sizeof *polling.sets);
    Time unit = call->number == __NR_select ? MICROSECOND : 1;
    Word error = read_sets(&polling, count);
    if (!error && call->number == __NR_pselect6 && call->arguments[5] &&
        !linux_copy_in(&polling.mask, call->arguments[5], sizeof polling.mask))
        error = -VKI_EFAULT;
    if (!error)
        error = call_read_timeout(&polling.deadline, call->arguments[4], unit);
    Word result = finish(&polling, error, call->arguments[4], unit);
    if (result < 0 && !error)
        restore_sets(&polling);
    host_release(polling.sets);
    return result;
}

static Word attempt_epoll(Polling *polling)
{
    const UWord *arguments = polling->call->arguments;
    return LINUX_CALL(epoll_wait, arguments[0], arguments[1], arguments[2], 0);
}

static Word epoll(Call *call)
{
    Polling polling = {call, attempt_epoll, .mask = call->number == __NR_epoll_wait ? 0 : call->arguments[4],
                       .deadline = deadline_in_milliseconds(call->arguments[3])};
    array_push(&polling.descriptors, (struct vki_pollfd){.fd = call->arguments[0], .events = VKI_POLLIN});
    bool is_precise = call->number == SYSCALL_EPOLL_PWAIT2;
    return finish(&polling, is_precise ? call_read_timeout(&polling.deadline, call->arguments[3], 1) : 0, 0,
                  0);
}

static void after_epoll_control(const Call *call, Word result)
{
    if (result || call->arguments[1] == VKI_EPOLL_CTL_MOD)
        return;
    bool is_added = call->arguments[1] == VKI_EPOLL_CTL_ADD;
    descriptors_set_member(descriptors_find(call->arguments[0]), call->arguments[2], is_added);
    if (is_added) /* another thread may already be waiting for the epoll */
        descriptors_use(call->arguments[2]);
}

const CallRow poll_calls[] = {
    SLOW_CALL(poll, poll, NULL),
    SLOW_CALL(ppoll, poll, NULL),
    SLOW_CALL(select, select, NULL),
    SLOW_CALL(pselect6, select, NULL),
    SLOW_CALL(epoll_wait, epoll, NULL),
    SLOW_CALL(epoll_pwait, epoll, NULL),
    {SYSCALL_EPOLL_PWAIT2, "epoll_pwait2", .answer = epoll},
    QUICK_CALL(epoll_ctl, NULL, after_epoll_control),
    {0},
};
