#include "model/parked.h"

static uint64_t priority(const Stack *stack)
{
    uint64_t mixed = stack->serial * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 29) * 0xd6e8feb86659fd93U;
}

void parked_add(Parked *parked, Stack *stack)
{
    REQUIRE(!stack->parked);
    Stack **place = &parked->root;
    while (*place && priority(*place) > priority(stack))
        place = &(*place)->branch[stack->sp > (*place)->sp];

    /* What hung there is split into the stacks below the new one and those above. */
    Stack *rest = *place, **sides[2] = {&stack->branch[0], &stack->branch[1]};
    while (rest) {
        REQUIRE(rest->sp != stack->sp);
        bool above = rest->sp > stack->sp;
        *sides[above] = rest;
        sides[above] = &rest->branch[!above];
        rest = *sides[above];
    }
    *sides[0] = *sides[1] = NULL;
    *place = stack;
    stack->parked = true;
    parked->count++;
}

void parked_remove(Parked *parked, Stack *stack)
{
    REQUIRE(stack->parked);
    Stack **place = &parked->root;
    while (*place != stack)
        place = &(*place)->branch[stack->sp > (*place)->sp];

    Stack *sides[2] = {stack->branch[0], stack->branch[1]};
    while (sides[0] && sides[1]) {
        bool above = priority(sides[1]) > priority(sides[0]);
        *place = sides[above];
        place = &sides[above]->branch[!above];
        sides[above] = *place;
    }
    *place = sides[0] ? sides[0] : sides[1];
    stack->parked = false;
    parked->count--;
}

Stack *parked_at_or_below(const Parked *parked, Address sp)
{
    Stack *best = NULL;
    for (Stack *stack = parked->root; stack; stack = stack->branch[stack->sp <= sp])
        if (stack->sp <= sp)
            best = stack;
    return best;
}

Stack *parked_above(const Parked *parked, Address sp)
{
    Stack *best = NULL;
    for (Stack *stack = parked->root; stack; stack = stack->branch[stack->sp <= sp])
        if (stack->sp > sp)
            best = stack;
    return best;
}

/* Whether the two overlap in any way other than `upper` lying within one frame of `lower`. */
static bool clash(const Stack *lower, const Stack *upper, Address return_slot)
{
    if (lower->base <= upper->sp)
        return false;
    const Frame *around = stack_frame_above(lower, lower->top, upper->sp + 1);
    return upper->base >= lower->base || upper->base + return_slot > around->outer_sp;
}

/* A thread's own stack is never taken for dead, since it ends with the thread. Nor is one that a signal
 * stopped in the middle of a longjmp: some of its frames are already over, so an overlap with those proves
 * nothing. */
static bool may_be_overwritten(const Stack *stack)
{
    return stack && stack->kind != STACK_THREAD && !(stack->handler && stack->moved);
}

Stack *parked_overwritten_by(const Parked *parked, const Stack *stack, Address return_slot)
{
    Stack *below = parked_at_or_below(parked, stack->sp);
    if (below && (below->sp == stack->sp || (may_be_overwritten(below) && clash(below, stack, return_slot))))
        return below;
    /* Unwinding can run on past the base of a stack. */
    Stack *above = stack->partial ? NULL : parked_above(parked, stack->sp);
    return may_be_overwritten(above) && clash(stack, above, return_slot) ? above : NULL;
}
