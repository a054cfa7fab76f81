#include "tool/repeat/turns.h"

#include "tool/client/pause.h"
#include "tool/repeat/idle.h"
#include "tool/repeat/random.h"
#include "tool/repeat/timers.h"
#include "tool/run/instrumentation.h"
#include "tool/run/state.h"
#include "pub_tool_libcassert.h"

/* A thread's first turns are short, so that even brief threads overlap. Each turn that it uses up doubles the
 * next, until switching costs only a few percent. */
#define FIRST_TURN (32 * MICROSECOND)
#define LONGEST_TURN (2048 * MICROSECOND)

static struct {
    Runner *holder;
    bool is_vacant; /* the holder has the turn only to choose who runs next */
    Time turn_end, slice_end;
    bool has_ended; /* a thread has ended during its turn, and finish_ending has not run since */
    UInt ending;    /* the kernel clears this once it has finished with that thread */
} turns;

void turns_plan(void)
{
    turns.slice_end = VG_MIN(turns.turn_end, VG_MIN(waits_earliest_deadline(), timers_next(turns.holder)));
}

void turns_prolong(void)
{
    turns.turn_end = clocks_now() + LONGEST_TURN;
}

/* Generated code may be running, and then keeps the old end of its slice. So the new turn must outlast any
 * old one. */
void turns_restart(void)
{
    random_rewind_schedule();
    for (size_t i = 0; i < runners_all()->count; i++)
        runners_all()->items[i]->turn_length = FIRST_TURN;
    turns.turn_end = clocks_now() + 2 * LONGEST_TURN;
    turns_plan();
}

void turns_set_slice(void)
{
    uint64_t clock = instrumentation_is_on() ? recorder.clock : slice.unrecorded;
    slice.end = clock + time_left(turns.slice_end);
    slice.overdue = clock + time_left(turns.slice_end + LONGEST_TURN);
}

static void give_turn(Runner *runner)
{
    runners_dequeue(runner);
    turns.holder = runner;
    turns.is_vacant = false;
    clocks_give_to(runner->tid);
    turns.turn_end =
        clocks_now() + runner->turn_length / 2 + random_next(RANDOM_SCHEDULE) % runner->turn_length;
    turns_plan();
}

/* Gives the turn up without choosing, for a thread that cannot stay until another is ready. */
static void abandon_turn(const Runner *self)
{
    turns.holder = runners_queue()->count ? runners_queue()->items[0] : NULL;
    turns.is_vacant = true;
    const Runners *all = runners_all();
    for (size_t i = 0; i < all->count && !turns.holder; i++)
        if (all->items[i] != self && !all->items[i]->is_away)
            turns.holder = all->items[i];
    if (turns.holder)
        runners_ring(turns.holder);
}

/* When a thread ends, its id is cleared and its robust mutexes are marked. The kernel would wake whoever
 * waits on those words, but does not know of the waits here. */
static void finish_ending(void)
{
    while (__atomic_load_n(&turns.ending, __ATOMIC_SEQ_CST))
        LINUX_CALL(futex, (UWord)&turns.ending, VKI_FUTEX_WAIT, 1);
    turns.has_ended = false;
    const Runners *waiting = waits_all();
    for (size_t i = waiting->count; i-- > 0;) {
        const Wait *wait = waiting->items[i]->wait;
        UInt value;
        if (wait->futex.address && !wait->futex.is_private &&
            linux_copy_in(&value, wait->futex.address, sizeof value) && value != wait->futex.value)
            waits_end(waiting->items[i], WAIT_WOKEN);
    }
}

/* Threads that the program has paused keep their places. */
static Runner *first_in_queue(void)
{
    const Runners *queue = runners_queue();
    if (queue->count && pause_holds(queue->items[0]->tid))
        pause_check_limit();
    for (size_t i = 0; i < queue->count; i++)
        if (!pause_holds(queue->items[i]->tid))
            return queue->items[i];
    return NULL;
}

static void look_around(Runner *self)
{
    timers_expire(self);
    waits_look();
}

static void choose_next(Runner *self)
{
    if (turns.has_ended)
        finish_ending();
    for (look_around(self); !VG_(is_exiting)(self->tid); look_around(self)) {
        Runner *next = first_in_queue();
        if (next) {
            give_turn(next);
            return;
        }
        idle_wait(self);
    }
}

/* A thread without the turn has woken by itself. It looks whether a signal ends its wait, and whether the
 * thread with the turn is stuck in the kernel. `is_cut_short` says that one of SIGNALS_OF_FAULTS woke it. */
static void wake_from_nap(Runner *self, bool is_cut_short)
{
    if (self->wait && is_cut_short)
        waits_end(self, WAIT_INTERRUPTED);
    if (self->wait && !self->is_queued && signals_first(self->wait->interrupting, self->wait->awaited))
        waits_nudge(self);
    if (self->is_queued)
        idle_interrupt();
    if (blocking_holds_up_others(self, turns.holder)) {
        turns.holder->is_away = true;
        turns.holder = self;
        turns.is_vacant = true;
    }
}

/* With thousands of threads, their waking would cost more than the program. So only the oldest few wake
 * often, and any that waits for signals. */
static Time nap_length(const Runner *self)
{
    enum { OLDEST_FEW = 8, NAPS_OF_OTHERS = 20 };
    const Runners *all = runners_all();
    for (size_t i = 0; i < all->count && i < OLDEST_FEW; i++)
        if (all->items[i] == self)
            return NAP;
    return self->wait && self->wait->awaited ? NAP : NAPS_OF_OTHERS * NAP;
}

/* Sleeps until the thread has the turn. If it is handed a vacant turn, it chooses who runs next. */
static void await_turn(Runner *self)
{
    while (!VG_(is_exiting)(self->tid) && (turns.holder != self || turns.is_vacant)) {
        bool has_chosen = turns.holder == self;
        if (has_chosen)
            choose_next(self);
        if (turns.holder == self)
            return;
        Word result = runners_sleep(self, nap_length(self), has_chosen ? turns.holder : NULL);
        if (result == -LINUX_ETIMEDOUT || result == -VKI_EINTR)
            wake_from_nap(self, result == -VKI_EINTR);
    }
}

/* Returns when the thread has the turn again. It must already be in the queue, or have begun a wait. */
static void pass_turn(Runner *self)
{
    tl_assert(turns.holder == self);
    turns.is_vacant = true;
    await_turn(self);
}

void turns_yield(ThreadId tid)
{
    Runner *self = runners_by_tid(tid);
    look_around(self); /* whoever is ready by now goes first */
    if (runners_queue()->count)
        clocks_charge(COST_OF_WAIT);
    runners_enqueue(self);
    pass_turn(self);
}

void turns_end_slice(ThreadId tid)
{
    Runner *self = runners_by_tid(tid);
    if (clocks_now() >= turns.turn_end) {
        self->turn_length = VG_MIN(2 * self->turn_length, LONGEST_TURN);
        turns_yield(tid);
    } else {
        look_around(self);
        turns_plan();
    }
}

WaitEnd turns_wait(ThreadId tid, Wait *wait)
{
    Runner *self = runners_by_tid(tid);
    if ((wait->signal = signals_first(wait->interrupting, wait->awaited)))
        return WAIT_INTERRUPTED;
    if (wait->deadline <= clocks_now())
        return WAIT_TIMED_OUT;
    clocks_charge(COST_OF_WAIT);
    waits_begin(self, wait);
    for (pass_turn(self); self->wait && !VG_(is_exiting)(tid); pass_turn(self)) {
        /* It was nudged. A signal may also have made a signalfd ready, which only this thread can see. */
        wait->signal = signals_first(wait->interrupting, wait->awaited);
        if (wait->signal || wait->descriptor_count)
            break;
    }
    if (self->wait) {
        waits_end(self, wait->signal ? WAIT_INTERRUPTED : WAIT_WOKEN);
        runners_dequeue(self);
    }
    return VG_(is_exiting)(tid) ? WAIT_INTERRUPTED : wait->end;
}

bool turns_is_alone(void)
{
    return runners_all()->count == 1 && !timers_any_armed();
}

void turns_enter_kernel(ThreadId tid, KernelCall call)
{
    Runner *self = runners_by_tid(tid);
    self->is_away = blocking_begin(self, call);
    if (self->is_away)
        abandon_turn(self);
}

void turns_leave_kernel(ThreadId tid)
{
    Runner *self = runners_by_tid(tid);
    blocking_end(self);
    if (!self->is_away)
        return;
    self->is_away = false;
    runners_enqueue(self);
    if (!turns.holder)
        turns.holder = self;
    idle_interrupt();
    await_turn(self);
}

void turns_add_thread(ThreadId tid)
{
    Runner *runner = runners_add(tid);
    runner->turn_length = FIRST_TURN;
    if (!turns.holder) {
        runner->kernel_id = VG_(gettid)();
        give_turn(runner);
        return;
    }
    clocks_start_thread(tid);
    runners_enqueue_anywhere(runner);
}

void turns_begin_thread(ThreadId tid)
{
    await_turn(runners_by_tid(tid));
    if (signals_any_expected()) /* they cannot be delivered before the thread has started */
        turns.slice_end = clocks_now();
}

void turns_end_thread(ThreadId tid)
{
    Runner *runner = runners_by_tid(tid);
    if (runner->wait)
        waits_end(runner, WAIT_INTERRUPTED);
    runners_remove(runner);
    timers_end_thread(tid);
    if (turns.holder != runner && runners_all()->count) /* the core may be ending them all */
        runners_ring(runners_all()->items[runners_all()->count - 1]);
    if (turns.holder != runner || !runners_all()->count)
        return;
    if (runner->cleared_word)
        linux_copy_out(runner->cleared_word, &(UInt){0}, sizeof(UInt));
    if (!turns.has_ended) {
        turns.has_ended = true;
        turns.ending = 1;
        LINUX_CALL(set_tid_address, (UWord)&turns.ending);
    }
    abandon_turn(runner);
}

void turns_start_child(ThreadId tid)
{
    runners_by_tid(tid)->kernel_id = VG_(gettid)();
    timers_start_child();
    give_turn(runners_by_tid(tid));
}

void turns_wake_all(void)
{
    for (size_t i = 0; i < runners_all()->count; i++)
        runners_ring(runners_all()->items[i]);
}
