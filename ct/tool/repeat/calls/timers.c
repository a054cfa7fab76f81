#include "tool/repeat/calls/timers.h"

#include "tool/repeat/calls/call.h"
#include "tool/repeat/calls/descriptors.h"
#include "tool/repeat/calls/time.h"

static Timer interval_timers[INTERVAL_TIMERS] = {
    {.clock.kind = CLOCK_SINCE_BOOT, .signal = VKI_SIGALRM},
    {.clock.kind = CLOCK_OF_PROCESS, .signal = VKI_SIGVTALRM},
    {.clock.kind = CLOCK_OF_PROCESS, .signal = VKI_SIGPROF},
};

static ARRAY(Timer *) by_id; /* those of timer_create; NULL where an id is free */

Timer *timer_calls_interval_timer(UInt which)
{
    return which < INTERVAL_TIMERS ? &interval_timers[which] : NULL;
}

/* An itimerspec or an itimerval is two pairs: the interval, and then the time until the next expiry. */
static Word write_setting(Addr address, const Timer *timer, Time unit)
{
    Time left = timers_left(timer);
    TimePair setting[2] = {time_pair(timer->interval, unit), time_pair(left ? VG_MAX(left, unit) : 0, unit)};
    return linux_copy_out(address, setting, sizeof setting) ? 0 : -VKI_EFAULT;
}

static void set(Timer *timer, Time value, Time interval, bool is_absolute)
{
    Time now = clocks_read(timer->clock);
    timers_set(timer, !value || is_absolute ? value : time_sum(now, value), interval);
    turns_plan();
}

static Word change_setting(Timer *timer, Addr new, Addr old, Time unit, bool is_absolute)
{
    Time value = 0, interval = 0;
    Word error = new ? time_copy_in(&interval, new, unit) : 0;
    if (!error && new)
        error = time_copy_in(&value, new + sizeof(TimePair), unit);
    if (!error && old)
        error = write_setting(old, timer, unit);
    if (!error)
        set(timer, value, interval, is_absolute);
    return error;
}

static Word alarm(Call *call)
{
    Timer *timer = &interval_timers[INTERVAL_TIMER_REAL];
    Time left = timers_left(timer);
    set(timer, (UInt)call->arguments[0] * SECOND, 0, false);
    return left ? VG_MAX((left + SECOND / 2) / SECOND, 1) : 0;
}

static Word set_interval_timer(Call *call)
{
    Timer *timer = timer_calls_interval_timer(call->arguments[0]);
    return timer ? change_setting(timer, call->arguments[1], call->arguments[2], MICROSECOND, false)
                 : -VKI_EINVAL;
}

static Word get_interval_timer(Call *call)
{
    const Timer *timer = timer_calls_interval_timer(call->arguments[0]);
    return timer ? write_setting(call->arguments[1], timer, MICROSECOND) : -VKI_EINVAL;
}

static Word read_event(Timer *timer, Addr address)
{
    vki_sigevent_t event = {.sigev_value.sival_int = timer->id, .sigev_signo = VKI_SIGALRM};
    if (address && !linux_copy_in(&event, address, sizeof event))
        return -VKI_EFAULT;
    if (event.sigev_notify == LINUX_SIGEV_NONE)
        return 0;
    timer->signal = event.sigev_signo;
    timer->value = event.sigev_value;
    bool is_for_thread = event.sigev_notify == LINUX_SIGEV_THREAD_ID;
    timer->receiver = is_for_thread ? event._sigev_un._tid : 0;
    bool is_valid = timer->signal > 0 && timer->signal <= _VKI_NSIG &&
                    (!is_for_thread || runners_by_kernel_id(timer->receiver));
    return is_valid ? 0 : -VKI_EINVAL;
}

static Word create_timer(Call *call)
{
    Timer timer = {0};
    while ((size_t)timer.id < by_id.count && by_id.items[timer.id])
        timer.id++;
    if (!time_find_clock(&timer.clock, call->tid, call->arguments[0]))
        return -VKI_EINVAL;
    Word error = read_event(&timer, call->arguments[1]);
    if (error || !linux_copy_out(call->arguments[2], &timer.id, sizeof timer.id))
        return error ? error : -VKI_EFAULT;
    if ((size_t)timer.id == by_id.count)
        array_push(&by_id, NULL);
    by_id.items[timer.id] = host_allocate(sizeof timer);
    *by_id.items[timer.id] = timer;
    return 0;
}

static Word use_timer(Call *call)
{
    const UWord *arguments = call->arguments;
    UInt id = arguments[0];
    Timer *timer = id < by_id.count ? by_id.items[id] : NULL;
    if (!timer || (call->number == __NR_timer_settime && !arguments[2]))
        return -VKI_EINVAL;
    switch (call->number) {
    case __NR_timer_settime:
        return change_setting(timer, arguments[2], arguments[3], 1, arguments[1] & LINUX_TIMER_ABSTIME);
    case __NR_timer_gettime:
        return write_setting(arguments[1], timer, 1);
    case __NR_timer_getoverrun:
        return timer->overrun;
    default:
        timers_set(timer, 0, 0);
        host_release(timer);
        by_id.items[id] = NULL;
        return 0;
    }
}

static Word create_descriptor(Call *call)
{
    Clock clock;
    UInt flags = call->arguments[1]; /* an eventfd has the same two */
    if (!time_find_clock(&clock, call->tid, call->arguments[0]) || clock_counts_work(clock) ||
        flags & ~(LINUX_O_CLOEXEC | VKI_O_NONBLOCK))
        return -VKI_EINVAL;
    Word fd = linux_for_program(LINUX_CALL(eventfd2, 0, flags));
    if (fd >= 0)
        descriptors_add_own(fd, OPENED_TIMER)->timer =
            (Timer){clock, .has_descriptor = true, .descriptor = fd};
    return fd;
}

static void drop_expiries(Int fd)
{
    struct vki_pollfd readable = {.fd = fd, .events = VKI_POLLIN};
    uint64_t expiries;
    if (LINUX_CALL(poll, (UWord)&readable, 1, 0) > 0)
        LINUX_CALL(read, fd, (UWord)&expiries, sizeof expiries);
}

static Word use_descriptor(Call *call)
{
    const UWord *arguments = call->arguments;
    Opened *opened = descriptors_find(arguments[0]);
    if (opened->kind != OPENED_TIMER)
        return CALL_PASS;
    if (call->number == __NR_timerfd_gettime)
        return write_setting(arguments[1], &opened->timer, 1);
    if (!arguments[2])
        return -VKI_EFAULT;
    Word error =
        change_setting(&opened->timer, arguments[2], arguments[3], 1, arguments[1] & LINUX_TIMER_ABSTIME);
    if (!error)
        drop_expiries(arguments[0]);
    return error;
}

const CallRow timer_calls[] = {
    QUICK_CALL(alarm, alarm, NULL),
    QUICK_CALL(setitimer, set_interval_timer, NULL),
    QUICK_CALL(getitimer, get_interval_timer, NULL),
    QUICK_CALL(timer_create, create_timer, NULL),
    QUICK_CALL(timer_settime, use_timer, NULL),
    QUICK_CALL(timer_gettime, use_timer, NULL),
    QUICK_CALL(timer_getoverrun, use_timer, NULL),
    QUICK_CALL(timer_delete, use_timer, NULL),
    QUICK_CALL(timerfd_create, create_descriptor, NULL),
    QUICK_CALL(timerfd_settime, use_descriptor, NULL),
    QUICK_CALL(timerfd_gettime, use_descriptor, NULL),
    {0},
};
