/* The stacks that are not running, in order of the stack pointer at which each stopped. It is a treap (a
 * search tree that random priorities keep balanced) whose nodes are the stacks themselves; every operation
 * takes O(log n). No two have the same stack pointer.
 */
#ifndef MODEL_PARKED_H
#define MODEL_PARKED_H

#include "model/stack.h"

typedef struct {
    Stack *root;
    size_t count;
} Parked;

void parked_add(Parked *parked, Stack *stack);
void parked_remove(Parked *parked, Stack *stack);
/* The stack with the highest stack pointer that is not above `sp`, or NULL. */
Stack *parked_at_or_below(const Parked *parked, Address sp);
/* The stack with the lowest stack pointer that is above `sp`, or NULL. */
Stack *parked_above(const Parked *parked, Address sp);

/* Two live stacks share memory only if one lies within a single frame of the other. Returns a neighbour that
 * overlaps `stack` in any other way, and is therefore dead, or NULL. `stack` has just run and is not parked.
 */
Stack *parked_overwritten_by(const Parked *parked, const Stack *stack, Address return_slot);

#endif
