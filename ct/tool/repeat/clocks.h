/* The time that the program sees. An instruction takes a nanosecond, whichever thread runs it, as on a
 * machine with one CPU. Time also passes where the kernel would work, and while all threads wait. */
#ifndef REPEAT_CLOCKS_H
#define REPEAT_CLOCKS_H

#include "tool/repeat/linux.h"

/* In nanoseconds. A point in time is a reading of the monotonic clock, unless something else is said. */
typedef uint64_t Time;

#define MICROSECOND ((Time)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
/* Later than any deadline. Sums stop here, and two times can be added without overflow. */
#define NEVER ((Time)INT64_MAX)

/* What the kernel's work is taken to cost. With these costs, a program that polls until a deadline gets there
 * in about as much real time. */
#define COST_OF_SYSCALL MICROSECOND
#define COST_OF_WAIT (5 * MICROSECOND)
#define COST_OF_TIME_STAMP ((Time)25)

/* The monotonic clock when the first process starts, apart from a fraction that the seed adds. */
#define FIRST_TIME (100000 * SECOND)

typedef struct {
    enum { CLOCK_OF_DAY, CLOCK_SINCE_BOOT, CLOCK_OF_PROCESS, CLOCK_OF_THREAD } kind;
    ThreadId tid; /* for CLOCK_OF_THREAD */
} Clock;

static inline bool clock_counts_work(Clock clock)
{
    return clock.kind >= CLOCK_OF_PROCESS;
}

/* Starts the process at this time, with this much CPU time already used by its one thread. */
void clocks_start(ThreadId tid, Time now, Time used);
void clocks_start_thread(ThreadId tid);
/* From now on, CPU time is this thread's. */
void clocks_give_to(ThreadId tid);

/* These hold while generated code is not running. */
Time clocks_now(void);
Time clocks_read(Clock clock);
/* The time at this count of all instructions, recorded or not. */
Time clocks_at(uint64_t instructions);

/* Lets time pass as work of the running thread. */
void clocks_charge(Time cost);
/* Lets time pass with no thread running, unless it is already later. */
void clocks_skip_to(Time time);

/* The machine's own monotonic clock. */
Time clocks_real(void);

static inline Time time_sum(Time first, Time second)
{
    return VG_MIN(first + second, NEVER);
}

/* How long it is from `now` to `deadline`, or zero if that has passed. */
static inline Time time_until(Time deadline, Time now)
{
    return deadline > now ? deadline - now : 0;
}

static inline Time time_left(Time deadline)
{
    return time_until(deadline, clocks_now());
}

/* A timespec and a timeval are both a pair of seconds and smaller units: nanoseconds or microseconds. */
typedef struct {
    int64_t seconds, units;
} TimePair;

static inline TimePair time_pair(Time time, Time unit)
{
    return (TimePair){time / SECOND, time % SECOND / unit};
}

/* These read and write a pair in the program's memory, and give 0 or the kernel's error. */
Word time_copy_in(Time *time, Addr pair, Time unit);
Word time_copy_out(Addr pair, Time time, Time unit);

#endif
