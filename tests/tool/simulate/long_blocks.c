/* The most entries that code can put on the tape between two checks: long blocks of instructions that make
 * dozens of accesses each, and a long run of forward jumps. */
static char area[4096] __attribute__((aligned(64)));

int main(void)
{
    for (int round = 0; round < 3; round++)
        __asm__ volatile(".rept 80; .rept 5; xsave (%0); .endr; jmp 1f; nop; 1:; .endr\n"
                         ".rept 80; .rept 5; xrstor (%0); .endr; jmp 1f; nop; 1:; .endr\n"
                         ".rept 80; .rept 5; fxsave (%0); .endr; jmp 1f; nop; 1:; .endr\n"
                         ".rept 400; lock incl 2048(%0); .endr\n"
                         ".rept 20000; incl 2048(%0); jz 1f; incl 2112(%0); 1:; .endr"
                         :
                         : "b"(area), "a"(7), "d"(0)
                         : "memory");
    return 0;
}
