/* --collect-systime: counts and times system calls, and charges them to the instruction that made them. To
 * agree with Callgrind's totals, the call that ends the process counts only if its instruction has made
 * another. */
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/simulate/simulation.h"
#include "tool/run/state.h"
#include "tool/follow/threads.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

enum { NANOSECONDS = 1000000000 };

typedef struct {
    Probe *probe;          /* NULL if the thread is in no call that instrumented code made */
    uint64_t elapsed, cpu; /* the clocks at the call */
} Call;

static Call *calls; /* by thread id */

/* In whole units, so that the differences of many short calls add up to their time. */
static uint64_t read_clock(vki_clockid_t clock)
{
    struct vki_timespec now;
    VG_(clock_gettime)(&now, clock);
    uint64_t unit = options.system_time == SYSTEM_TIME_MSEC   ? 1000000
                    : options.system_time == SYSTEM_TIME_USEC ? 1000
                                                              : 1;
    return ((uint64_t)now.tv_sec * NANOSECONDS + now.tv_nsec) / unit;
}

static uint64_t read_cpu_clock(void)
{
    return options.system_time == SYSTEM_TIME_NSEC ? read_clock(VKI_CLOCK_THREAD_CPUTIME_ID) : 0;
}

static bool is_wanted(void)
{
    return options.system_time != SYSTEM_TIME_OFF;
}

static void start(void)
{
    calls = host_allocate(VG_N_THREADS * sizeof *calls);
}

static void before_syscall(const Syscall *syscall)
{
    ThreadId tid = syscall->tid;
    calls[tid].probe = simulation_tape->system_call;
    simulation_tape->system_call = NULL;
    calls[tid].elapsed = read_clock(VKI_CLOCK_MONOTONIC);
    calls[tid].cpu = read_cpu_clock();
}

/* A call can come back in another function: sigreturn does. Its cost then goes to that function's entry. */
static Probe *probe_in_running_function(Probe *probe)
{
    Function *function = recorder_function(&recorder, recorder.top);
    if (function == probe->function)
        return probe;
    if (!function || function->kind == FUNCTION_ROOT)
        return NULL;
    Probe entry = {.kind = PROBE_SYSTEM_CALL,
                   .has_line = true,
                   .line = function->line,
                   .function = function,
                   .offset = function->offset};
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

static void after_syscall(const Syscall *syscall)
{
    ThreadId tid = syscall->tid;
    if (!calls[tid].probe)
        return;
    Call call = calls[tid];
    calls[tid].probe = NULL;
    uint64_t cpu = read_cpu_clock(), elapsed = read_clock(VKI_CLOCK_MONOTONIC);
    if (!instrumentation_is_on() || (!call.probe->has_returned && ends_process(tid, syscall->number)))
        return;
    call.probe->has_returned = true;
    threads_select(tid);
    Probe *probe = recorder.stack ? probe_in_running_function(call.probe) : NULL;
    if (!probe)
        return;
    tape_charge_now(simulation_tape, probe, EVENT_SYSTEM_COUNT, 1);
    tape_charge_now(simulation_tape, probe, EVENT_SYSTEM_TIME, elapsed - call.elapsed);
    /* A forked child's clock starts again from zero. */
    tape_charge_now(simulation_tape, probe, EVENT_SYSTEM_CPU_TIME, cpu > call.cpu ? cpu - call.cpu : 0);
}

const Feature system_time_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .before_syscall = before_syscall,
    .after_syscall = after_syscall,
};
