/* Functions in assembly whose symbols have no size, and no unwind information. One has no type either.
 * True tree: main;typed;leaf;burn, main;typed;untyped;leaf;burn (a tail call) and main;untyped;leaf;burn. */
#include "case.h"

FRAME void leaf(void) { burn(100); }

void typed(void), untyped(void);
__asm__(".pushsection .text\n"
        ".globl typed, untyped\n"
        ".type typed, @function\n"
        "typed: push %rax; call leaf; pop %rax; jmp untyped\n"
        ".p2align 4\n"
        "untyped: push %rax; call leaf; pop %rax; ret\n"
        ".popsection");

int main(void)
{
    for (int i = 0; i < 10; i++) {
        typed();
        untyped();
    }
    CHECK(burned == 3000);
    return 0;
}
