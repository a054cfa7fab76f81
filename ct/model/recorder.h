/* The state of a recording, and the general path that changes it: entering and leaving frames, and switching
 * stacks and threads.
 *
 * The *clock* counts instructions. At each transfer, what it gained since the last one is charged to the top
 * frame's context as self cost. Inclusive cost is derived later, so open frames never need repair.
 *
 * A change has three steps. recorder_charge gives the pending instructions to the context that ran them. Then
 * come any of the operations below, which require that. Last, recorder_refresh works out what the fast paths
 * and generated code need to know. The tool's fast paths do the common call and return by themselves, unless
 * `general_mask` sends them here. check.h checks the invariants. */
#ifndef MODEL_RECORDER_H
#define MODEL_RECORDER_H

#include "model/parked.h"

/* A context is considered for a private set each time that its self cost passes a multiple of this. */
enum { WARM_SHIFT = 14 };

typedef struct Thread {
    uint32_t number; /* from 1, in order of starting; never reused */
    uint32_t id;     /* the host's, which is small, and is reused once the thread has ended */
    const char *name;
    Trunk *trunk;
    Stack *stack; /* the one that it runs on; NULL if unknown */
    Stack *own;   /* the one that it started on */
    bool collecting;
    bool toggled;          /* the program has flipped `collecting` by an odd number of requests */
    bool started_inside;   /* a function of --collect-in, so it collects throughout */
    uint64_t instructions; /* collected since costs were last zeroed */
    uint64_t executed;     /* in all, collected or not */
    bool untimed;          /* a benchmark's timer is stopped, which keeps `collecting` off */
    bool in_syscall;
    bool stayed_in_parent; /* it did not come along into this forked child */
} Thread;

/* What a feature hears of the general path. Any member may be NULL. */
typedef struct {
    /* A function with `watched` bits was entered: the frame is on top, and its call is not yet counted.
     * Without `is_call`, the frame was found already open. */
    void (*enter)(Frame *frame, Function *function, bool is_call);
    /* A frame that is FRAME_WATCHED, or lasted Recorder.long_call instructions, is about to end. It is on top
     * of `stack`, which need not be the running one. */
    void (*leave)(Stack *stack, Frame *frame);
    /* The running stack or thread has changed. Recorder.stack may be NULL. */
    void (*switched)(void);
    /* The stack, now empty, is about to be released. */
    void (*end_stack)(Stack *stack);
    /* Contexts are about to be folded: those that must stay need tree_pin. */
    void (*pin)(void);
    /* The contexts that stay have been chosen, but nothing has moved yet. */
    void (*folding)(const uint32_t *new_ids);
    /* Contexts have moved, as fold_choose describes. */
    void (*moved)(const uint32_t *new_ids);
} Observer;

typedef struct {
    /* What the fast paths use. */
    Frame *top;            /* of the running stack */
    Frame *last;           /* its last slot */
    uint64_t charged;      /* the clock at the last charge */
    uint64_t general_mask; /* all ones if transfers must take the general path, else zero */
    bool frames_only; /* the mask is set only because collection is off, so a fast path may still keep frames
                       */
    Counters counters;
    Tree tree;

    uint64_t clock;
    uint64_t uncollected; /* the part of the clock that passed with collection off */
    uint32_t plane;       /* that code counts in now */
    bool always_general;  /* no transfer may take a fast path */
    uint64_t long_call;   /* observers hear of the end of any call that lasted this many instructions */
    Address return_slot;  /* how far a call moves the stack pointer */
    /* Whether the program's stack still holds this return address. NULL where that cannot be told. */
    bool (*frame_is_intact)(Address outer_sp, Address return_address);
    void (*drain)(void); /* see recorder_set_drain */
    ARRAY(const Observer *) observers;

    Thread *thread;
    uint64_t thread_collected; /* collected instructions when `thread` was last brought up to date */
    uint64_t thread_clock;     /* the clock then */
    Stack *stack;              /* thread->stack */
    Stack *all_stacks;         /* the newest first */
    uint64_t stacks_made;
    Parked parked;
    uint64_t code_changes; /* see recorder_note_code_change */
    uint32_t fold_delay;   /* no fold starts before the tree has this many contexts; see recorder_make_room */

    Code code;
    Shape shape;
    Function *coroutine_root;
} Recorder;

/* `shape` is set beforehand. */
void recorder_init(Recorder *recorder, uint32_t max_contexts, uint32_t event_count, Address return_slot);
void recorder_observe(Recorder *recorder, const Observer *observer);
/* From now on each charge first calls `drain`, which charges buffered events before contexts and planes move.
 */
void recorder_set_drain(Recorder *recorder, void (*drain)(void));

/* Gives the instructions since the last charge to the top frame's context and to the running thread. */
void recorder_charge(Recorder *recorder);

static inline bool recorder_is_charged(const Recorder *recorder)
{
    return recorder->charged == recorder->clock;
}

/* Works out `plane`, `general_mask` and `frames_only` from the rest. */
void recorder_refresh(Recorder *recorder);
/* The plane that counts what this context collects. */
uint32_t recorder_plane(Recorder *recorder, Context *context);

/* The function whose code runs in this frame; NULL at a thread's root. */
static inline Function *recorder_function(const Recorder *recorder, const Frame *frame)
{
    if (frame->flags & FRAME_STUB)
        return frame->stub_edge->callee;
    const Edge *edge = tree_edge(&recorder->tree, frame->context);
    return edge ? edge_running_function(edge) : NULL;
}

/* Stubs have no counters of their own: what they cost is counted at the call site that went through them. An
 * edge that has any such counter has the one for instructions. */
void recorder_add_stub_counters(Recorder *recorder, Edge *edge, uint32_t event);

static inline Counter *recorder_stub_counter(Recorder *recorder, Edge *edge, uint32_t event)
{
    if (LIKELY_FALSE(!edge->stub_counters || !edge->stub_counters[event]))
        recorder_add_stub_counters(recorder, edge, event);
    return edge->stub_counters[event];
}

static inline Frame *recorder_top(const Recorder *recorder, const Stack *stack)
{
    return stack == recorder->stack ? recorder->top : stack->top;
}

/* The clock up to which a stack's open frames have lasted. No one says when a coroutine is done, so one that
 * has been switched away from counts only up to then, until it is resumed. */
static inline uint64_t recorder_stack_clock(const Recorder *recorder, const Stack *stack)
{
    return stack->kind == STACK_COROUTINE && stack->parked && !stack->handler ? stack->parked_at
                                                                              : recorder->clock;
}

/* Folds the tree if it is full. Contexts may move. A fold visits every open frame, so where those far
 * outnumber the contexts, the tree is left to outgrow its limit by a share of their number. That keeps the
 * cost of a new context constant. */
void recorder_make_room(Recorder *recorder);
/* The same without that allowance, for the end of a run. */
void recorder_enforce_limit(Recorder *recorder);
/* Pushes `frame` as it is. Frames may move. */
Frame *recorder_push(Recorder *recorder, const Frame *frame);
/* Pushes a copy of `frame` with the context that `edge` leads to from the top one, and counts a call if
 * `is_call`. A tail call that closes a cycle first ends the chain that it came by, and stubs get a FRAME_STUB
 * with no site. Frames and contexts may move. */
Frame *recorder_enter(Recorder *recorder, Edge *edge, const Frame *frame, bool is_call);
/* Ends the frames above `frame`. */
void recorder_leave_to(Recorder *recorder, const Frame *frame);
/* Gives the frames above `frame` the contexts that their paths have under `to` instead of `from`. */
void recorder_regraft(Recorder *recorder, Frame *frame, Context *from, Context *to);

/* Starts an empty stack and runs on it, under `root` if there is one. The running stack is parked at its
 * `sp`. */
Stack *recorder_start_stack(Recorder *recorder, StackKind kind, Function *root, Address base);
/* Runs on a parked or interrupted stack. That ends the handlers that interrupted it. */
void recorder_resume_stack(Recorder *recorder, Stack *stack);
/* Ends a stack and its frames. No other thread may be running on it. */
void recorder_end_stack(Recorder *recorder, Stack *stack);

/* Some code has been unmapped or renamed. Each frame that is open now gets FRAME_OUTDATED before its stack
 * next runs. No frame gets it twice, so the cost does not depend on how many are open. */
void recorder_note_code_change(Recorder *recorder);

void recorder_switch_thread(Recorder *recorder, Thread *thread);

#endif
