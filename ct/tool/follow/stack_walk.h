/* Reads shadow stacks as a user sees them: each function and label with the place where it goes on. */
#ifndef TOOL_STACK_WALK_H
#define TOOL_STACK_WALK_H

#include "tool/valgrind/core.h"

#include "include/ctrace.h"
#include "model/stack.h"

typedef struct {
    /* Where the walk stands. */
    CtraceFrame place;
    Function *function;
    const Frame *frame;
    const Frame *callee; /* for a calling frame, the one that returns to it */

    const Stack *stack;
    const Frame *inner; /* the last frame passed that is no label */
    Address address;
} StackWalk;

/* `address` is the stack's next instruction, or 0 if that is unknown. */
StackWalk stack_walk_begin(const Stack *stack, Address address);
/* Steps outwards; the first step is to the innermost frame. Returns false past the root. */
bool stack_walk_next(StackWalk *walk);

/* An address in the instruction that the frame is executing, or 0. */
static inline Address stack_walk_instruction(const CtraceFrame *place)
{
    return place->address - (place->address && place->kind == CTRACE_FRAME_CALLING);
}

typedef struct {
    Stack *stack;
    Address address;  /* as for stack_walk_begin */
    ThreadId tid;     /* that runs it or its handler; 0 if it is parked */
    bool interrupted; /* by the stack visited just before */
} LiveStack;

/* Visits each thread's stacks, handlers first, and then the parked ones. Stacks that are not known, because
 * instrumentation is off or started late, are found by unwinding. */
void stack_walk_all(void (*visit)(const LiveStack *live, void *data), void *data);

#endif
