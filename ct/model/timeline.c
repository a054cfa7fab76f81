#include "model/timeline.h"

enum { WEIGHT_BITS = 64 };

static void set_threshold(Timeline *timeline, uint64_t threshold)
{
    timeline->threshold = timeline->recorder->long_call = threshold;
}

void timeline_init(Timeline *timeline, Recorder *recorder, uint64_t threshold, size_t limit)
{
    *timeline = (Timeline){.limit = limit, .first_threshold = threshold, .recorder = recorder};
    timeline_restart(timeline);
}

void timeline_release(Timeline *timeline)
{
    array_release(&timeline->records);
    array_release(&timeline->threads);
}

/* Frees at least a quarter of the room, which keeps the cost of a record constant on average. */
static void raise_threshold(Timeline *timeline)
{
    TimelineRecord *records = timeline->records.items;
    size_t with_bits[WEIGHT_BITS + 1] = {0};
    for (size_t i = 0; i < timeline->records.count; i++)
        with_bits[records[i].weight_bits]++;

    uint32_t dropped_bits = 0;
    size_t left = timeline->records.count - with_bits[0];
    while (left > timeline->limit - timeline->limit / 4 && dropped_bits < WEIGHT_BITS - 1)
        left -= with_bits[++dropped_bits];
    set_threshold(timeline, (uint64_t)1 << dropped_bits);

    size_t kept = 0;
    for (size_t i = 0; i < timeline->records.count; i++)
        if (records[i].weight_bits > dropped_bits)
            records[kept++] = records[i];
    timeline->records.count = kept;
}

static void add(Timeline *timeline, TimelineRecord record, uint64_t weight)
{
    if (weight < timeline->threshold)
        return;
    record.weight_bits = weight ? WEIGHT_BITS - __builtin_clzll(weight) : 0;
    array_push(&timeline->records, record);
    if (timeline->records.count > timeline->limit)
        raise_threshold(timeline);
}

static TimelineRecord record_on(const Timeline *timeline, TimelineKind kind, const Stack *stack,
                                uint32_t thread)
{
    uint64_t now = timeline->recorder->clock;
    return (TimelineRecord){.begin = now,
                            .end = now,
                            .stack = stack->serial,
                            .thread = thread,
                            .stack_kind = stack->kind,
                            .kind = kind};
}

/* The thread that a stack belongs to, or that last ran it. */
static uint32_t thread_of(const Recorder *recorder, const Stack *stack)
{
    while (stack->interrupted)
        stack = stack->interrupted;
    if (stack->home)
        return stack->home->number;
    return stack->trunk->thread ? stack->trunk->thread : recorder->thread->number;
}

static void add_span(Timeline *timeline, const Stack *stack, const Frame *frame, uint8_t flags)
{
    const Recorder *recorder = timeline->recorder;
    const Edge *edge = tree_edge(&recorder->tree, frame->context);
    if (!edge || frame->flags & (FRAME_STUB | FRAME_INTERNAL))
        return;
    TimelineRecord span = record_on(timeline, TIMELINE_SPAN, stack, thread_of(recorder, stack));
    bool began_earlier = frame->entered < timeline->since;
    span.begin = began_earlier ? timeline->since : frame->entered;
    span.flags = flags | (began_earlier ? SPAN_BEGAN_EARLIER : 0);
    span.end = recorder_stack_clock(recorder, stack);
    span.function = edge->callee;
    /* A span of no length is dropped, since a reader could not tell which call it is inside. */
    if (span.end > span.begin)
        add(timeline, span, span.end - span.begin);
}

void timeline_leave(Timeline *timeline, const Stack *stack, const Frame *frame)
{
    add_span(timeline, stack, frame, 0);
}

static void add_last_turn(Timeline *timeline)
{
    TimelineRecord *last = &timeline->last_turn;
    if (last->stack)
        add(timeline, *last, last->end - last->begin);
    last->stack = 0;
}

/* The recorder is also switched to threads that then run nothing, as when their stacks are read. Such an
 * empty turn must not split the one around it, so the last turn is held back until a different one has run.
 */
static void end_turn(Timeline *timeline)
{
    TimelineRecord *turn = &timeline->turn, *last = &timeline->last_turn;
    turn->end = timeline->recorder->clock;
    if (turn->stack && turn->end > turn->begin) {
        if (last->stack == turn->stack && last->thread == turn->thread && last->end == turn->begin) {
            last->end = turn->end;
        } else {
            add_last_turn(timeline);
            *last = *turn;
        }
    }
    turn->begin = turn->end;
}

static TimelineThread *thread_state(Timeline *timeline, uint32_t number)
{
    while (timeline->threads.count <= number)
        array_push(&timeline->threads, (TimelineThread){.wait.end = timeline->recorder->clock});
    return &timeline->threads.items[number];
}

static void add_wait(Timeline *timeline, TimelineThread *state)
{
    uint64_t now = timeline->recorder->clock, weight = now - state->wait.end;
    if (!state->waiting || (!state->can_block && now == state->wait.begin))
        return;
    state->wait.end = now;
    add(timeline, state->wait, weight);
}

void timeline_end_wait(Timeline *timeline, uint32_t thread)
{
    TimelineThread *state = thread_state(timeline, thread);
    add_wait(timeline, state);
    state->waiting = false;
}

void timeline_begin_wait(Timeline *timeline, const Thread *thread, uint32_t syscall, bool can_block)
{
    timeline_end_wait(timeline, thread->number);
    TimelineThread *state = thread_state(timeline, thread->number);
    uint64_t last_end = state->wait.end;
    *state =
        (TimelineThread){record_on(timeline, TIMELINE_WAIT, thread->stack, thread->number), true, can_block};
    state->wait.end = last_end;
    state->wait.syscall = syscall;
}

void timeline_switched(Timeline *timeline)
{
    const Recorder *recorder = timeline->recorder;
    end_turn(timeline);
    timeline->turn.stack = 0;
    if (!recorder->stack)
        return;
    uint32_t thread = recorder->thread->number;
    timeline->turn = record_on(timeline, TIMELINE_TURN, recorder->stack, thread);
    if (thread_state(timeline, thread)->wait.stack != recorder->stack->serial)
        timeline_end_wait(timeline, thread);
}

void timeline_end_stack(Timeline *timeline, const Stack *stack)
{
    uint32_t thread = thread_of(timeline->recorder, stack);
    if (thread_state(timeline, thread)->wait.stack == stack->serial)
        timeline_end_wait(timeline, thread);
    add_span(timeline, stack, stack->frames, 0);
}

Timeline timeline_snapshot(const Timeline *timeline)
{
    Recorder *recorder = timeline->recorder;
    Timeline copy = {.limit = timeline->limit,
                     .threshold = timeline->threshold,
                     .since = timeline->since,
                     .recorder = recorder,
                     .turn = timeline->turn,
                     .last_turn = timeline->last_turn};
    for (size_t i = 0; i < timeline->records.count; i++)
        array_push(&copy.records, timeline->records.items[i]);
    end_turn(&copy);
    add_last_turn(&copy);
    for (size_t number = 0; number < timeline->threads.count; number++) {
        TimelineThread state = timeline->threads.items[number];
        add_wait(&copy, &state);
    }
    for (const Stack *stack = recorder->all_stacks; stack; stack = stack->next) {
        /* After its function has returned, a coroutine switches away from frames that never go on. */
        bool is_done = stack->has_returned && recorder_stack_clock(recorder, stack) < recorder->clock;
        for (size_t depth = recorder_top(recorder, stack) - stack->frames + 1; depth--;)
            add_span(&copy, stack, &stack->frames[depth], is_done ? 0 : SPAN_STILL_OPEN);
    }
    recorder->long_call = timeline->threshold;
    return copy;
}

void timeline_restart(Timeline *timeline)
{
    uint64_t now = timeline->recorder->clock;
    timeline->records.count = 0;
    timeline->since = timeline->turn.begin = now;
    timeline->last_turn.stack = 0;
    for (size_t number = 0; number < timeline->threads.count; number++)
        timeline->threads.items[number].wait.begin = timeline->threads.items[number].wait.end = now;
    set_threshold(timeline, timeline->first_threshold);
}
