/* Instrumentation starts under two frames that have neither unwind information nor a frame pointer.
 * True tree: main;outer;bare_outer;bare_inner;inner;measured, bare_outer;after_inner and outer;after_bare. */
#include <valgrind/callgrind.h>
#include "case.h"

FRAME void measured(void) { burn(1000); }
FRAME void after_inner(void) { burn(1000); }
FRAME void after_bare(void) { burn(1000); }

FRAME void inner(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    measured();
}

#define ENTER "push %rbp; xor %ebp, %ebp; .rept 20; push $0; .endr\n"
#define LEAVE "; add $160, %rsp; pop %rbp; ret"
void bare_outer(void);
ASSEMBLY(bare_inner, ENTER "call inner" LEAVE);
ASSEMBLY(bare_outer, ENTER "call bare_inner; call after_inner" LEAVE);

FRAME void outer(void)
{
    bare_outer();
    after_bare();
}

int main(void)
{
    outer();
    CHECK(burned == 3000);
    return 0;
}
