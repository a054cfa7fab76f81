/* Drives a recorder through known calls, and compares the timeline with what they must give. */
#include "model/timeline.h"

#include <assert.h>
#include <stdlib.h>

enum { FUNCTIONS = 5, MOST_CALLS = 40000, DEEPEST = 40 };

static Recorder recorder;
static Timeline timeline;
static Thread threads[2];
static Function *functions[FUNCTIONS];

static void leave(Stack *stack, Frame *frame)
{
    timeline_leave(&timeline, stack, frame);
}

static void switched(void)
{
    timeline_switched(&timeline);
}

static void end_stack(Stack *stack)
{
    timeline_end_stack(&timeline, stack);
}

static void run(uint64_t instructions)
{
    recorder.clock += instructions;
    recorder.charged = recorder.clock; /* the timeline needs no costs */
}

static void call(Function *function)
{
    Function *caller = recorder_function(&recorder, recorder.top);
    recorder_enter(&recorder, code_edge(&recorder.code, caller, (ObjectOffset){1}, function, 0), &(Frame){0},
                   true);
}

static void give_back(void)
{
    recorder_leave_to(&recorder, recorder.top - 1);
}

/* Starts afresh in the first thread, and returns the clock. */
static uint64_t start(uint64_t threshold, size_t limit)
{
    for (size_t i = 2; i--;) {
        recorder_switch_thread(&recorder, &threads[i]);
        if (recorder.stack)
            recorder_end_stack(&recorder, recorder.stack);
    }
    timeline_release(&timeline);
    timeline_init(&timeline, &recorder, threshold, limit);
    for (size_t i = 2; i--;) {
        recorder_switch_thread(&recorder, &threads[i]);
        recorder_start_stack(&recorder, STACK_THREAD, NULL, 0);
    }
    return recorder.clock;
}

static const TimelineRecord *nth(const Timeline *from, TimelineKind kind, size_t index)
{
    for (size_t i = 0; i < from->records.count; i++)
        if (from->records.items[i].kind == kind && index-- == 0)
            return &from->records.items[i];
    return NULL;
}

static bool is(const TimelineRecord *record, uint32_t thread, uint64_t begin, uint64_t end)
{
    return record && record->thread == thread && record->begin == begin && record->end == end;
}

/* Whatever the threshold has come to, the timeline holds exactly the calls that reach it, in order of ending.
 */
static void test_random_calls(uint64_t threshold, size_t limit)
{
    static TimelineRecord all[MOST_CALLS];
    uint64_t entered[DEEPEST];
    size_t count = 0, depth = 0, reaching_first = 0;
    start(threshold, limit);
    while (count < MOST_CALLS) {
        if (depth == 0 || (depth < DEEPEST && rand() % 2)) {
            entered[depth] = recorder.clock;
            call(functions[depth++ % FUNCTIONS]);
        } else {
            depth--;
            all[count++] =
                (TimelineRecord){entered[depth], recorder.clock, .function = functions[depth % FUNCTIONS]};
            reaching_first += recorder.clock - entered[depth] >= threshold;
            give_back();
        }
        run(1 + rand() % (1 << rand() % 12));
        assert(timeline.records.count <= limit);
    }

    assert(reaching_first <= limit ? timeline.threshold == threshold : timeline.threshold > threshold);
    size_t kept = 0, reaching_half = 0;
    for (size_t i = 0; i < count; i++) {
        reaching_half += all[i].end - all[i].begin >= timeline.threshold / 2;
        if (all[i].end - all[i].begin < timeline.threshold)
            continue;
        const TimelineRecord *record = &timeline.records.items[kept++];
        assert(is(record, 1, all[i].begin, all[i].end) && record->function == all[i].function);
    }
    assert(kept == timeline.records.count);
    assert(timeline.threshold == threshold ||
           reaching_half > limit * 3 / 4); /* it rose no further than needed */
}

static void test_turns_and_waits(void)
{
    uint64_t zero = start(0, 100);
    run(10);
    recorder_switch_thread(&recorder, &threads[1]); /* a visit, which is no turn */
    recorder_switch_thread(&recorder, &threads[0]);
    run(5);
    timeline_begin_wait(&timeline, &threads[0], 39, false); /* over at once, and of no interest */
    timeline_end_wait(&timeline, 1);
    timeline_begin_wait(&timeline, &threads[0], 202, false);
    recorder_switch_thread(&recorder, &threads[1]);
    run(20);
    timeline_begin_wait(&timeline, &threads[1], 7, true);
    recorder_switch_thread(&recorder, &threads[0]);
    timeline_end_wait(&timeline, 1);
    run(3);

    Timeline copy = timeline_snapshot(&timeline);
    assert(is(nth(&copy, TIMELINE_TURN, 0), 1, zero, zero + 15));
    assert(is(nth(&copy, TIMELINE_TURN, 1), 2, zero + 15, zero + 35));
    assert(is(nth(&copy, TIMELINE_TURN, 2), 1, zero + 35, zero + 38));
    assert(is(nth(&copy, TIMELINE_WAIT, 0), 1, zero + 15, zero + 35));
    assert(nth(&copy, TIMELINE_WAIT, 0)->syscall == 202);
    assert(is(nth(&copy, TIMELINE_WAIT, 1), 2, zero + 35, zero + 38));
    assert(copy.records.count == 5);
    timeline_release(&copy);
}

static void test_handler_ends_a_wait(void)
{
    uint64_t zero = start(0, 100);
    run(4);
    Stack *own = recorder.stack;
    timeline_begin_wait(&timeline, &threads[0], 0, true);
    Stack *handler = recorder_start_stack(&recorder, STACK_HANDLER, recorder.coroutine_root, 0);
    run(6);
    recorder_end_stack(&recorder, handler);
    recorder_resume_stack(&recorder, own);
    assert(is(nth(&timeline, TIMELINE_WAIT, 0), 1, zero + 4, zero + 4));
    assert(is(nth(&timeline, TIMELINE_SPAN, 0), 1, zero + 4, zero + 10));
    assert(nth(&timeline, TIMELINE_SPAN, 0)->stack_kind == STACK_HANDLER);
}

static void test_open_frames_across_parts(void)
{
    uint64_t zero = start(0, 10);
    for (size_t i = 0; i < DEEPEST; i++) {
        call(functions[0]);
        run(1);
    }
    Timeline copy = timeline_snapshot(&timeline);
    assert(copy.threshold == 32 && copy.records.count == 10); /* the calls of 32 to 40, and the turn */
    assert(is(nth(&copy, TIMELINE_SPAN, 8), 1, zero, zero + DEEPEST));
    assert(nth(&copy, TIMELINE_SPAN, 8)->flags == SPAN_STILL_OPEN);
    assert(timeline.records.count == 0 && timeline.threshold == 0 && recorder.long_call == 0);
    timeline_release(&copy);

    timeline_restart(&timeline);
    give_back(); /* nothing of it ran in this part */
    run(7);
    give_back();
    assert(timeline.records.count == 1 && timeline.records.items[0].flags == SPAN_BEGAN_EARLIER);
    assert(is(timeline.records.items, 1, zero + DEEPEST, zero + DEEPEST + 7));
}

int main(void)
{
    static const Observer observer = {.leave = leave, .switched = switched, .end_stack = end_stack};
    static NodeGroup nodes;
    recorder_init(&recorder, 1000, 1, sizeof(void *));
    timeline_init(&timeline, &recorder, 0, 10);
    recorder_observe(&recorder, &observer);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        functions[i] = code_add_function(&recorder.code, FUNCTION_CODE, "function");
        functions[i]->recursions = 1;
    }
    for (uint32_t i = 0; i < 2; i++)
        threads[i] = (Thread){.number = i + 1,
                              .name = "",
                              .trunk = tree_add_trunk(&recorder.tree, i + 1, &nodes),
                              .collecting = true};

    test_random_calls(0, MOST_CALLS);
    test_random_calls(0, MOST_CALLS - 1);
    test_random_calls(0, 500);
    test_random_calls(1000, MOST_CALLS);
    test_random_calls(1000, 10);
    test_turns_and_waits();
    test_handler_ends_a_wait();
    test_open_frames_across_parts();
    return 0;
}
