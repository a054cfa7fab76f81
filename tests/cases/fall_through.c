/* One function runs off its end into the next, and another jumps into the middle of that one.
 * True tree: main;prelude;body;leaf, main;intruder;body;leaf and main;body;leaf. */
#include "case.h"

FRAME void leaf(void) { burn(100); }

void prelude(void), body(void), intruder(void);
ASSEMBLY(prelude, "nop");
ASSEMBLY(body, "nop; .Lmiddle: push %rax; call leaf; pop %rax; ret");
ASSEMBLY(intruder, "jmp .Lmiddle");

int main(void)
{
    for (int i = 0; i < 10; i++) {
        prelude();
        intruder();
        body();
    }
    CHECK(burned == 3000);
    return 0;
}
