/* When calls began and ended, on the instruction clock.
 *
 * A *span* is one call. A *turn* is a stretch in which one thread ran on one stack. A *wait* is a system
 * call. Each becomes a record when it ends, if its *weight* reaches the threshold. The weight of a span or a
 * turn is its length. A wait takes no time unless another thread runs, so its weight is the time since the
 * thread's last wait ended.
 *
 * When the records would pass the limit, the threshold rises to a power of two and the lighter ones go. The
 * timeline is therefore always just what the present threshold would have kept from the start, and because no
 * call outlasts its caller, a kept span's callers are kept too. */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "model/recorder.h"

typedef enum { TIMELINE_SPAN, TIMELINE_TURN, TIMELINE_WAIT } TimelineKind;

typedef struct {
    uint64_t begin, end;
    uint64_t stack; /* its serial */
    union {
        Function *function;
        uint32_t syscall;
    };
    uint32_t thread;
    uint8_t stack_kind, kind, flags;
    uint8_t weight_bits; /* the length of its weight in binary */
} TimelineRecord;

typedef struct {
    TimelineRecord wait; /* the present one, if `waiting`; else `end` is that of the last */
    bool waiting;
    bool can_block; /* whether the wait is worth a record even if no other thread runs meanwhile */
} TimelineThread;

typedef struct {
    ARRAY(TimelineRecord) records; /* spans are in order of ending, a callee before its caller */
    size_t limit;
    uint64_t first_threshold, threshold;
    uint64_t since; /* no record begins earlier */

    Recorder *recorder;
    TimelineRecord turn;           /* the present one; its stack is 0 while none runs */
    TimelineRecord last_turn;      /* held back, in case the next one continues it */
    ARRAY(TimelineThread) threads; /* by number */
} Timeline;

/* Takes charge of recorder->long_call. */
void timeline_init(Timeline *timeline, Recorder *recorder, uint64_t threshold, size_t limit);
void timeline_release(Timeline *timeline);

/* For the Observer members of the same names. */
void timeline_leave(Timeline *timeline, const Stack *stack, const Frame *frame);
void timeline_switched(Timeline *timeline);
void timeline_end_stack(Timeline *timeline, const Stack *stack);

/* The thread must have a stack. A wait also ends when its thread goes on to a signal handler, or its stack
 * ends. */
void timeline_begin_wait(Timeline *timeline, const Thread *thread, uint32_t syscall, bool can_block);
void timeline_end_wait(Timeline *timeline, uint32_t thread);

/* A copy that also has all that is still going on, as if it ended now. It may only be read and released. */
Timeline timeline_snapshot(const Timeline *timeline);
/* Drops the records, and starts again from now with the first threshold. */
void timeline_restart(Timeline *timeline);

#endif
