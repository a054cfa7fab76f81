#include "tool/repeat/idle.h"

#include "tool/repeat/family.h"
#include "tool/repeat/outside.h"
#include "tool/repeat/timers.h"

/* Time does not jump past this, so that a program that sleeps in an endless loop comes to rest. */
#define HORIZON (FIRST_TIME + SECOND * 3600 * 24 * 365 * 10)

/* What cannot be waited for is tested at intervals, which start at this length and double up to the next. */
#define FIRST_INTERVAL (50 * MICROSECOND)
#define LONGEST_INTERVAL (5 * MILLISECOND)

/* More than the helper programs that a benchmark starts usually take, and less than a user will wait for. */
#define LONGEST_UNSEEN_WAIT (5 * SECOND)

/* An eventfd, during a real wait. */
static Word interruption = -1;

static Time next_deadline(void)
{
    return VG_MIN(waits_earliest_deadline(), timers_next(NULL));
}

static bool has_outside_wait(void)
{
    const Runners *all = runners_all();
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->is_away || (all->items[i]->wait && all->items[i]->wait->is_outside))
            return true;
    return false;
}

bool idle_could_end(void)
{
    return next_deadline() != NEVER || has_outside_wait();
}

static bool may_jump_to(Time deadline)
{
    return deadline < HORIZON && !has_outside_wait() && family_is_at_rest();
}

/* Sleeps until a descriptor of some wait is ready, a signal arrives, or `longest` has passed. */
static void sleep_really(Runner *self, Time longest)
{
    const Runners *waiting = waits_all();
    SignalSet signals = 0, awaited = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        signals |= waiting->items[i]->wait->interrupting;
        awaited |= waiting->items[i]->wait->awaited;
    }
    /* A signal that is already pending may be for this thread alone, which has blocked it. */
    signals &= ~signals_pending() | (self->wait ? self->wait->interrupting : 0);
    signals &= ~SIGNALS_OF_FAULTS;

    /* These take two of the program's descriptors for a moment. Without them, the sleep just lasts longer. */
    Word arrivals = LINUX_CALL(signalfd4, -1, (UWord)&signals, sizeof signals, LINUX_O_CLOEXEC);
    interruption = LINUX_CALL(eventfd2, 0, LINUX_O_CLOEXEC);
    PollList list = {0};
    array_push(&list, (struct vki_pollfd){.fd = arrivals, .events = VKI_POLLIN});
    array_push(&list, (struct vki_pollfd){.fd = interruption, .events = VKI_POLLIN});
    waits_list_descriptors(&list);
    TimePair timeout = time_pair(longest, 1);
    runners_release_core(self);
    Word result = LINUX_CALL(ppoll, (UWord)list.items, list.count, (UWord)&timeout);
    runners_acquire_core(self);
    LINUX_CALL(close, arrivals);
    LINUX_CALL(close, interruption);
    interruption = -1;
    array_release(&list);

    if (result == -VKI_EINTR && self->wait)
        waits_end(self, WAIT_INTERRUPTED);
    if (signals_first(signals, awaited))
        waits_nudge_for(signals & signals_pending());
}

static bool has_tested_wait(void)
{
    const Runners *waiting = waits_all();
    for (size_t i = 0; i < waiting->count; i++)
        if (waiting->items[i]->wait->is_over)
            return true;
    return false;
}

void idle_count_real_wait(ThreadId tid, const char *cause, Time length)
{
    static Time unseen;
    static Int process; /* a child starts afresh */
    unseen = length + (process == VG_(getpid)() ? unseen : 0);
    process = VG_(getpid)();
    if (unseen < LONGEST_UNSEEN_WAIT)
        return;
    outside_note(tid, cause);
    clocks_skip_to(clocks_now() + unseen);
    unseen = 0;
}

void idle_wait(Runner *self)
{
    Time deadline = next_deadline(), length = time_left(deadline), waited = 0, began = 0;
    for (Time interval = FIRST_INTERVAL; waited < length && !may_jump_to(deadline);) {
        began = began ? began : clocks_real();
        sleep_really(self, VG_MIN(length - waited, has_tested_wait() ? interval : NAP));
        interval = VG_MIN(2 * interval, LONGEST_INTERVAL);
        waited = clocks_real() - began;
        waits_look();
        if (runners_queue()->count || VG_(is_exiting)(self->tid)) {
            /* Time must pass for the sake of a deadline, or steady input could hold it off for ever. */
            if (deadline != NEVER)
                clocks_skip_to(clocks_now() + VG_MIN(waited, length));
            else
                idle_count_real_wait(self->tid, "a long wait", waited);
            return;
        }
    }
    clocks_skip_to(deadline);
}

void idle_interrupt(void)
{
    if (interruption >= 0)
        LINUX_CALL(write, interruption, (UWord) & (uint64_t){1}, sizeof(uint64_t));
}
