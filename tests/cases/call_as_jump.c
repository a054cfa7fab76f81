/* A loop that goes round by a call to a place in its own function, which never returns.
 * True tree: main;spin;leaf, with no frame left over for any lap. */
#include "case.h"

#include <ctrace.h>

FRAME void leaf(void)
{
    CHECK(CTRACE_LABEL_PUSH("label") == CTRACE_OK); /* refused on a stack of a million frames */
    burn(1);
}

void spin(long laps);
#ifdef __aarch64__
ASSEMBLY(spin, "stp x29, x30, [sp, -16]!\n"
               "1: subs x0, x0, 1\n b.eq 3f\n bl 2f\n"
               "2: bl 1b\n"
               "3: bl leaf\n ldp x29, x30, [sp], 16\n ret");
#else
ASSEMBLY(spin, "push %rax\n"
               "1: dec %rdi; jz 3f; call 2f; nop\n"
               "2: pop %rax; jmp 1b\n"
               "3: call leaf; pop %rax; ret");
#endif

int main(void)
{
    spin(CTRACE_MAX_DEPTH + 10);
    CHECK(burned == 1);
    return 0;
}
