/* Recurses 100,000 deep, works at the bottom, then works again in main.
 * True tree: main;descend x100000;at_bottom;burn and main;afterwards;burn. */
#include "case.h"

FRAME void at_bottom(void) { burn(1000); }
FRAME void afterwards(void) { burn(1000); }

FRAME int descend(int levels)
{
    if (levels > 1) {
        volatile int below = descend(levels - 1); /* or the compiler makes a loop of it */
        return below + 1;
    }
    at_bottom();
    return 1;
}

int main(void)
{
    CHECK(descend(100000) == 100000);
    afterwards();
    CHECK(burned == 2000);
    return 0;
}
