/* Random parking and resuming, against a linear search. */
#include "model/parked.h"

#include <assert.h>
#include <stdlib.h>

enum { STACKS = 300, SPACING = 16, STEPS = 50000 };

int main(void)
{
    static Stack stacks[STACKS];
    Parked parked = {0};
    for (int i = 0; i < STACKS; i++)
        stacks[i] = (Stack){.serial = i + 1, .sp = (Address)(i + 1) * SPACING};
    for (int step = 0; step < STEPS; step++) {
        Stack *stack = &stacks[rand() % STACKS];
        (stack->parked ? parked_remove : parked_add)(&parked, stack);

        Address sp = rand() % ((STACKS + 2) * SPACING);
        Stack *expected = NULL;
        size_t count = 0;
        for (int i = 0; i < STACKS; i++) {
            count += stacks[i].parked;
            if (stacks[i].parked && stacks[i].sp <= sp)
                expected = &stacks[i];
        }
        assert(parked_at_or_below(&parked, sp) == expected);
        assert(parked.count == count);
    }
    return 0;
}
