/* Runs through more blocks than the translation cache holds, twice, with frames open all the while.
 * True tree: main;lap;long_road;milestone;burn and main;lap;afterwards;burn. */
#include "case.h"

FRAME void milestone(void) { burn(10); }
FRAME void afterwards(void) { burn(10); }

/* Each `pause` is a translation of its own, on either engine. */
void long_road(void);
ASSEMBLY(long_road, "push %rax\n.rept 50\n.rept 2000\npause\n.endr\ncall milestone\n.endr\npop %rax; ret");

FRAME void lap(void)
{
    long_road();
    afterwards();
}

int main(void)
{
    for (int i = 0; i < 2; i++)
        lap();
    CHECK(burned == 1020);
    return 0;
}
