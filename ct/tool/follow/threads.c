#include "tool/follow/threads.h"

#include "tool/follow/faults.h"
#include "tool/follow/reconcile.h"
#include "tool/follow/unwind.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/simulate/simulation.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

#include "model/landing.h"

/* The first threads each get a trunk, and so do more of them while the tree is under half of its limit. The
 * rest share one, so that a program that starts threads without end has a tree of bounded size. */
enum { THREADS_WITH_TRUNKS = 64, MOST_THREADS_WITH_TRUNKS = 1024 };

/* What a handler may push, the red zone included, to make the interrupted code call a function. */
enum { INJECTED_BYTES = 512 };

typedef struct {
    Thread *thread;
    bool fresh;              /* it has not run yet, so its stack is empty rather than unknown */
    bool after_signal;       /* it has returned from a handler, which may have edited its registers */
    Function *unseen_signal; /* the root of a handler that is about to start with instrumentation off */
} Slot;

static struct {
    Slot *slots; /* by thread id */
    ARRAY(Thread *) all;
    NodeGroup nodes; /* of all threads, unless they are separated */
    Trunk *shared_trunk;
    Function *signal_roots[_VKI_NSIG + 1];
    bool in_generated_code;
    bool ran_last; /* generated code was the last thing that the program did */
    uint64_t blocks_run;
} threads;

size_t threads_count(void)
{
    return threads.all.count;
}

Thread *threads_by_index(size_t index)
{
    return threads.all.items[index];
}

Thread *threads_by_id(ThreadId tid)
{
    return tid < VG_N_THREADS ? threads.slots[tid].thread : NULL;
}

uint64_t threads_blocks_run(void)
{
    return threads.blocks_run;
}

void threads_note_syscall(void)
{
    threads.ran_last = false;
    recorder.thread->in_syscall = true;
}

static Trunk *choose_trunk(uint32_t number)
{
    if (options.separate_threads)
        return tree_add_trunk(&recorder.tree, number, memory_keep(sizeof(NodeGroup)));
    bool has_room = recorder.tree.count < recorder.tree.limit / 2 && !threads.shared_trunk;
    if (number <= (has_room ? MOST_THREADS_WITH_TRUNKS : THREADS_WITH_TRUNKS))
        return tree_add_trunk(&recorder.tree, number, &threads.nodes);
    if (!threads.shared_trunk)
        threads.shared_trunk = tree_add_trunk(&recorder.tree, 0, &threads.nodes);
    return threads.shared_trunk;
}

static void create_thread(ThreadId parent, ThreadId child)
{
    Thread *thread = memory_keep(sizeof *thread);
    array_push(&threads.all, thread);
    thread->number = threads.all.count;
    thread->id = child;
    thread->name = threads_by_id(parent) ? threads_by_id(parent)->name : "";
    thread->trunk = choose_trunk(thread->number);
    threads.slots[child] = (Slot){thread, .fresh = true};
    FEATURES_CALL(thread_started, child, thread, threads_by_id(parent));
}

/* Makes the thread's shadow stack agree with its registers, which the core or a signal handler may have set.
 */
static void settle(ThreadId tid, Slot *slot)
{
    Address address = VG_(get_IP)(tid), sp = VG_(get_SP)(tid);
    Stack *stack = recorder.stack;
    if (!stack && slot->fresh) {
        recorder_start_stack(&recorder, STACK_THREAD, NULL, sp);
        reconcile_arrival(address, sp);
    } else if (!stack) {
        unwind_rebuild(tid, address, sp);
    } else {
        bool edited = slot->after_signal && !stack->moved && sp != stack->sp;
        if (edited)
            landing_note_move(&recorder, stack->sp, sp, stack->sp - sp <= INJECTED_BYTES);
        if ((edited && stack->moved) ||
            code_map_find(address, NULL).function != recorder_function(&recorder, recorder.top))
            reconcile_arrival(address, sp);
    }
}

static void switch_to(Thread *thread)
{
    if (recorder.thread)
        recorder_charge(&recorder);
    if (recorder.thread != thread)
        recorder_switch_thread(&recorder, thread);
}

void threads_select(ThreadId tid)
{
    Slot *slot = &threads.slots[tid];
    switch_to(slot->thread);
    if (slot->unseen_signal)
        unwind_note_handler(VG_(get_SP)(tid), slot->unseen_signal);
    slot->unseen_signal = NULL;
    if (instrumentation_is_on())
        settle(tid, slot);
    slot->fresh = slot->after_signal = false;
    recorder_refresh(&recorder);
}

static void set_live(ThreadId tid)
{
    Live live = {recorder.clock, state_base(recorder.plane)};
    VG_(set_shadow_regs_area)(tid, 1, 0, sizeof live, (const UChar *)&live);
}

/* Whether the thread only goes on from where it stopped. When it stops depends on the engine, so that must
 * not become a moment at which its context is charged and may get a plane: see transfer_long_loop. */
static bool only_goes_on(ThreadId tid)
{
    const Slot *slot = &threads.slots[tid];
    return !options_needing_vex() && recorder.thread == slot->thread && recorder.stack && threads.ran_last &&
           !slot->after_signal && instrumentation_is_on() &&
           code_map_find(VG_(get_IP)(tid), NULL).function == recorder_function(&recorder, recorder.top);
}

static void start_running(ThreadId tid, ULong blocks_run)
{
    threads.blocks_run = blocks_run;
    if (threads.slots[tid].fresh)
        core_release_unused_stack();
    if (!only_goes_on(tid))
        threads_select(tid);
    set_live(tid);
    threads.in_generated_code = threads.ran_last = true;
    recorder.thread->in_syscall = false;
    FEATURES_CALL(before_running, tid);
}

static void read_clock(ThreadId tid)
{
    VG_(get_shadow_regs_area)(tid, (UChar *)&recorder.clock, 1, offsetof(Live, clock), sizeof recorder.clock);
}

static void fetch_clock(ThreadId tid)
{
    read_clock(tid);
    threads.in_generated_code = false;
    simulation_pause(tid);
    /* The fast paths leave the plane to the shadow registers. */
    recorder_refresh(&recorder);
}

static void stop_running(ThreadId tid, ULong blocks_run)
{
    threads.blocks_run = blocks_run;
    if (!threads.in_generated_code) /* a fault was delivered first */
        return;
    fetch_clock(tid);
    if (recorder.stack && VG_(is_exiting)(tid))
        faults_take_back(VG_(get_IP)(tid), false);
    if (!instrumentation_is_on() && recorder.all_stacks) /* it was switched off at a breakpoint */
        threads_forget_stacks();
    FEATURES_CALL(after_running, tid);
}

bool threads_in_generated_code(void)
{
    return threads.in_generated_code;
}

Thread *threads_begin_change(void)
{
    if (threads.in_generated_code) {
        read_clock(VG_(get_running_tid)());
        simulation_interrupt(VG_(get_running_tid)());
        recorder_refresh(&recorder);
    }
    if (recorder.thread)
        recorder_charge(&recorder);
    return recorder.thread;
}

void threads_end_change(Thread *previous)
{
    if (previous)
        switch_to(previous);
    recorder_refresh(&recorder);
    if (threads.in_generated_code)
        set_live(VG_(get_running_tid)());
}

static Function *signal_root(Int signal)
{
    if (!threads.signal_roots[signal]) {
        const char *known = VG_(signame)(signal);
        char *name = signal < VKI_SIGRTMIN && VG_STREQN(3, known, "SIG") ? core_format("<signal %s>", known)
                                                                         : core_format("<signal %d>", signal);
        threads.signal_roots[signal] = code_add_function(&recorder.code, FUNCTION_ROOT, name);
    }
    return threads.signal_roots[signal];
}

static void enter_handler(ThreadId tid, Int signal, Bool on_alternate_stack)
{
    (void)on_alternate_stack;
    FEATURES_CALL(catch_up, tid);
    bool in_mid_block = threads.in_generated_code;
    if (in_mid_block)
        fetch_clock(tid);
    FEATURES_CALL(before_handler, tid, signal);
    Thread *thread = threads.slots[tid].thread;
    if (recorder.thread == thread && recorder.stack && threads.ran_last &&
        (in_mid_block || signal == VKI_SIGSEGV || signal == VKI_SIGBUS))
        faults_take_back(VG_(get_IP)(tid), !in_mid_block);
    threads.ran_last = false;

    /* A fault or a restarted system call stops in the middle of a block. In discovered code, that address
     * must be made part of the running function, or it would be taken for the entry of a new one. */
    Function *running =
        thread->stack ? recorder_function(&recorder, recorder_top(&recorder, thread->stack)) : NULL;
    if (running && running->kind != FUNCTION_ROOT)
        code_map_find(VG_(get_IP)(tid), &(Extent){.function = running});
    threads_select(tid);
    if (!recorder.stack) {
        threads.slots[tid].unseen_signal = signal_root(signal);
        return;
    }
    if (!recorder.stack->moved)
        recorder.stack->sp = VG_(get_SP)(tid);
    recorder_start_stack(&recorder, STACK_HANDLER, signal_root(signal), 0)->interrupted_at = VG_(get_IP)(tid);
}

static void leave_handler(ThreadId tid, Int signal)
{
    (void)signal;
    Slot *slot = &threads.slots[tid];
    switch_to(slot->thread);
    Stack *handler = recorder.stack;
    if (!handler)
        return;
    Stack *interrupted = handler->interrupted;
    recorder_end_stack(&recorder, handler);
    if (interrupted) {
        recorder_resume_stack(&recorder, interrupted);
        slot->after_signal = true;
    }
}

static void end_thread(ThreadId tid)
{
    Thread *thread = threads.slots[tid].thread;
    if (!thread)
        return;
    FEATURES_CALL(catch_up, tid);
    switch_to(thread);
    for (Stack *stack = thread->stack, *outer; stack; stack = outer) {
        outer = stack->interrupted;
        recorder_end_stack(&recorder, stack);
    }
    if (thread->own && thread->own->parked)
        recorder_end_stack(&recorder, thread->own);
    threads.slots[tid].thread = NULL;
    FEATURES_CALL(thread_ended, tid);
}

void threads_forget_stacks(void)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        Thread *thread = threads.slots[tid].thread;
        if (thread && thread->stack) {
            switch_to(thread);
            recorder_end_stack(&recorder, thread->stack);
        }
    }
    while (recorder.all_stacks)
        recorder_end_stack(&recorder, recorder.all_stacks);
}

void threads_keep_only(ThreadId tid)
{
    for (ThreadId other = 1; other < VG_N_THREADS; other++) {
        if (other != tid && threads_by_id(other)) {
            threads_by_id(other)->stayed_in_parent = true;
            end_thread(other);
        }
    }
    threads_select(tid);
}

static void zero(const Thread *only)
{
    if (only)
        threads_by_index(only->number - 1)->instructions = 0;
    for (size_t i = 0; !only && i < threads_count(); i++)
        threads_by_index(i)->instructions = 0;
}

static void instrumentation_switched(void)
{
    /* At a debugger's breakpoint the rest of the block still needs its stack, which goes when that ends. */
    if (!threads.in_generated_code)
        threads_forget_stacks();
}

static void start(void)
{
    threads.slots = host_allocate(VG_N_THREADS * sizeof *threads.slots);
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
    VG_(track_start_client_code)(start_running);
    VG_(track_stop_client_code)(stop_running);
    VG_(track_pre_deliver_signal)(enter_handler);
    VG_(track_post_deliver_signal)(leave_handler);
}

const Feature threads_feature = {
    .start = start,
    .zero = zero,
    .instrumentation_switched = instrumentation_switched,
};
