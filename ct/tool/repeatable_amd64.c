/* --repeatable=yes: joins the modules of repeat/ to the core.
 *
 * It stands between the core and the rest of the tool for every system call. When generated code stops at
 * one, the core has not yet read its number. So the call can be answered here, after any wait, and the core
 * is then given a harmless call in its place. The rest of the tool hears of the call that the program made.
 */
#include "tool/process.h"
#include "tool/repeat/calls/call.h"
#include "tool/repeat/calls/exec.h"
#include "tool/repeat/calls/machine.h"
#include "tool/repeat/family.h"
#include "tool/repeat/random.h"
#include "tool/repeat/start_stack.h"
#include "tool/repeat/stops.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

enum { MAIN_THREAD = 1, SYSCALL_LENGTH = 2, HARMLESS_CALL = __NR_getppid };

#define REGISTER(name) offsetof(Guest, registers.guest_##name)

typedef struct {
    Call call;
    const CallRow *row;
    Word answer;
} CallInProgress;

static struct {
    const CallRow *rows[LINUX_SYSCALLS]; /* by number */
    CallInProgress *calls;               /* by thread */
    bool has_started;
    uint64_t child_seed;
} repeatable;

static UWord get_register(ThreadId tid, PtrdiffT offset)
{
    UWord value;
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

static void set_register(ThreadId tid, PtrdiffT offset, UWord value)
{
    VG_(set_shadow_regs_area)(tid, 0, offset, sizeof value, (const UChar *)&value);
}

static void begin_call(ThreadId tid)
{
    static const PtrdiffT argument_registers[] = {REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
                                                  REGISTER(R10), REGISTER(R8),  REGISTER(R9)};
    static const CallRow ordinary;
    CallInProgress *current = &repeatable.calls[tid];
    Call *call = &current->call;
    UInt number = get_register(tid, REGISTER(RAX));
    const CallRow *row =
        number < LINUX_SYSCALLS && repeatable.rows[number] ? repeatable.rows[number] : &ordinary;
    *current = (CallInProgress){{tid, number, .name = row->name}, row, CALL_PASS};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        call->arguments[i] = get_register(tid, argument_registers[i]);
    process_before_syscall(tid, number, call->arguments, CALL_ARGUMENTS);

    turns_leave_kernel(tid); /* if the core has restarted the last call, nothing else said that it ended */
    signals_forget_lost(tid);
    clocks_charge(COST_OF_SYSCALL);
    if (row->answer && !VG_(is_exiting)(tid))
        current->answer = row->answer(call);
    if (VG_(is_exiting)(tid))
        current->answer = -VKI_EINTR;
    if (current->answer == CALL_PASS)
        turns_enter_kernel(tid, (KernelCall){number, row->may_block ? row->name : NULL,
                                             call->arguments[number == __NR_openat]});
    else
        set_register(tid, REGISTER(RAX), HARMLESS_CALL);
}

/* The core needs this hook in order to call the next one. begin_call has already done the work. */
static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
    (void)tid, (void)number, (void)arguments, (void)count;
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)number, (void)arguments, (void)count;
    CallInProgress *current = &repeatable.calls[tid];
    Call *call = &current->call;
    bool was_passed = current->answer == CALL_PASS;
    Word answer = was_passed                        ? linux_result(result)
                  : current->answer == CALL_RESTART ? -VKI_EINTR
                                                    : current->answer;
    if (was_passed) {
        turns_leave_kernel(tid);
        if (current->row->amend)
            current->row->amend(call, answer);
    } else if (current->answer == CALL_RESTART) {
        set_register(tid, REGISTER(RAX), call->number);
        set_register(tid, REGISTER(RIP), VG_(get_IP)(tid) - SYSCALL_LENGTH);
    } else {
        set_register(tid, REGISTER(RAX), answer);
    }
    if (process_is_exec(call->number))
        exec_stay_in_run();
    result = was_passed   ? result
             : answer < 0 ? VG_(mk_SysRes_Error)(-answer)
                          : VG_(mk_SysRes_Success)(answer);
    process_after_syscall(tid, call->number, call->arguments, CALL_ARGUMENTS, result);

    /* If the kernel's call was interrupted, the core is about to deliver that signal itself. */
    if (answer == -VKI_EINTR && !was_passed)
        VG_(poll_signals)(tid);
    if (answer == -VKI_EINTR ? !was_passed : signals_any_expected())
        signals_deliver(tid);
}

static void before_running(ThreadId tid)
{
    (void)tid;
    turns_set_slice();
}

static void after_running(ThreadId tid)
{
    switch (stops_take()) {
    case STOP_AT_SYSCALL:
        begin_call(tid);
        break;
    case STOP_AT_PAUSE:
        clocks_charge(COST_OF_SYSCALL);
        turns_yield(tid);
        if (signals_any_expected())
            signals_deliver(tid);
        break;
    case STOP_AT_SLICE_END:
        turns_end_slice(tid);
        signals_deliver(tid);
        break;
    default:
        break;
    }
}

/* The core gives a signal from outside to whichever thread runs. The kernel would have chosen the first
 * thread, and programs count on that to end its wait. So that thread's wait is ended here, and the turn is
 * prolonged so that the handler can run first.
 */
static void before_handler(ThreadId tid, Int signal)
{
    turns_leave_kernel(tid);
    Runner *first = runners_main();
    Wait *wait = first->wait;
    if (!signals_receive(tid, signal) || !wait || !(wait->interrupting & ~wait->awaited & signal_bit(signal)))
        return;
    wait->signal = signals_unblocked(first->tid) & signal_bit(signal) ? signal : 0;
    waits_end(first, WAIT_INTERRUPTED);
    turns_prolong();
}

static void thread_started(ThreadId tid, Thread *thread, const Thread *parent)
{
    (void)thread;
    machine_calls_start_thread(tid, parent ? parent->id : VG_INVALID_THREADID);
    turns_add_thread(tid);
}

static void before_first_instruction(ThreadId tid)
{
    if (!repeatable.has_started)
        start_stack_rebuild(tid);
    repeatable.has_started = true;
    turns_begin_thread(tid);
}

/* A benchmark's costs are discarded where its measured part begins. Its threads should then take the same
 * turns however long the set-up was, or a change to the set-up would show in the count. */
static void discard(void)
{
    if (options.benchmarks != BENCHMARKS_NONE)
        turns_restart();
}

static void before_fork(ThreadId tid)
{
    (void)tid;
    family_before_fork();
    repeatable.child_seed = random_next(RANDOM_PROGRAM);
}

static void after_fork_in_child(ThreadId tid)
{
    clocks_start(tid, clocks_now(), 0);
    random_seed(repeatable.child_seed);
    signals_forget();
    family_start_child();
    turns_start_child(tid);
}

static void before_exec(void)
{
    if (!process_exec_is_traced()) {
        exec_leave_run();
        return;
    }
    char *description = exec_describe_run();
    options_hand_on("--ctrace-repeat", "%s", description);
    host_release(description);
}

static void start(void)
{
    static const CallRow *const lists[] = {time_calls,     timer_calls, futex_calls,  descriptor_calls,
                                           transfer_calls, poll_calls,  signal_calls, process_calls,
                                           machine_calls,  file_calls};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const CallRow *row = lists[i]; row->name; row++)
            repeatable.rows[row->number] = row;
    repeatable.calls = host_allocate(VG_N_THREADS * sizeof *repeatable.calls);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    VG_(track_pre_thread_first_insn)(before_first_instruction);
    VG_(atfork)(before_fork, NULL, NULL);
    stops_start();
    if (options.repeat_inheritance) {
        exec_rejoin_run(MAIN_THREAD, options.repeat_inheritance);
        return;
    }
    /* Some programs take their randomness from the clock's nanoseconds, as mkstemp does. */
    clocks_start(MAIN_THREAD, FIRST_TIME + options.seed % MILLISECOND, 0);
    random_seed(options.seed);
    core_warn("in a repeatable run, random numbers come from --seed=%llu, so keys made in it are not secret",
              (ULong)options.seed);
}

static void write(Records *records)
{
    char *settings = core_format("--seed=%llu --cpus=%llu --start-time=%llu", (ULong)options.seed,
                                 (ULong)options.cpus, (ULong)options.start_time);
    records_fact(records, FACT_REPEATABLE, settings);
    host_release(settings);
    outside_write(records);
}

static bool is_wanted(void)
{
    return options.repeatable;
}

const Feature repeatable_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .finish = family_leave,
    .write = write,
    .discard = discard,
    .thread_started = thread_started,
    .thread_ended = turns_end_thread,
    .before_running = before_running,
    .after_running = after_running,
    .before_handler = before_handler,
    .after_fork_in_child = after_fork_in_child,
    .before_exec = before_exec,
    .rewrite_block = stops_rewrite_block,
};
