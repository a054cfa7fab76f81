/* --benchmarks=google-benchmark and --benchmarks=criterion: counts only while the framework's timer runs.
 *
 * A framework runs a benchmark's loop several times, and each time is a *round*. The costs are zeroed when a
 * round begins, so the profile holds the last one, and the earlier ones have warmed it up.
 *
 * A thread that runs the loop has a *timer*, which follows the framework's calls. Such a thread counts while
 * its own timer runs. Any other thread is taken to work for the loop, and counts while any timer runs. */
#include "tool/code/patterns.h"
#include "tool/dump/dump.h"
#include "tool/features/collection.h"
#include "tool/follow/arguments.h"
#include "tool/run/features.h"
#include "tool/run/state.h"
#include "pub_tool_seqmatch.h"

typedef enum {
    ROLE_NONE,
    ROLE_BEGIN, /* Google Benchmark: the loop follows this call */
    ROLE_END,   /* and ends with this one */
    ROLE_ROUND, /* Criterion: the call holds a whole round */
    ROLE_START, /* the timer runs once this returns */
    ROLE_STOP,
    ROLE_CLOCK,       /* reads the time, for any purpose */
    ROLE_SYSTEM_CLOCK /* the same, into a struct timespec */
} Role;

/* Rust has two schemes of symbols, which demangle differently. */
static const struct {
    Benchmarks framework;
    const char *glob;
    Role role;
} roles[] = {
    {BENCHMARKS_GOOGLE, "benchmark::State::StartKeepRunning()*", ROLE_BEGIN},
    {BENCHMARKS_GOOGLE, "benchmark::State::FinishKeepRunning()*", ROLE_END},
    {BENCHMARKS_GOOGLE, "benchmark::State::ResumeTiming()*", ROLE_START},
    {BENCHMARKS_GOOGLE, "benchmark::State::PauseTiming()*", ROLE_STOP},
    {BENCHMARKS_CRITERION, "criterion::*Bencher<*>::iter*", ROLE_ROUND},
    {BENCHMARKS_CRITERION, "<criterion::bencher::*Bencher*>::iter*", ROLE_ROUND},
    {BENCHMARKS_CRITERION, "<* as criterion::measurement::Measurement>::start*", ROLE_START},
    {BENCHMARKS_CRITERION, "<* as criterion::measurement::Measurement>::end*", ROLE_STOP},
    {BENCHMARKS_CRITERION, "std::time::Instant::now*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "<std::time::Instant>::now*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "std::time::Instant::elapsed*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "<std::time::Instant>::elapsed*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "std::sys::*Timespec*::now*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "<std::sys::*Timespec>::now*", ROLE_CLOCK},
    {BENCHMARKS_CRITERION, "*clock_gettime", ROLE_SYSTEM_CLOCK},
};

typedef struct {
    const Thread *thread;
    bool is_open;    /* its round has not ended */
    bool runs;       /* unless the thread is inside one of the framework's calls */
    uint32_t inside; /* how many of those are open */
} Timer;

static ARRAY(Timer) timers; /* of the latest round */

/* The role is kept in the function's `watched` bits, since its name may be shortened later. */
enum { ROLE_UNIT = WATCH_TIMED_LOOP & -WATCH_TIMED_LOOP };

static Role role_of(const Function *function)
{
    return (function->watched & WATCH_TIMED_LOOP) / ROLE_UNIT;
}

static Timer *own_timer(void)
{
    for (size_t i = 0; i < timers.count; i++)
        if (timers.items[i].thread == recorder.thread)
            return &timers.items[i];
    return NULL;
}

static void update(void)
{
    const Timer *own = own_timer();
    bool counts = false;
    for (const Timer *timer = timers.items; timer < timers.items + timers.count; timer++)
        counts |= (!own || timer == own) && timer->is_open && timer->runs && !timer->inside;
    recorder.thread->untimed = !counts;
    collection_update();
}

static bool any_timer_is_open(void)
{
    for (size_t i = 0; i < timers.count; i++)
        if (timers.items[i].is_open)
            return true;
    return false;
}

/* The threads of one round wait for each other before the loop, so all have opened before any closes. */
static Timer *open_timer(void)
{
    if (own_timer() || !any_timer_is_open()) {
        timers.count = 0;
        dump_zero();
    }
    array_push(&timers, (Timer){recorder.thread, .is_open = true});
    return own_timer();
}

/* ---- Google Benchmark ---- */

static void google_enter(Role role)
{
    Timer *timer = role == ROLE_BEGIN ? open_timer() : own_timer();
    if (!timer)
        return;
    timer->inside++;
    timer->is_open &= role != ROLE_END;
}

static void google_leave(Role role)
{
    Timer *timer = own_timer();
    if (timer && timer->inside && !--timer->inside)
        timer->runs = role == ROLE_BEGIN || role == ROLE_START;
}

/* ---- Criterion ----
 *
 * To warm up, Criterion runs rounds of 1, 2, 4... iterations until they have taken a second. A round reads
 * the clock like this:
 *
 *     Instant::now()               for the length of the round
 *     start() ... end()            the timer, once for each batch of iterations
 *     Instant::elapsed()
 *
 * We shift the first of those readings, so that round 1 seems to take no time and round 2 more than a second.
 * That leaves exactly two iterations to count, after one that has warmed them up.
 *
 * Link-time optimisation inlines start and end, and the loop of iter_custom has no such calls. Then the
 * readings can be told apart only by their order, and round 1 shows whether that is safe: it has a single
 * batch, so it must have four. */

enum { TRIAL_ROUND = 1, COUNTED_ROUND = 2, READINGS_OF_ONE_BATCH = 4, SHIFT_SECONDS = 1000000 };

typedef enum {
    TELL_BY_NAME,
    TELL_BY_ORDER,          /* of all readings */
    TELL_BY_ORDER_IN_ROUND, /* of those that the round's own function makes */
    TELL_WHOLE_ROUND,       /* it has no timer that we can see, and no set-up that we know of */
    TELL_NOTHING
} Method;

static struct {
    uint32_t round;
    uint32_t open_rounds; /* one method of Bencher may call another */
    Method method;
    size_t first_depth;              /* of the round's first reading, on its stack */
    uint32_t readings, own_readings; /* in this round so far: all, and those at that depth */
    uint32_t open_readings;          /* a reading may be made through several functions */
    bool has_start, has_stop, is_batched;
    Address last_reading; /* the return address of the trial's last, which must not start the timer again */
    bool is_shifted;
} criterion;

static Method choose_method(void)
{
    if (criterion.has_start && criterion.has_stop)
        return TELL_BY_NAME;
    if (criterion.own_readings == READINGS_OF_ONE_BATCH)
        return TELL_BY_ORDER_IN_ROUND;
    if (criterion.readings == READINGS_OF_ONE_BATCH)
        return TELL_BY_ORDER;
    if (criterion.own_readings == 2 && !criterion.is_batched)
        return TELL_WHOLE_ROUND;
    core_warn("cannot tell Criterion's readings of the clock from the benchmark's own; build without LTO");
    return TELL_NOTHING;
}

static void enter_round(const Function *function)
{
    criterion.is_batched |= VG_(strstr)(function->name, "::iter_batched") != NULL;
    if (criterion.open_rounds++ || ++criterion.round > COUNTED_ROUND)
        return;
    if (criterion.round == COUNTED_ROUND)
        criterion.method = choose_method();
    criterion.readings = criterion.own_readings = 0;
    criterion.is_shifted = false;
    open_timer();
}

static void follow_reading(Timer *timer, Role role, const Frame *frame, size_t depth)
{
    if (!criterion.readings++)
        criterion.first_depth = depth;
    bool is_own = depth == criterion.first_depth;
    criterion.own_readings += is_own;
    if (criterion.round == TRIAL_ROUND) {
        criterion.has_start |= role == ROLE_START;
        criterion.has_stop |= role == ROLE_STOP;
        criterion.last_reading = frame->return_address;
        return;
    }

    bool is_last = frame->return_address == criterion.last_reading;
    if (criterion.method == TELL_BY_NAME && (role == ROLE_START || role == ROLE_STOP))
        timer->runs = role == ROLE_START;
    else if (criterion.method == TELL_BY_ORDER)
        timer->runs = criterion.readings % 2 == 0 && !is_last;
    else if (criterion.method == TELL_BY_ORDER_IN_ROUND && is_own)
        timer->runs = criterion.own_readings % 2 == 0 && !is_last;
    else if (criterion.method == TELL_WHOLE_ROUND && is_own)
        timer->runs = criterion.own_readings == 1;
    else
        return; /* The benchmark's own reading is part of its cost. */
    timer->inside = 1;
}

/* Where the round's first reading is about to be stored, or 0. */
static Addr time_to_shift;

static void criterion_enter(Role role, const Frame *frame, const Function *function)
{
    Timer *timer = own_timer();
    if (role == ROLE_ROUND) {
        enter_round(function);
    } else if (timer && timer->is_open) {
        if (!criterion.open_readings++)
            follow_reading(timer, role, frame, frame - recorder.stack->frames);
        if (role == ROLE_SYSTEM_CLOCK && !criterion.is_shifted)
            time_to_shift = arguments_integer(frame, 1);
    }
}

static void criterion_leave(Role role)
{
    Timer *timer = own_timer();
    if (role == ROLE_ROUND && criterion.open_rounds && !--criterion.open_rounds && timer)
        timer->is_open = false;
    if (role == ROLE_ROUND || !timer || !criterion.open_readings)
        return;
    if (role == ROLE_SYSTEM_CLOCK && time_to_shift && core_is_writable(time_to_shift, sizeof(Word))) {
        *(Word *)time_to_shift += criterion.round == TRIAL_ROUND ? SHIFT_SECONDS : -SHIFT_SECONDS;
        criterion.is_shifted = true;
        time_to_shift = 0;
    }
    if (!--criterion.open_readings)
        timer->inside = 0;
}

/* ---- The feature ---- */

static void enter(Frame *frame, Function *function, bool is_call)
{
    if (!(function->watched & WATCH_TIMED_LOOP) || !is_call)
        return;
    if (options.benchmarks == BENCHMARKS_GOOGLE)
        google_enter(role_of(function));
    else
        criterion_enter(role_of(function), frame, function);
    update();
}

static void leave(Stack *stack, Frame *frame)
{
    (void)stack;
    if (!frame_watched_function(frame) || !(frame->watched->watched & WATCH_TIMED_LOOP))
        return;
    if (options.benchmarks == BENCHMARKS_GOOGLE)
        google_leave(role_of(frame->watched));
    else
        criterion_leave(role_of(frame->watched));
    update();
}

static bool is_wanted(void)
{
    return options.benchmarks == BENCHMARKS_GOOGLE || options.benchmarks == BENCHMARKS_CRITERION;
}

static void start(void)
{
    static const Observer observer = {.enter = enter, .leave = leave, .switched = update};
    recorder_observe(&recorder, &observer);
}

static void function_named(Function *function)
{
    for (size_t i = 0; i < sizeof roles / sizeof *roles && role_of(function) == ROLE_NONE; i++)
        if (roles[i].framework == options.benchmarks && VG_(string_match)(roles[i].glob, function->name))
            function->watched |= roles[i].role * ROLE_UNIT;
}

/* A child is no part of the loop, as it is not for the framework's CPU timer. */
static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    timers.count = 0;
    update();
}

static void finish(void)
{
    if (!any_timer_is_open())
        return;
    core_warn("the benchmark's timed loop did not run to its end, so nothing is counted");
    dump_zero();
}

const Feature timed_loop_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .finish = finish,
    .function_named = function_named,
    .after_fork_in_child = after_fork_in_child,
};
