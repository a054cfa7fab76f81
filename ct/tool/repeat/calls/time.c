#include "tool/repeat/calls/time.h"

#include "tool/repeat/calls/call.h"
#include "tool/repeat/family.h"

#define CLOCK_TICK (10 * MILLISECOND)

/* A negative id holds a process or thread id, inverted, above these bits. */
enum { ID_TYPE = 3, ID_OF_DEVICE = 3, ID_OF_THREAD = 4, ID_SHIFT = 3 };

bool time_find_clock(Clock *clock, ThreadId tid, Int id)
{
    enum { RAW = 4, DAY_COARSE, COARSE, BOOT, DAY_ALARM, BOOT_ALARM, ATOMIC = 11 };
    *clock = (Clock){CLOCK_OF_THREAD, tid};
    if (id == VKI_CLOCK_REALTIME || id == DAY_COARSE || id == DAY_ALARM || id == ATOMIC)
        clock->kind = CLOCK_OF_DAY;
    else if (id == VKI_CLOCK_MONOTONIC || id == RAW || id == COARSE || id == BOOT || id == BOOT_ALARM)
        clock->kind = CLOCK_SINCE_BOOT;
    else if (id == VKI_CLOCK_PROCESS_CPUTIME_ID || (id < 0 && !(id & ID_OF_THREAD)))
        clock->kind = CLOCK_OF_PROCESS;
    else if (id >= 0 && id != VKI_CLOCK_THREAD_CPUTIME_ID)
        return false;
    if (id >= 0)
        return true;

    Int owner = ~(id >> ID_SHIFT);
    if ((id & ID_TYPE) == ID_OF_DEVICE)
        return false;
    if (clock->kind == CLOCK_OF_PROCESS)
        return !owner || owner == VG_(getpid)();
    const Runner *runner = owner ? runners_by_kernel_id(owner) : runners_by_tid(tid);
    clock->tid = runner ? runner->tid : tid;
    return runner;
}

static Word get_time(Call *call)
{
    Clock clock;
    if (!time_find_clock(&clock, call->tid, call->arguments[0]))
        return CALL_PASS;
    return time_copy_out(call->arguments[1], clocks_read(clock), 1);
}

static void note_real_time(const Call *call, Word result)
{
    if (result >= 0)
        call_note(call);
}

static Word get_resolution(Call *call)
{
    Clock clock;
    if (!time_find_clock(&clock, call->tid, call->arguments[0]))
        return CALL_PASS;
    return call->arguments[1] ? time_copy_out(call->arguments[1], 1, 1) : 0;
}

static Time time_of_day(void)
{
    return clocks_read((Clock){.kind = CLOCK_OF_DAY});
}

static Word get_time_of_day(Call *call)
{
    Int zone[2] = {0};
    if (call->arguments[1] && !linux_copy_out(call->arguments[1], zone, sizeof zone))
        return -VKI_EFAULT;
    return call->arguments[0] ? time_copy_out(call->arguments[0], time_of_day(), MICROSECOND) : 0;
}

static Word get_seconds(Call *call)
{
    Word seconds = time_of_day() / SECOND;
    return !call->arguments[0] || linux_copy_out(call->arguments[0], &seconds, sizeof seconds) ? seconds
                                                                                               : -VKI_EFAULT;
}

static Word get_ticks(Call *call)
{
    struct vki_tms ticks = {.tms_utime = clocks_read((Clock){.kind = CLOCK_OF_PROCESS}) / CLOCK_TICK,
                            .tms_cutime = family_children_time() / CLOCK_TICK};
    if (call->arguments[0] && !linux_copy_out(call->arguments[0], &ticks, sizeof ticks))
        return -VKI_EFAULT;
    return clocks_now() / CLOCK_TICK;
}

Word time_write_usage(Addr address, Time used)
{
    TimePair user = time_pair(used, MICROSECOND);
    struct vki_rusage usage = {.ru_utime = {user.seconds, user.units}};
    return linux_copy_out(address, &usage, sizeof usage) ? 0 : -VKI_EFAULT;
}

static Word get_usage(Call *call)
{
    Int who = call->arguments[0];
    if (who == VKI_RUSAGE_CHILDREN)
        return time_write_usage(call->arguments[1], family_children_time());
    if (who != VKI_RUSAGE_SELF && who != VKI_RUSAGE_THREAD)
        return CALL_PASS;
    Clock clock = {who == VKI_RUSAGE_SELF ? CLOCK_OF_PROCESS : CLOCK_OF_THREAD, call->tid};
    return time_write_usage(call->arguments[1], clocks_read(clock));
}

/* CPU time runs no faster than the monotonic clock, so a sleep on it is a series of sleeps on that. */
static Word sleep_until(const Call *call, Clock clock, Time reading, Addr remainder)
{
    while (clocks_read(clock) < reading) {
        Wait wait = waits_until(call->tid, call_deadline(clock, reading));
        if (turns_wait(call->tid, &wait) != WAIT_INTERRUPTED)
            continue;
        Word error = remainder ? time_copy_out(remainder, time_until(reading, clocks_read(clock)), 1) : 0;
        return error ? error : call_interrupted(call, &wait, false);
    }
    return 0;
}

static Word sleep_on_clock(const Call *call, Clock clock, bool is_absolute, Addr request, Addr remainder)
{
    Time time;
    Word error = time_copy_in(&time, request, 1);
    if (error)
        return error;
    Time reading = is_absolute ? time : time_sum(clocks_read(clock), time);
    if (reading <= clocks_read(clock)) /* programs use this to let others run */
        turns_yield(call->tid);
    return sleep_until(call, clock, reading, is_absolute ? 0 : remainder);
}

static Word nanosleep(Call *call)
{
    Clock clock = {.kind = CLOCK_SINCE_BOOT};
    return sleep_on_clock(call, clock, false, call->arguments[0], call->arguments[1]);
}

static Word clock_nanosleep(Call *call)
{
    Clock clock;
    if (!time_find_clock(&clock, call->tid, call->arguments[0]) ||
        (clock.kind == CLOCK_OF_THREAD && clock.tid == call->tid))
        return CALL_PASS;
    return sleep_on_clock(call, clock, call->arguments[1] & LINUX_TIMER_ABSTIME, call->arguments[2],
                          call->arguments[3]);
}

/* What the program would set a clock to comes from the time that it sees, and must not reach the machine. */
static Word refuse_setting(Call *call)
{
    (void)call;
    return -VKI_EPERM;
}

/* A struct timex starts with the bits that say what to change. */
static Word before_adjusting(Call *call)
{
    enum { ONLY_READ_OFFSET = 0xa001 };
    UInt modes;
    if (!linux_copy_in(&modes, call->arguments[call->number == __NR_clock_adjtime], sizeof modes))
        return -VKI_EFAULT;
    return !modes || modes == ONLY_READ_OFFSET ? CALL_PASS : -VKI_EPERM;
}

static Word before_device_control(Call *call)
{
    enum { SET_HARDWARE_CLOCK = 0x4024700a }; /* RTC_SET_TIME */
    return (UInt)call->arguments[1] == SET_HARDWARE_CLOCK ? -VKI_EPERM : CALL_PASS;
}

const CallRow time_calls[] = {
    QUICK_CALL(clock_gettime, get_time, note_real_time),
    QUICK_CALL(clock_getres, get_resolution, NULL),
    QUICK_CALL(gettimeofday, get_time_of_day, NULL),
    QUICK_CALL(time, get_seconds, NULL),
    QUICK_CALL(times, get_ticks, NULL),
    QUICK_CALL(getrusage, get_usage, NULL),
    QUICK_CALL(clock_settime, refuse_setting, NULL),
    QUICK_CALL(settimeofday, refuse_setting, NULL),
    QUICK_CALL(adjtimex, before_adjusting, note_real_time),
    QUICK_CALL(clock_adjtime, before_adjusting, note_real_time),
    SLOW_CALL(ioctl, before_device_control, NULL),
    SLOW_CALL(nanosleep, nanosleep, NULL),
    SLOW_CALL(clock_nanosleep, clock_nanosleep, note_real_time),
    {0},
};
