#include "tool/repeat/calls/exec.h"

#include "tool/repeat/calls/descriptors.h"
#include "tool/repeat/calls/timers.h"
#include "tool/repeat/family.h"
#include "tool/repeat/random.h"

/* A description is hexadecimal words: an Inheritance, and then an InheritedTimerfd for each such descriptor.
 */
typedef struct {
    Time now, used;
    uint64_t seed;
    Family family;
    struct {
        Time due, interval;
    } timers[INTERVAL_TIMERS];
} Inheritance;

typedef struct {
    Word fd, original; /* they differ if it is a duplicate of an earlier one */
    Time due, interval;
    uint64_t clock_kind, is_left_to_parent;
} InheritedTimerfd;

/* The eventfds that the kernel's timerfds have replaced, in case the exec fails. */
typedef struct {
    Int fd, saved;
} Replaced;

static ARRAY(Replaced) replaced;

/* The first of the lasting descriptors that stand for the same timer as this one. */
static Int original_of(Int fd)
{
    Int original = descriptors_next_lasting_timer(0);
    while (descriptors_find(original) != descriptors_find(fd))
        original = descriptors_next_lasting_timer(original + 1);
    return original;
}

static void append_words(char **text, const void *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof(ULong); i++) {
        char *longer = core_format("%s%llx,", *text ? *text : "", ((const ULong *)words)[i]);
        host_release(*text);
        *text = longer;
    }
}

static void read_words(const char **text, void *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof(ULong); i++) {
        HChar *end;
        ((ULong *)words)[i] = VG_(strtoull16)(*text, &end);
        *text = end + (*end != '\0');
    }
}

char *exec_describe_run(void)
{
    family_leave();
    Inheritance left = {clocks_now(), clocks_read((Clock){.kind = CLOCK_OF_PROCESS}),
                        random_next(RANDOM_PROGRAM), .family = family_describe()};
    for (UInt i = 0; i < INTERVAL_TIMERS; i++) {
        left.timers[i].due = timer_calls_interval_timer(i)->due;
        left.timers[i].interval = timer_calls_interval_timer(i)->interval;
    }
    char *text = NULL;
    append_words(&text, &left, sizeof left);
    for (Int fd = -1; (fd = descriptors_next_lasting_timer(fd + 1)) >= 0;) {
        const Timer *timer = &descriptors_find(fd)->timer;
        InheritedTimerfd inherited = {
            fd, original_of(fd), timer->due, timer->interval, timer->clock.kind, timer->is_left_to_parent};
        append_words(&text, &inherited, sizeof inherited);
    }
    return text;
}

static void inherit_timerfd(const InheritedTimerfd *inherited)
{
    if (inherited->fd != inherited->original) {
        descriptors_add_duplicate(inherited->fd, inherited->original);
        return;
    }
    Timer *timer = &descriptors_add_own(inherited->fd, OPENED_TIMER)->timer;
    *timer = (Timer){{.kind = inherited->clock_kind}, .has_descriptor = true, .descriptor = inherited->fd};
    timers_set(timer, inherited->due, inherited->interval);
    timer->is_left_to_parent = inherited->is_left_to_parent;
}

void exec_rejoin_run(ThreadId tid, const char *description)
{
    Inheritance left;
    read_words(&description, &left, sizeof left);
    clocks_start(tid, left.now, left.used);
    random_seed(left.seed);
    family_rejoin(left.family);
    for (UInt i = 0; i < INTERVAL_TIMERS; i++)
        timers_set(timer_calls_interval_timer(i), left.timers[i].due, left.timers[i].interval);
    while (*description) {
        InheritedTimerfd inherited;
        read_words(&description, &inherited, sizeof inherited);
        inherit_timerfd(&inherited);
    }
}

static void set_real_alarm(Time left, Time interval)
{
    TimePair setting[2] = {time_pair(interval, MICROSECOND),
                           time_pair(left ? VG_MAX(left, MICROSECOND) : 0, MICROSECOND)};
    LINUX_CALL(setitimer, INTERVAL_TIMER_REAL, (UWord)setting);
}

/* The kernel's timer cannot be given a count, so expiries that have not been read become one, at once. */
static Word make_real_timerfd(Int fd)
{
    const Timer *timer = &descriptors_find(fd)->timer;
    Word real = LINUX_CALL(timerfd_create,
                           timer->clock.kind == CLOCK_OF_DAY ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC,
                           LINUX_CALL(fcntl, fd, VKI_F_GETFL) & VKI_O_NONBLOCK);
    struct vki_pollfd readable = {.fd = fd, .events = VKI_POLLIN};
    Time left = LINUX_CALL(poll, (UWord)&readable, 1, 0) > 0 ? 1 : timers_left(timer);
    TimePair setting[2] = {time_pair(timer->interval, 1), time_pair(left, 1)};
    LINUX_CALL(timerfd_settime, real, 0, (UWord)setting);
    return real;
}

static void replace_timerfd(Int fd)
{
    Int original = original_of(fd);
    Word real = original == fd ? make_real_timerfd(fd) : LINUX_CALL(dup, original);
    Word saved = LINUX_CALL(fcntl, fd, VKI_F_DUPFD_CLOEXEC);
    if (saved >= 0) {
        array_push(&replaced, (Replaced){fd, saved});
        LINUX_CALL(dup2, real, fd);
    }
    LINUX_CALL(close, real);
}

void exec_leave_run(void)
{
    family_leave_run();
    const Timer *alarm = timer_calls_interval_timer(INTERVAL_TIMER_REAL);
    set_real_alarm(timers_left(alarm), alarm->interval);
    for (Int fd = -1; (fd = descriptors_next_lasting_timer(fd + 1)) >= 0;)
        replace_timerfd(fd);
}

void exec_stay_in_run(void)
{
    set_real_alarm(0, 0);
    for (size_t i = 0; i < replaced.count; i++) {
        LINUX_CALL(dup2, replaced.items[i].saved, replaced.items[i].fd);
        LINUX_CALL(close, replaced.items[i].saved);
    }
    replaced.count = 0;
}
