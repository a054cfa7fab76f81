#include "tool/features/collection.h"

#include "tool/code/names.h"
#include "tool/code/patterns.h"
#include "tool/dump/dump.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_threadstate.h"

enum { NESTING_WARNINGS = 5 };

/* A watched function with frames on a stack. */
typedef struct {
    Function *function;
    size_t frames;
} Region;

/* What is open on one stack. */
typedef struct Regions {
    ARRAY(Region) open;       /* outermost first */
    size_t toggles, collects; /* how many of those are WATCH_TOGGLE, and WATCH_COLLECT */
    bool toggled;             /* by requests, if the stack is a handler's */
} Regions;

static const Function *warned[NESTING_WARNINGS];

static Regions *regions_of(Stack *stack)
{
    if (!stack->regions)
        stack->regions = host_allocate(sizeof *stack->regions);
    return stack->regions;
}

static const Regions *regions_or_none(const Stack *stack)
{
    static const Regions none;
    return stack && stack->regions ? stack->regions : &none;
}

static const Regions *surrounding_regions(const Thread *thread)
{
    return regions_or_none(thread->stack && thread->stack->kind == STACK_COROUTINE ? thread->own : NULL);
}

static bool in_handler(const Thread *thread)
{
    return thread->stack && thread->stack->kind == STACK_HANDLER;
}

/* Whether the thread, and so a thread or process that it starts now, is inside --collect-in. */
static bool is_inside(const Thread *thread)
{
    return thread->started_inside || regions_or_none(thread->stack)->collects ||
           surrounding_regions(thread)->collects;
}

static void update(Thread *thread)
{
    const Regions *regions = regions_or_none(thread->stack);
    size_t flips = regions->toggles ? regions->toggles : surrounding_regions(thread)->toggles;
    flips += in_handler(thread) ? regions->toggled : thread->toggled;
    thread->collecting = (options.collect_at_start || is_inside(thread)) != flips % 2 && !thread->untimed;
}

static Region *find_region(const Regions *regions, const Function *function)
{
    for (size_t i = regions->open.count; i-- > 0;)
        if (regions->open.items[i].function == function)
            return &regions->open.items[i];
    return NULL;
}

static void dump_at(const char *option, const Function *function)
{
    names_settle();
    char *trigger = core_format("%s=%s", option, function->name);
    dump_own_part(trigger);
    host_release(trigger);
}

/* The innermost region has just switched collection off. */
static void warn_of_nesting(const Regions *regions)
{
    const Region *inner = &regions->open.items[regions->open.count - 1], *outer = inner - 1;
    for (size_t i = 0; i < NESTING_WARNINGS && warned[i] != inner->function; i++) {
        if (warned[i])
            continue;
        warned[i] = inner->function;
        while (!(outer->function->watched & WATCH_TOGGLE))
            outer--;
        core_warn("--toggle-collect matches both %s and, inside it, %s, which switches collection off; "
                  "--collect-in would count both",
                  outer->function->name, inner->function->name);
        return;
    }
}

static void enter(Frame *frame, Function *function, bool is_call)
{
    /* With instrumentation off, frames are found only to be shown, and their end is no event. */
    if (!is_call && !instrumentation_is_on())
        frame->flags &= ~(uintptr_t)FRAME_WATCHED;
    uint32_t watched = function->watched;
    if (!(watched & WATCH_PATTERNS) || !(frame->flags & FRAME_WATCHED))
        return;
    Regions *regions = regions_of(recorder.stack);
    Region *region = find_region(regions, function);
    if (region) {
        region->frames++;
        return;
    }
    if (is_call && watched & WATCH_DUMP_BEFORE)
        dump_at("--dump-before", function);
    if (is_call && watched & WATCH_ZERO_BEFORE)
        dump_own_zero();
    array_push(&regions->open, (Region){function, 1});
    regions->toggles += !!(watched & WATCH_TOGGLE);
    regions->collects += !!(watched & WATCH_COLLECT);
    update(recorder.thread);
    if (watched & WATCH_TOGGLE && regions->toggles > 1 && !recorder.thread->collecting)
        warn_of_nesting(regions);
}

static void leave(Stack *stack, Frame *frame)
{
    if (!frame_watched_function(frame) || !stack->regions)
        return;
    Function *function = frame->watched;
    Regions *regions = stack->regions;
    Region *region = find_region(regions, function);
    if (!region || --region->frames)
        return;
    REQUIRE(region == &regions->open.items[regions->open.count - 1]);
    regions->open.count--;
    regions->toggles -= !!(function->watched & WATCH_TOGGLE);
    regions->collects -= !!(function->watched & WATCH_COLLECT);
    update(recorder.thread);
    /* The frames of a coroutine that was abandoned end at no moment that the program would know. */
    if (function->watched & WATCH_DUMP_AFTER && !recorder.thread->stayed_in_parent &&
        (stack == recorder.stack || stack->kind != STACK_COROUTINE))
        dump_at("--dump-after", function);
}

void collection_update(void)
{
    update(recorder.thread);
}

static void end_stack(Stack *stack)
{
    if (stack->regions)
        array_release(&stack->regions->open);
    host_release(stack->regions);
    stack->regions = NULL;
}

static void start(void)
{
    static const Observer observer = {
        .enter = enter, .leave = leave, .switched = collection_update, .end_stack = end_stack};
    recorder_observe(&recorder, &observer);
}

void collection_toggle(void)
{
    Thread *thread = recorder.thread;
    bool *toggled = in_handler(thread) ? &regions_of(thread->stack)->toggled : &thread->toggled;
    *toggled = !*toggled;
    update(thread);
}

static void forget_toggles(void)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        Thread *thread = threads_by_id(tid);
        if (thread) {
            thread->toggled = false;
            update(thread);
        }
    }
}

static void thread_started(ThreadId tid, Thread *thread, const Thread *parent)
{
    (void)tid;
    thread->started_inside = parent ? is_inside(parent) : options.starts_inside;
    update(thread);
}

static void after_fork_in_child(ThreadId tid)
{
    Thread *thread = threads_by_id(tid);
    thread->started_inside = is_inside(thread);
}

static void before_exec(void)
{
    options_hand_on("--ctrace-inside", "%d", is_inside(recorder.thread));
}

const Feature collection_feature = {
    .start = start,
    .thread_started = thread_started,
    .after_fork_in_child = after_fork_in_child,
    .before_exec = before_exec,
    .instrumentation_switched = forget_toggles,
};
