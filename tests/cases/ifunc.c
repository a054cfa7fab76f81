/* Calls a function that a resolver chooses when the program is loaded, ten times.
 * True tree: main;client;chosen;burn. */
#include "case.h"

FRAME void chosen(void) { burn(1000); }
FRAME void (*choose(void))(void) { return chosen; }
void indirect(void) __attribute__((ifunc("choose")));

FRAME void client(void)
{
    for (int i = 0; i < 10; i++)
        indirect();
    CHECK(burned == 10000);
}

int main(void)
{
    client();
    return 0;
}
