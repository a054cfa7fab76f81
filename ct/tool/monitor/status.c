#include "tool/monitor/status.h"

#include "tool/dump/dump.h"
#include "tool/follow/threads.h"
#include "tool/monitor/reply.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/state.h"
#include "pub_tool_gdbserver.h"
#include "pub_tool_threadstate.h"

#include "model/fold.h"

enum { COLUMN_WIDTH = 15 };

typedef struct {
    ARRAY(ThreadId) threads; /* the live ones */
    uint64_t *inclusive;
} Overview;

typedef struct {
    uint32_t events[MAX_EVENTS];
    size_t count;
} Shown;

typedef ARRAY(const Context *) Calls; /* innermost first */

/* Selecting a thread finds its stack, if it has been blocked since before instrumentation began. */
static Overview take_overview(void)
{
    Overview overview = {0};
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        if (threads_by_id(tid) && !threads_by_id(tid)->stack)
            threads_select(tid);
        if (threads_by_id(tid))
            array_push(&overview.threads, tid);
    }
    FEATURES_CALL(before_reading);
    overview.inclusive = fold_inclusive_costs(&recorder.tree);
    FEATURES_CALL(after_reading);
    return overview;
}

static void release_overview(Overview *overview)
{
    fold_release_costs(&recorder.tree, overview->inclusive);
    array_release(&overview->threads);
}

static const uint64_t *context_costs(const Overview *overview, uint32_t id)
{
    return &overview->inclusive[(size_t)id * events_count()];
}

/* Of a thread that shares its trunk, only the instructions are known. */
static void thread_costs(const Overview *overview, const Thread *thread, uint64_t *costs)
{
    costs[0] = thread->instructions;
    for (uint32_t event = 1; event < events_count(); event++)
        costs[event] = thread->trunk->thread ? context_costs(overview, thread->trunk->context)[event] : 0;
}

/* A handler's frames, then those of the code that it interrupted. */
static Calls open_calls(const Thread *thread)
{
    Calls calls = {0};
    for (const Stack *stack = thread->stack; stack; stack = stack->interrupted)
        for (const Frame *frame = recorder_top(&recorder, stack) + 1; frame-- > stack->frames;)
            if (frame->context->edge && !(frame->flags & (FRAME_STUB | FRAME_INTERNAL)))
                array_push(&calls, frame->context);
    return calls;
}

static const char *name_of(const Context *context)
{
    return tree_edge(&recorder.tree, context)->callee->name;
}

static uint64_t count_calls(void)
{
    const Tree *tree = &recorder.tree;
    uint64_t calls = 0;
    for (uint32_t id = 1; id < tree->count; id++)
        calls += tree->contexts[id].calls + (tree->folds ? tree_folded(tree, id)[0] : 0);
    return calls;
}

static void print_event_names(void)
{
    for (uint32_t event = 0; event < events_count(); event++)
        VG_(gdb_printf)(" %s", events_name(event));
    VG_(gdb_printf)("\n");
}

static bool choose_columns(const char *list, Shown *columns)
{
    columns->count = 0;
    if (VG_STREQ(list, "all")) {
        for (uint32_t event = 0; event < events_count(); event++)
            columns->events[columns->count++] = event;
        return true;
    }
    for (size_t length; *list && columns->count < MAX_EVENTS; list += length + (list[length] == ',')) {
        length = VG_(strcspn)(list, ",");
        uint32_t event = 0;
        while (event < events_count() &&
               !(VG_STREQN(length, list, events_name(event)) && !events_name(event)[length]))
            event++;
        if (event == events_count()) {
            VG_(gdb_printf)("error: this run counts no such event, only");
            print_event_names();
            return false;
        }
        columns->events[columns->count++] = event;
    }
    return true;
}

static void print_headings(const Shown *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        VG_(gdb_printf)(" %*s", COLUMN_WIDTH, events_name(columns->events[i]));
}

/* Of the costs, only the first `known` mean anything. */
static void print_columns(const Shown *columns, const uint64_t *costs, uint32_t known)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->events[i] < known)
            VG_(gdb_printf)(" %'*llu", COLUMN_WIDTH, (ULong)costs[columns->events[i]]);
        else
            VG_(gdb_printf)(" %*s", COLUMN_WIDTH, "?");
    }
}

static void print_thread_name(const char *before, const Thread *thread)
{
    monitor_reply("%sthread %u%s%s", before, thread->number, *thread->name ? " " : "", thread->name);
}

void status_print(void)
{
    Overview overview = take_overview();
    size_t collecting = 0;
    for (size_t i = 0; i < overview.threads.count; i++)
        collecting += instrumentation_is_on() && threads_by_id(overview.threads.items[i])->collecting;
    monitor_reply("%lu thread(s) running.", (UWord)overview.threads.count);
    monitor_reply("instrumentation: %s", instrumentation_is_on() ? "on" : "off");
    monitor_reply("collecting:      in %lu thread(s)", (UWord)collecting);
    VG_(gdb_printf)("events:         ");
    print_event_names();
    monitor_reply("instructions:    %'llu while instrumented", (ULong)recorder.clock);
    monitor_reply("contexts:        %'u", recorder.tree.count - 1 - (UInt)recorder.tree.trunks.count);
    monitor_reply("parts written:   %'llu", (ULong)dump_next_part() - 1);
    release_overview(&overview);
}

void status_print_costs(const char *events)
{
    Shown columns;
    if (!choose_columns(*events ? events : "all", &columns))
        return;
    Overview overview = take_overview();
    print_headings(&columns);
    VG_(gdb_printf)("\n");
    for (size_t i = 0; i < overview.threads.count; i++) {
        const Thread *thread = threads_by_id(overview.threads.items[i]);
        uint64_t costs[MAX_EVENTS];
        thread_costs(&overview, thread, costs);
        print_columns(&columns, costs, thread->trunk->thread ? events_count() : 1);
        print_thread_name("  ", thread);
    }
    release_overview(&overview);
}

void status_print_calls(const char *events)
{
    Shown columns;
    if (!choose_columns(events, &columns))
        return;
    if (!instrumentation_is_on()) {
        monitor_reply("No calls are known while instrumentation is off.");
        return;
    }
    Overview overview = take_overview();
    for (size_t i = 0; i < overview.threads.count; i++) {
        const Thread *thread = threads_by_id(overview.threads.items[i]);
        print_thread_name("", thread);
        print_headings(&columns);
        VG_(gdb_printf)(" %*s  function\n", COLUMN_WIDTH, "calls");
        Calls calls = open_calls(thread);
        for (size_t depth = 0; depth < calls.count; depth++) {
            const Context *context = calls.items[depth];
            print_columns(&columns, context_costs(&overview, tree_id(&recorder.tree, context)),
                          events_count());
            monitor_reply(" %'*llu  %s", COLUMN_WIDTH, (ULong)context->calls, name_of(context));
        }
        array_release(&calls);
    }
    release_overview(&overview);
}

static void print_plain_costs(const uint64_t *costs)
{
    for (uint32_t event = 0; event < events_count(); event++)
        VG_(gdb_printf)(" %llu", (ULong)costs[event]);
    VG_(gdb_printf)("\n");
}

/* Frames count from the outermost. The calls and costs that follow a function are those of its callee. */
static void print_internal_thread(const Overview *overview, const Thread *thread)
{
    uint64_t costs[MAX_EVENTS];
    thread_costs(overview, thread, costs);
    VG_(gdb_printf)("events-%u:", thread->number);
    print_plain_costs(costs);
    Calls calls = open_calls(thread);
    monitor_reply("frames-%u: %lu", thread->number, (UWord)(calls.count ? calls.count - 1 : 0));
    for (UWord frame = 0; frame < calls.count; frame++) {
        const Context **context = &calls.items[calls.count - 1 - frame];
        monitor_reply("function-%u-%lu: %s", thread->number, frame, name_of(*context));
        if (context == calls.items)
            break;
        monitor_reply("calls-%u-%lu: %llu", thread->number, frame, (ULong)context[-1]->calls);
        VG_(gdb_printf)("events-%u-%lu:", thread->number, frame);
        print_plain_costs(context_costs(overview, tree_id(&recorder.tree, context[-1])));
    }
    array_release(&calls);
}

void status_print_internal(void)
{
    monitor_reply("instrumentation: %s", instrumentation_is_on() ? "on" : "off");
    if (!instrumentation_is_on())
        return;
    uint32_t current = recorder.thread ? recorder.thread->number : 1;
    Overview overview = take_overview();
    monitor_reply("executed-bbs: %llu", (ULong)threads_blocks_run());
    monitor_reply("executed-calls: %llu", (ULong)count_calls());
    monitor_reply("distinct-bbs: %lu", (UWord)recorder.counters.index.count);
    monitor_reply("distinct-calls: %lu", (UWord)recorder.code.edge_index.count);
    monitor_reply("distinct-functions: %lu", (UWord)recorder.code.functions.count);
    monitor_reply("distinct-contexts: %u", recorder.tree.count - 1 - (UInt)recorder.tree.trunks.count);
    VG_(gdb_printf)("events:");
    print_event_names();
    monitor_reply("part: %llu", (ULong)dump_next_part() - 1);
    VG_(gdb_printf)("threads:");
    for (size_t i = 0; i < overview.threads.count; i++)
        VG_(gdb_printf)(" %u", threads_by_id(overview.threads.items[i])->number);
    VG_(gdb_printf)("\ncurrent-tid: %u\n", current);
    for (size_t i = 0; i < overview.threads.count; i++)
        print_internal_thread(&overview, threads_by_id(overview.threads.items[i]));
    release_overview(&overview);
}
