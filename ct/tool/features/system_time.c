/* --collect-systime: counts and times system calls, and charges them to the instruction that made them. To
 * agree with Callgrind's totals, the call that ends the process counts only if its instruction has made
 * another.
 *
 * A call is counted when it returns. Its time is charged to the parts during which it passes, so a thread
 * that sleeps through a whole part shows in that part, with no call. */
#include "tool/dump/write_records.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/simulate/simulation.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

#include "common/format.h"

enum { NANOSECONDS = 1000000000 };

typedef struct {
    Probe *probe;            /* NULL if the thread is in no call that instrumented code made */
    vki_clockid_t cpu_clock; /* names the thread's CPU clock to any thread */
    uint64_t elapsed, cpu;   /* the clocks when the call was last charged */
} Call;

static Call *calls; /* by thread id */

/* By thread number less one: the counted calls that the vDSO would have answered without the kernel. */
static ARRAY(uint64_t) clock_reads;

/* In whole units, so that the differences of many short calls add up to their time. */
static uint64_t read_clock(vki_clockid_t clock)
{
    struct vki_timespec now = {0}; /* it stays so for the clock of a thread that a fork left behind */
    core_syscall(__NR_clock_gettime, clock, (UWord)&now, 0, 0);
    uint64_t unit = options.system_time == SYSTEM_TIME_MSEC   ? 1000000
                    : options.system_time == SYSTEM_TIME_USEC ? 1000
                                                              : 1;
    return ((uint64_t)now.tv_sec * NANOSECONDS + now.tv_nsec) / unit;
}

static uint64_t read_cpu_clock(const Call *call)
{
    return options.system_time == SYSTEM_TIME_NSEC ? read_clock(call->cpu_clock) : 0;
}

/* The kernel's encoding of what pthread_getcpuclockid gives. */
static vki_clockid_t own_cpu_clock(void)
{
    enum { THREAD_SCHEDULER_CLOCK = 6 };
    return (vki_clockid_t)(~(UInt)VG_(gettid)() << 3 | THREAD_SCHEDULER_CLOCK);
}

static void restart_clocks(Call *call)
{
    call->elapsed = read_clock(VKI_CLOCK_MONOTONIC);
    call->cpu = read_cpu_clock(call);
}

static bool is_wanted(void)
{
    return options.system_time != SYSTEM_TIME_OFF;
}

static void start(void)
{
    calls = host_allocate(VG_N_THREADS * sizeof *calls);
}

static void thread_started(ThreadId tid, Thread *thread, const Thread *parent)
{
    (void)parent;
    calls[tid] = (Call){0};
    while (clock_reads.count < thread->number)
        array_push(&clock_reads, 0);
}

/* The child's thread is a new one to the kernel, whose CPU clock starts from zero. */
static void after_fork_in_child(ThreadId tid)
{
    calls[tid].cpu_clock = own_cpu_clock();
    calls[tid].cpu = 0;
}

static void before_syscall(const Syscall *syscall)
{
    Call *call = &calls[syscall->tid];
    call->probe = simulation_tape->system_call;
    simulation_tape->system_call = NULL;
    if (!call->cpu_clock)
        call->cpu_clock = own_cpu_clock();
    restart_clocks(call);
}

/* A call that a signal interrupts, and that is to be restarted, does not return. */
static void before_running(ThreadId tid)
{
    calls[tid].probe = NULL;
}

/* A call can come back in another function: sigreturn does. Its cost then goes to that function's entry. */
static Probe *probe_in_running_function(const Thread *thread, Probe *probe)
{
    if (!thread || !thread->stack || !instrumentation_is_on())
        return NULL;
    Function *function = recorder_function(&recorder, recorder_top(&recorder, thread->stack));
    if (function == probe->function)
        return probe;
    if (!function || function->kind == FUNCTION_ROOT)
        return NULL;
    Probe entry = {.kind = PROBE_SYSTEM_CALL, .function = function, .offset = function->offset};
    return tape_probe(simulation_tape, &entry);
}

static bool ends_process(ThreadId tid, UInt number)
{
    if (number != __NR_exit)
        return number == __NR_exit_group;
    for (ThreadId other = 1; other < VG_N_THREADS; other++)
        if (other != tid && threads_by_id(other))
            return false;
    return true;
}

static void catch_up(ThreadId tid)
{
    Call *call = &calls[tid];
    if (!call->probe)
        return;
    Call before = *call;
    call->cpu = read_cpu_clock(call);
    call->elapsed = read_clock(VKI_CLOCK_MONOTONIC);
    const Thread *thread = threads_by_id(tid);
    Probe *probe = probe_in_running_function(thread, call->probe);
    if (!probe)
        return;
    tape_charge_now(simulation_tape, thread, probe, EVENT_SYSTEM_TIME, call->elapsed - before.elapsed);
    tape_charge_now(simulation_tape, thread, probe, EVENT_SYSTEM_CPU_TIME,
                    call->cpu > before.cpu ? call->cpu - before.cpu : 0);
}

/* Valgrind hides the vDSO from the program, so the C library makes these calls instead of using it. */
static bool is_clock_read(const Syscall *syscall)
{
    switch (syscall->number) {
#ifdef __NR_clock_gettime64
    case __NR_clock_gettime64:
#endif
    case __NR_clock_gettime:
    case __NR_clock_getres: {
        vki_clockid_t clock = (vki_clockid_t)syscall->arguments[0];
        return clock >= 0 && clock != VKI_CLOCK_PROCESS_CPUTIME_ID && clock != VKI_CLOCK_THREAD_CPUTIME_ID;
    }
#ifndef VGA_arm64
    case __NR_time:
#endif
    case __NR_gettimeofday:
        return true;
    default:
        return false;
    }
}

static void after_syscall(const Syscall *syscall)
{
    ThreadId tid = syscall->tid;
    Probe *made = calls[tid].probe;
    if (made && instrumentation_is_on() && (made->has_returned || !ends_process(tid, syscall->number))) {
        made->has_returned = true;
        threads_select(tid);
        catch_up(tid);
        const Thread *thread = recorder.thread;
        Probe *probe = probe_in_running_function(thread, made);
        if (probe) {
            tape_charge_now(simulation_tape, thread, probe, EVENT_SYSTEM_COUNT, 1);
            clock_reads.items[thread->number - 1] += thread->collecting && is_clock_read(syscall);
        }
    }
    calls[tid].probe = NULL;
}

static void write(Records *records)
{
    const Thread *only = records->part->thread;
    uint64_t count = only ? clock_reads.items[only->number - 1] : 0;
    for (size_t i = 0; i < clock_reads.count && !only; i++)
        count += clock_reads.items[i];
    records_own_note(records, NOTE_CLOCK_READS, count);
}

static void zero(const Thread *only)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (calls[tid].probe && (!only || threads_by_id(tid) == only))
            restart_clocks(&calls[tid]);
    for (size_t i = 0; i < clock_reads.count; i++)
        if (!only || only->number == i + 1)
            clock_reads.items[i] = 0;
}

const Feature system_time_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .write = write,
    .zero = zero,
    .thread_started = thread_started,
    .before_running = before_running,
    .before_syscall = before_syscall,
    .after_syscall = after_syscall,
    .catch_up = catch_up,
    .after_fork_in_child = after_fork_in_child,
};
