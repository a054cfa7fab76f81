#include "tool/repeat/timers.h"

static ARRAY(Timer *) armed;

void timers_set(Timer *timer, Time due, Time interval)
{
    if (due && !timer->due)
        array_push(&armed, timer);
    if (!due && timer->due) {
        size_t kept = 0;
        for (size_t i = 0; i < armed.count; i++)
            if (armed.items[i] != timer)
                armed.items[kept++] = armed.items[i];
        armed.count = kept;
    }
    timer->due = due;
    timer->interval = interval;
    timer->is_left_to_parent = false;
}

static Time until_due(const Timer *timer)
{
    return time_until(timer->due, clocks_read(timer->clock));
}

Time timers_left(const Timer *timer)
{
    return timer->due ? VG_MAX(until_due(timer), 1) : 0;
}

void timers_start_child(void)
{
    for (size_t i = armed.count; i-- > 0;)
        if (armed.items[i]->has_descriptor)
            armed.items[i]->is_left_to_parent = true;
        else
            timers_set(armed.items[i], 0, 0);
}

bool timers_any_left_to_parent(void)
{
    for (size_t i = 0; i < armed.count; i++)
        if (armed.items[i]->is_left_to_parent)
            return true;
    return false;
}

void timers_end_thread(ThreadId tid)
{
    for (size_t i = armed.count; i-- > 0;)
        if (armed.items[i]->clock.kind == CLOCK_OF_THREAD && armed.items[i]->clock.tid == tid)
            timers_set(armed.items[i], 0, 0);
}

bool timers_any_armed(void)
{
    return timers_next(NULL) != NEVER;
}

/* Whether the timer comes closer to acting while this thread runs, or while none does if that is NULL. */
static bool is_ticking(const Timer *timer, const Runner *running)
{
    Clock clock = timer->clock;
    if (!clock_counts_work(clock))
        return !timer->is_left_to_parent;
    return running && (clock.kind == CLOCK_OF_PROCESS || clock.tid == running->tid);
}

bool timers_any_signal(void)
{
    for (size_t i = 0; i < armed.count; i++)
        if (armed.items[i]->signal && is_ticking(armed.items[i], NULL))
            return true;
    return false;
}

Time timers_next(const Runner *running)
{
    Time soonest = NEVER;
    for (size_t i = 0; i < armed.count; i++)
        if (is_ticking(armed.items[i], running))
            soonest = VG_MIN(soonest, until_due(armed.items[i]));
    return time_sum(clocks_now(), soonest);
}

Timer *timers_first_to_interrupt(const Runner *runner)
{
    Timer *first = NULL;
    for (size_t i = 0; i < armed.count; i++) {
        Timer *timer = armed.items[i];
        if (timer->signal && is_ticking(timer, NULL) &&
            signal_bit(timer->signal) & signals_unblocked(runner->tid) &&
            !signals_is_ignored(timer->signal) && (!first || until_due(timer) < until_due(first)))
            first = timer;
    }
    return first;
}

uint64_t timers_advance(Timer *timer)
{
    if (!timer->interval) {
        timers_set(timer, 0, 0);
        return 1;
    }
    uint64_t expiries = 1 + (clocks_read(timer->clock) - timer->due) / timer->interval;
    timer->due = time_sum(timer->due, expiries * timer->interval);
    return expiries;
}

static void send_signal(Timer *timer, Runner *last, uint64_t expiries)
{
    Runner *preferred = clock_counts_work(timer->clock) ? last : runners_main();
    Runner *receiver = timer->receiver ? runners_by_kernel_id(timer->receiver)
                                       : waits_choose_receiver(timer->signal, preferred);
    if (timer->receiver && !receiver)
        return;
    /* A timer has at most one signal pending, however long the program keeps it blocked. */
    bool is_blocked = !receiver || waits_choose_receiver(timer->signal, receiver) != receiver;
    if (is_blocked && signals_is_expected(timer->last_signal)) {
        timer->overrun = VG_MIN(timer->overrun + expiries, INT32_MAX);
        return;
    }
    timer->overrun = VG_MIN(expiries - 1, INT32_MAX);
    vki_siginfo_t info = {.si_signo = timer->signal, .si_code = LINUX_SI_TIMER};
    info._sifields._timer._tid = timer->id;
    info._sifields._timer._overrun = timer->overrun;
    info._sifields._timer._sigval = timer->value;
    timer->last_signal = signals_expect(timer->signal, receiver);
    if (receiver) {
        LINUX_CALL(rt_tgsigqueueinfo, VG_(getpid)(), receiver->kernel_id, timer->signal, (UWord)&info);
        waits_nudge(receiver);
    } else {
        LINUX_CALL(rt_sigqueueinfo, VG_(getpid)(), timer->signal, (UWord)&info);
    }
}

static void expire_if_due(Timer *timer, Runner *last)
{
    if (until_due(timer) || timer->is_left_to_parent)
        return;
    uint64_t expiries = timers_advance(timer);
    if (timer->has_descriptor)
        LINUX_CALL(write, timer->descriptor, (UWord)&expiries, sizeof expiries);
    else if (timer->signal)
        send_signal(timer, last, expiries);
}

void timers_expire(Runner *last)
{
    for (size_t i = 0; i < armed.count;) {
        Timer *timer = armed.items[i];
        expire_if_due(timer, last);
        i += timer->due != 0; /* otherwise it has left the list */
    }
}

void timers_take_over(Timer *timer)
{
    REQUIRE(timer->is_left_to_parent && timer->has_descriptor && timer->due);
    timer->is_left_to_parent = false;
    expire_if_due(timer, NULL);
}
