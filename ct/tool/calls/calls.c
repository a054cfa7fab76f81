/* --trace-calls: follows each call of the functions that it names, which are watched for that.
 *
 * Each stack has a *meter*, which counts the collected instructions that ran on it, and a list of its open
 * traced calls. A call's cost is what its stack's meter gained between its entry and its end. So it leaves
 * out the other threads, coroutines and signal handlers that ran meanwhile. */
#include "tool/calls/peek.h"
#include "tool/calls/resolvers.h"
#include "tool/calls/signatures.h"
#include "tool/calls/tally.h"
#include "tool/code/patterns.h"
#include "tool/follow/arguments.h"
#include "tool/follow/reconcile.h"
#include "tool/run/features.h"
#include "tool/run/state.h"

/* A result that may have been dropped is given up on after this many callers were seen not to read it. */
enum { MOST_CALLERS_TRIED = 64 };

typedef struct {
    Traced *traced;
    Address outer_sp; /* of its frame */
    uint64_t clock, meter;
    uint32_t thread;
} OpenCall;

typedef struct {
    uint64_t meter;         /* for the running stack, as of `since` below */
    ARRAY(OpenCall) open;   /* outermost first */
    ARRAY(uint64_t) values; /* of those calls, one after the other */
} StackCalls;

static struct {
    ARRAY(Traced *) traced; /* by the function's id; NULL until its first call */
    Table stacks;           /* serial -> StackCalls, for the stacks that have had a traced call */
    StackCalls *running;    /* NULL if the running stack has had none */
    uint64_t since;         /* the collected instructions when it began to run */
    Table callers_tried; /* has each (function, return address) as a key, and at (function, 0) their number */
} calls;

static uint64_t collected(void)
{
    return recorder.charged - recorder.uncollected;
}

static uint64_t read_meter(const StackCalls *stack)
{
    return stack->meter + (stack == calls.running ? collected() - calls.since : 0);
}

static StackCalls *calls_on(const Stack *stack)
{
    return stack ? table_get(&calls.stacks, stack->serial, 0) : NULL;
}

static void switched(void)
{
    if (calls.running)
        calls.running->meter = read_meter(calls.running);
    calls.running = calls_on(recorder.stack);
    calls.since = collected();
}

static Traced *traced_of(Function *function)
{
    while (calls.traced.count <= function->id)
        array_push(&calls.traced, NULL);
    Traced **traced = &calls.traced.items[function->id];
    if (LIKELY_FALSE(!*traced)) {
        struct signature *signature = signatures_get(function);
        *traced = memory_keep(sizeof **traced);
        **traced = (Traced){function, signature, values_size(signature), NULL};
    }
    return *traced;
}

/* A frame that was found already open has no known beginning, and is left out. */
static void enter(Frame *frame, Function *function, bool is_call)
{
    if (!(function->watched & WATCH_TRACE) || !is_call)
        return;
    if (LIKELY_FALSE(!calls.running)) {
        table_put(&calls.stacks, recorder.stack->serial, 0, host_allocate(sizeof(StackCalls)));
        switched();
    }
    StackCalls *stack = calls.running;
    Traced *traced = traced_of(function);
    array_push(&stack->open, (OpenCall){traced, frame->outer_sp, recorder.clock, read_meter(stack),
                                        recorder.thread->number});
    size_t start = stack->values.count;
    stack->values.count += traced->value_words;
    while (stack->values.capacity < stack->values.count)
        stack->values.items = memory_grow(stack->values.items, &stack->values.capacity, sizeof(uint64_t));
    values_read_arguments(traced->signature, function, &stack->values.items[start]);
}

/* A compiler drops a function's result for all its callers or for none, so one that reads it settles that. */
static bool has_result(const Traced *traced, Address return_address)
{
    struct signature_value *result = &traced->signature->values[traced->signature->argument_count];
    uint32_t id = traced->function->id;
    if (LIKELY_TRUE(!result->needs_reader))
        return true;
    uintptr_t tried = (uintptr_t)table_get(&calls.callers_tried, id, 0);
    if (result->first.base != SOURCE_REGISTER || tried == MOST_CALLERS_TRIED ||
        table_get(&calls.callers_tried, id, return_address))
        return false;
    table_put(&calls.callers_tried, id, 0, (void *)(tried + 1));
    table_put(&calls.callers_tried, id, return_address, result);
    result->needs_reader = !peek_reads_register(return_address, result->first.number);
    return !result->needs_reader;
}

static bool is_frame_of(const OpenCall *open, const Frame *frame)
{
    return frame_watched_function(frame) == open->traced->function && frame->outer_sp == open->outer_sp;
}

/* The call as if it ended now, without returning. Its values end at `values_end`. */
static Call call_so_far(const OpenCall *open, const Stack *stack, const Frame *frame,
                        const StackCalls *on_stack, size_t values_end)
{
    /* A coroutine's calls move with it to the thread that resumes it. */
    return (Call){open->traced,
                  &on_stack->values.items[values_end - open->traced->value_words],
                  open->clock,
                  read_meter(on_stack) - open->meter,
                  stack->trunk->thread ? stack->trunk->thread : open->thread,
                  tree_id(&recorder.tree, frame->context),
                  CALL_UNFINISHED};
}

static void leave(Stack *stack, Frame *frame)
{
    const Function *function = frame_watched_function(frame);
    if (function && function->watched & WATCH_RESOLVER && arguments_returned(stack, frame))
        resolvers_follow(function, arguments_result());
    if (!function || !(function->watched & WATCH_TRACE))
        return;
    StackCalls *on_stack = stack == recorder.stack ? calls.running : calls_on(stack);
    if (!on_stack || !on_stack->open.count ||
        !is_frame_of(&on_stack->open.items[on_stack->open.count - 1], frame))
        return;
    const OpenCall *open = &on_stack->open.items[--on_stack->open.count];
    Traced *traced = open->traced;
    Call call = call_so_far(open, stack, frame, on_stack, on_stack->values.count);
    on_stack->values.count -= traced->value_words;
    if (arguments_returned(stack, frame)) {
        call.ending = CALL_RETURNED;
        if (has_result(traced, frame->return_address))
            values_read_result(traced->signature, traced->function, call.values);
    } else if (!stack->is_ending) {
        call.ending = CALL_UNWOUND;
    }
    if (call.cost)
        tally_add(&call, stack->trunk);
    tally_add_span(&call, stack, frame);
}

static void end_stack(Stack *stack)
{
    StackCalls *on_stack = calls_on(stack);
    if (!on_stack)
        return;
    if (on_stack == calls.running)
        calls.running = NULL;
    table_remove(&calls.stacks, stack->serial, 0);
    array_release(&on_stack->open);
    array_release(&on_stack->values);
    host_release(on_stack);
}

/* With `records`, writes the span of each open call. Without, counts each as it is. */
static void visit_open_calls(Records *records)
{
    for (const Stack *stack = recorder.all_stacks; stack; stack = stack->next) {
        const StackCalls *on_stack = calls_on(stack);
        size_t count = on_stack ? on_stack->open.count : 0,
               values_end = on_stack ? on_stack->values.count : 0;
        for (const Frame *frame = recorder_top(&recorder, stack); count && frame > stack->frames; frame--) {
            if (!is_frame_of(&on_stack->open.items[count - 1], frame))
                continue;
            Call call = call_so_far(&on_stack->open.items[--count], stack, frame, on_stack, values_end);
            values_end -= call.traced->value_words;
            if (records)
                tally_write_open_span(records, &call, stack, frame);
            else if (call.cost)
                tally_add(&call, stack->trunk);
        }
    }
}

static bool is_wanted(void)
{
    for (size_t i = 0; i < options.patterns.count; i++)
        if (options.patterns.items[i]->action == PATTERN_TRACE)
            return true;
    return false;
}

static void start(void)
{
    static const Observer observer = {.enter = enter,
                                      .leave = leave,
                                      .switched = switched,
                                      .end_stack = end_stack,
                                      .pin = tally_pin,
                                      .moved = tally_moved};
    recorder_observe(&recorder, &observer);
}

static void finish(void)
{
    visit_open_calls(NULL);
}

static void write(Records *records)
{
    tally_write(records);
    if (options.timeline)
        visit_open_calls(records);
}

/* The calls that are open are the parent's. */
static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    for (Stack *stack = recorder.all_stacks; stack; stack = stack->next)
        end_stack(stack);
}

const Feature calls_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .finish = finish,
    .function_named = resolvers_consider,
    .write = write,
    .zero = tally_zero,
    .after_fork_in_child = after_fork_in_child,
};
