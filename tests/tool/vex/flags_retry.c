/* A handler repairs a fault, and the instruction runs again, as with a collector's write barrier. */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

static long *page;

/* The store is between a comparison and its branch. Returns whether a equals b. */
long equal_across_store(long a, long b, long *place);
/* The pointer moves between the comparison that loads through it and the branch. Returns *place == a. */
long equal_before_step(long a, long *place);

__asm__(".text\n"
        "equal_across_store: cmp %rdi, %rsi; mov %rdi, (%rdx); jne 1f; xor %eax, %eax; inc %eax; ret\n"
        "1: xor %eax, %eax; ret\n"
        "equal_before_step: cmp (%rsi), %rdi; lea 8(%rsi), %rsi; jne 1f; xor %eax, %eax; inc %eax; ret\n"
        "1: xor %eax, %eax; ret\n");

static void repair(int signal)
{
    (void)signal;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static long *guarded(void)
{
    mprotect(page, 4096, PROT_NONE);
    return page;
}

int main(void)
{
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = repair}, NULL);
    printf("%ld", equal_across_store(7, 8, guarded()));
    printf("%ld", equal_across_store(7, 7, guarded()));
    printf("%ld", equal_before_step(7, guarded()));
    printf("%ld\n", equal_before_step(0, guarded()));
}
