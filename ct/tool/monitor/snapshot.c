#include "tool/monitor/snapshot.h"

#include "tool/client/active.h"
#include "tool/client/labels.h"
#include "tool/client/pause.h"
#include "tool/code/lines.h"
#include "tool/follow/stack_walk.h"
#include "tool/follow/threads.h"
#include "tool/monitor/reply.h"
#include "tool/run/instrumentation.h"
#include "tool/run/state.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_seqmatch.h"

#include "model/fold.h"

enum { COST_WIDTH = 15, FRAMES_AT_EACH_END = 100 };

/* " (file:line)" or nothing, to be given back with host_release. */
static char *describe_line(const Function *function, Address instruction)
{
    SourceLine line = function->kind == FUNCTION_LABEL ? function->line
                      : instruction                    ? lines_at(instruction)
                                                       : (SourceLine){0};
    return line.file ? core_format(" (%s:%u)", VG_(basename)(objects_source_file(line.file)->path), line.line)
                     : core_format("%s", "");
}

static void print_heading(const LiveStack *live)
{
    const Stack *stack = live->stack;
    const char *sleep = labels_is_asleep(stack) ? ", asleep" : "";
    const Thread *thread = live->tid ? threads_by_id(live->tid) : stack->home;
    const char *name = thread ? thread->name : "", *space = *name ? " " : "";
    if (live->interrupted)
        monitor_reply("  interrupted%s:", sleep);
    else if (live->tid)
        monitor_reply("thread %u%s%s: %s%s, %'llu instructions", thread->number, space, name,
                      thread->in_syscall       ? "in a system call"
                      : pause_holds(live->tid) ? "paused"
                                               : "running",
                      sleep, (ULong)thread->executed);
    else if (thread)
        monitor_reply("own stack of thread %u%s%s: parked%s", thread->number, space, name, sleep);
    else
        monitor_reply("%s %llu: parked%s", stack->kind == STACK_HANDLER ? "handler" : "coroutine",
                      (ULong)stack->serial, sleep);
}

static void print_frame(const StackWalk *walk, uint64_t cost)
{
    const CtraceFrame *place = &walk->place;
    char *line = describe_line(walk->function, stack_walk_instruction(place));
    monitor_reply("  %'*llu  %s%s%s", COST_WIDTH, (ULong)cost, walk->function->name, line,
                  place->kind == CTRACE_FRAME_LABEL         ? " [label]"
                  : place->kind == CTRACE_FRAME_TAIL_CALLER ? " [left by a tail call]"
                                                            : "");
    host_release(line);
}

static void print_stack(const LiveStack *live, void *data)
{
    /* Finding the stacks can add contexts, so the costs have to wait until now. */
    uint64_t **inclusive = data;
    if (!*inclusive)
        *inclusive = fold_inclusive_costs(&recorder.tree);

    print_heading(live);
    size_t depth = 0, index = 0;
    for (StackWalk walk = stack_walk_begin(live->stack, live->address); stack_walk_next(&walk);)
        depth++;
    for (StackWalk walk = stack_walk_begin(live->stack, live->address); stack_walk_next(&walk); index++) {
        size_t context = tree_id(&recorder.tree, walk.frame->context);
        if (index < FRAMES_AT_EACH_END || depth - index <= FRAMES_AT_EACH_END)
            print_frame(&walk, (*inclusive)[context * recorder.tree.event_count]);
        else if (index == FRAMES_AT_EACH_END)
            monitor_reply("  %*s  ... %'lu more frames", COST_WIDTH, "", (UWord)(depth - index - index));
    }
}

static void note_if_unwound(void)
{
    if (!instrumentation_is_on())
        monitor_reply(
            "Instrumentation is off: this comes from unwinding, and lacks labels and parked stacks.");
}

void snapshot_print_stacks(const char *argument)
{
    if (*argument) {
        monitor_reply("error: stacks takes no argument");
        return;
    }
    note_if_unwound();
    uint64_t *inclusive = NULL;
    stack_walk_all(print_stack, &inclusive);
    if (inclusive)
        fold_release_costs(&recorder.tree, inclusive);
}

static bool has_name(const Function *function, const void *glob)
{
    return VG_(string_match)(glob, function->name);
}

static void print_place(const ActivePlace *active)
{
    const CtraceActiveOffset *place = &active->place;
    char *line = describe_line(active->function, active->instruction);
    char *where = place->offset == CTRACE_OFFSET_UNKNOWN ? core_format("%s", "switched away")
                  : place->offset < 0                    ? core_format("at -0x%lx", (UWord)-place->offset)
                                                         : core_format("at +0x%lx", (UWord)place->offset);
    if (place->running && place->offset != CTRACE_OFFSET_UNKNOWN)
        monitor_reply("  %'8u %s%s, %'u executing", place->count, where, line, place->running);
    else
        monitor_reply("  %'8u %s%s", place->count, where, line);
    host_release(where);
    host_release(line);
}

void snapshot_print_active(const char *glob)
{
    if (!*glob) {
        monitor_reply("error: active needs the name of a function");
        return;
    }
    note_if_unwound();
    ActivePlaces places = active_find(has_name, glob);
    if (!places.count)
        monitor_reply("No function that matches %s is active.", glob);
    for (size_t first = 0, end; first < places.count; first = end) {
        const Function *function = places.items[first].function;
        uint64_t frames = 0;
        for (end = first; end < places.count && places.items[end].function == function; end++)
            frames += places.items[end].place.count;
        monitor_reply("%s: %'llu frame%s", function->name, (ULong)frames, frames == 1 ? "" : "s");
        for (size_t i = first; i < end && function->object; i++)
            print_place(&places.items[i]);
    }
    array_release(&places);
}
