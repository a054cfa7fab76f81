/* Usage: wide_tree LEVELS
 * `left` and `right` each call both, LEVELS deep: 2^(LEVELS+1) - 2 contexts, each entered once. Only then does
 * main;late;relay;burn run, in 20,000 small steps with more cold contexts between them. */
#include <stdlib.h>
#include "../../cases/case.h"

FRAME void left(int levels), right(int levels);

#define BRANCH(levels)     \
    if (levels > 0) {      \
        left(levels - 1);  \
        right(levels - 1); \
    }

FRAME void left(int levels) { BRANCH(levels) }
FRAME void right(int levels) { BRANCH(levels) }
FRAME void early(int levels) { BRANCH(levels) }
FRAME void relay(void) { burn(20); }
FRAME void late(void) { relay(); }

FRAME void wander(unsigned bits)
{
    if (bits > 1 && bits % 2) {
        wander(bits / 2);
        burned = 0;
    } else if (bits > 1) {
        wander(bits / 2);
        burned = 1;
    }
}

int main(int argc, char **argv)
{
    early(atoi(argv[1]));
    for (unsigned i = 0; i < 20000; i++) {
        late();
        wander(i);
    }
    return 0;
}
