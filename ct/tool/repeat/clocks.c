#include "tool/repeat/clocks.h"

#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_threadstate.h"

/* Offsets are added to the count of instructions, and may be negative in the manner of unsigned numbers. */
static struct {
    Time offset;      /* gives the time */
    Time work_offset; /* gives the CPU time of the process */
    ThreadId running;
    Time running_since; /* the CPU time of the process when that thread got the CPU */
    Time *used;         /* by thread, up to that moment */
} clocks;

static uint64_t all_instructions(void)
{
    return recorder.clock + slice.unrecorded;
}

static Time process_time(void)
{
    return all_instructions() + clocks.work_offset;
}

void clocks_start(ThreadId tid, Time now, Time used)
{
    if (!clocks.used)
        clocks.used = host_allocate(VG_N_THREADS * sizeof *clocks.used);
    clocks.offset = now - all_instructions();
    clocks.work_offset = used - all_instructions();
    clocks.running = tid;
    clocks.running_since = clocks.used[tid] = used;
}

void clocks_start_thread(ThreadId tid)
{
    clocks_give_to(clocks.running); /* it may be an ended thread with the same id */
    clocks.used[tid] = 0;
}

void clocks_give_to(ThreadId tid)
{
    clocks.used[clocks.running] += process_time() - clocks.running_since;
    clocks.running = tid;
    clocks.running_since = process_time();
}

Time clocks_at(uint64_t instructions)
{
    return instructions + clocks.offset;
}

Time clocks_now(void)
{
    return clocks_at(all_instructions());
}

Time clocks_read(Clock clock)
{
    switch (clock.kind) {
    case CLOCK_OF_DAY:
        return clocks_now() - FIRST_TIME + options.start_time * SECOND;
    case CLOCK_SINCE_BOOT:
        return clocks_now();
    case CLOCK_OF_PROCESS:
        return process_time();
    default:
        return clocks.used[clock.tid] +
               (clock.tid == clocks.running ? process_time() - clocks.running_since : 0);
    }
}

void clocks_charge(Time cost)
{
    clocks.offset += cost;
    clocks.work_offset += cost;
}

void clocks_skip_to(Time time)
{
    clocks.offset += time_left(time);
}

Time clocks_real(void)
{
    TimePair now = {0};
    LINUX_CALL(clock_gettime, VKI_CLOCK_MONOTONIC, (UWord)&now);
    return now.seconds * SECOND + now.units;
}

Word time_copy_in(Time *time, Addr pair, Time unit)
{
    TimePair given;
    if (!linux_copy_in(&given, pair, sizeof given))
        return -VKI_EFAULT;
    if (given.seconds < 0 || (Time)given.units >= SECOND / unit)
        return -VKI_EINVAL;
    *time = (Time)given.seconds >= NEVER / SECOND ? NEVER : given.seconds * SECOND + given.units * unit;
    return 0;
}

Word time_copy_out(Addr pair, Time time, Time unit)
{
    TimePair value = time_pair(time, unit);
    return linux_copy_out(pair, &value, sizeof value) ? 0 : -VKI_EFAULT;
}
