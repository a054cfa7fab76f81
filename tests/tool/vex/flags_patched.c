/* Patches its own text, so that code which set the flags anew now reads those of the block before it. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

long compare(long a, long b);
extern unsigned char patched[];

__asm__(".text\n"
        "compare: xor %eax, %eax; cmp %rdi, %rsi; jmp patched\n"
        ".skip 8192\n"
        "patched: test %rax, %rax; ret\n");

int main(void)
{
    printf("%ld", compare(1, 1));
    void *page = (void *)((uintptr_t)patched & -4096);
    mprotect(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(patched, "\x0f\x94\xc0", 3); /* sete %al */
    mprotect(page, 8192, PROT_READ | PROT_EXEC);
    VALGRIND_DISCARD_TRANSLATIONS(patched, 3);
    printf("%ld", compare(1, 1));
    printf("%ld\n", compare(1, 2));
}
