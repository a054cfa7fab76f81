/* The stacks that are not running, in order of the stack pointer at which each stopped. It is a treap
 * threaded through the stacks themselves; every operation takes O(log n). No two have the same stack pointer.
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

#endif
