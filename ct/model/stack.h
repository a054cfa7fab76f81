/* Shadow stacks.
 *
 * There is one *stack* for each thread, coroutine and active signal handler, and one *frame* on it for each
 * open call. A frame knows the stack pointer that its caller had before the call, so the program's stack
 * pointer alone tells which frames are still live.
 *
 * A tail call adds a frame that is *chained* to the one below: it shares that frame's stack pointer and
 * return address, and one return ends both. A label is chained in the same way.
 *
 * frames[0] is the root. No code runs in it and it never ends. From there up, outer_sp never increases. */
#ifndef MODEL_STACK_H
#define MODEL_STACK_H

#include "model/tree.h"

/* The outer_sp of a frame that no stack pointer can end: the first of a thread, for one. */
#define SP_NEVER_LEFT (UINTPTR_MAX - 1)

enum {
    FRAME_CHAINED = 1,   /* a tail call or a label */
    FRAME_WATCHED = 2,   /* observers hear when it ends */
    FRAME_STUB = 4,      /* in a PLT stub, on the way to the callee; as a rule in the caller's context */
    FRAME_RESOLVER = 8,  /* in the lazy resolver, which the callee will replace */
    FRAME_INTERNAL = 16, /* a call to a place within the same function; keeps its context */
    FRAME_LABEL = 32,    /* pushed by a request of the program, not by a call */
    FRAME_CAREFUL = 64,  /* its return address may not be in its caller's function */
    FRAME_SCANNED = 128, /* found by scanning the stack's memory, and so a guess */
    /* It was open when some code was unmapped or renamed, which may be the code that it returns to. If a
     * frame has this flag, so have all below it but the root. */
    FRAME_OUTDATED = 256,
    /* A frame with no flags but these may make a tail call on the fast path. They are the lowest bits. */
    FRAME_PLAIN_FLAGS = FRAME_CHAINED | FRAME_WATCHED,
    /* What a frame shares with one that has the same return address. */
    FRAME_RETURN_FLAGS = FRAME_CAREFUL | FRAME_OUTDATED,
};

typedef struct {
    Address outer_sp; /* the stack pointer before the call, and again after the return */
    Address return_address;
    Context *context;
    uint32_t resume; /* the host's code that goes on at return_address, or 0; clear it if that changes */
    uint32_t flags;
    union {
        uint64_t entered; /* the clock at entry */
        Address stub_sp;  /* in a stub, the stack pointer at entry */
    };
    union {
        Edge *stub_edge;   /* in a stub, the edge that takes its cost */
        Function *watched; /* with FRAME_WATCHED, the function entered, even if a live update replaced it */
    };
    struct Site *site; /* in a stub or the resolver, the tool's record of the call site, if one was seen */
} Frame;

/* For an Observer that hears of a frame's end: the watched function that it ran. NULL if it is a label, or
 * was only a long call. */
static inline Function *frame_watched_function(const Frame *frame)
{
    return (frame->flags & (FRAME_WATCHED | FRAME_LABEL)) == FRAME_WATCHED ? frame->watched : NULL;
}

typedef struct Stack {
    Frame *frames;
    Frame *top; /* while the stack runs, Recorder.top holds this instead */
    size_t capacity;
    StackKind kind;
    uint64_t serial;    /* unique, from 1 */
    Trunk *trunk;       /* that its contexts are under */
    Address base;       /* the highest stack pointer that its frames can have */
    bool partial;       /* found by unwinding, so outer frames may be missing */
    bool reuses_memory; /* it has overwritten another stack, which the program may copy back over it */

    /* The stack pointer jumped, from `sp`, to somewhere outside the top frame. The next transfer tells
     * whether that was a switch of stacks or the unwinding of this one. */
    bool moved;
    Address sp; /* also where a parked stack stopped */

    struct Thread *home;           /* the thread that started on it */
    struct Stack *interrupted;     /* for a handler, the stack to go back to */
    Address interrupted_at;        /* and the instruction there */
    struct Stack *handler;         /* the handler that has interrupted this stack, if any */
    struct Allocation *allocation; /* the host's record of the call of an allocator on it */
    struct Regions *regions;       /* the tool's record of the watched functions on it */

    uint64_t code_changes_seen; /* Recorder.code_changes when its frames last got FRAME_OUTDATED */
    bool is_ending;             /* its frames end because it does, and not by a jump or a return */
    bool has_returned;          /* the function that it began with has ended */

    bool parked;
    uint64_t parked_at;            /* the clock then */
    struct Stack *branch[2];       /* see parked.h */
    struct Stack *previous, *next; /* among all stacks */
} Stack;

/* The innermost frame up to `top` whose outer_sp is at least `sp`. Frames are ordered by stack pointer, so a
 * bisection keeps deep stacks cheap. */
static inline Frame *stack_frame_above(const Stack *stack, Frame *top, Address sp)
{
    Frame *low = stack->frames, *high = top;
    if (high->outer_sp >= sp)
        return high;
    while (low < high) {
        Frame *middle = low + (high - low + 1) / 2;
        if (middle->outer_sp >= sp)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

#endif
