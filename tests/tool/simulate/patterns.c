/* Access patterns whose counts follow from the geometry: D1 of 32 KB and 8 ways, LL of 1 MB and 8 ways, lines
 * of 64 bytes. Each pattern has a function of its own and memory that nothing else touches. */
#include <stdint.h>
#include <time.h>

enum { LINE = 64, KB = 1024, MB = 1024 * KB, WAY = 4 * KB };

static char memory[32 * MB] __attribute__((aligned(4096)));
static volatile uint64_t sink;

#define PATTERN __attribute__((noipa)) static void

/* Each value is used, or Valgrind would drop the load. */
PATTERN walk(char *start, long step, long count, long passes)
{
    uint64_t sum = 0;
    for (long pass = 0; pass < passes; pass++)
        for (long i = 0; i < count; i++)
            __asm__ volatile("add %1, %0" : "+r"(sum) : "m"(start[i * step]));
    __asm__ volatile("" : : "a"(sum));
}

/* The callers give `walk` its contexts. */
#define WALK(name, ...)                                                                                      \
    PATTERN name(void)                                                                                       \
    {                                                                                                        \
        walk(__VA_ARGS__);                                                                                   \
        sink = 0;                                                                                            \
    }

WALK(fits_first_level, memory, LINE, 256, 10)
WALK(fits_last_level, memory + 1 * MB, LINE, 1024, 10)
WALK(fits_nowhere, memory + 2 * MB, LINE, 32768, 2)
WALK(fills_one_set, memory + 5 * MB + 7 * LINE, WAY, 8, 100)
WALK(overflows_one_set, memory + 6 * MB + 7 * LINE, WAY, 9, 100)
WALK(spans_lines, memory + 7 * MB + 60, 2 * LINE, 100, 1)
WALK(uses_all, memory + 8 * MB, 8, 800, 1)
WALK(goes_up, memory + 9 * MB, LINE, 64, 1)
WALK(goes_down, memory + 10 * MB + 63 * LINE, -LINE, 64, 1)
WALK(pushes_out_all, memory + 16 * MB, LINE, 32768, 1)
WALK(pushes_out_dirty, memory + 20 * MB, LINE, 32768, 1)

PATTERN dirties(void)
{
    for (long i = 0; i < 1000; i++)
        __asm__ volatile("incb %0" : "+m"(memory[12 * MB + i * LINE]));
}

PATTERN alternates_targets(void)
{
    __asm__ volatile("mov $1000, %%ecx; lea 2f(%%rip), %%rax; lea 3f(%%rip), %%rdx; jmp 1f; nop\n"
                     "1: xchg %%rax, %%rdx; jmp *%%rax\n"
                     "2: nop\n"
                     "3: dec %%ecx; jz 4f; jmp 1b; 4:"
                     :
                     :
                     : "rax", "rcx", "rdx");
}

PATTERN is_atomic(void)
{
    for (int i = 0; i < 1000; i++)
        __atomic_fetch_add(&sink, 1, __ATOMIC_SEQ_CST);
}

/* Four of the eight lanes. */
PATTERN masks_lanes(void)
{
    __asm__ volatile("vpcmpeqd %%xmm1, %%xmm1, %%xmm1; jmp 1f; nop\n"
                     "1: vmaskmovps (%0), %%ymm1, %%ymm2; vmaskmovps %%ymm2, %%ymm1, 64(%0)"
                     :
                     : "r"(memory + 13 * MB)
                     : "xmm1", "xmm2", "memory");
}

PATTERN sleeps(void)
{
    for (int i = 0; i < 3; i++)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
}

int main(void)
{
    fits_first_level();
    fits_last_level();
    fits_nowhere();
    fills_one_set();
    overflows_one_set();
    spans_lines();
    uses_all();
    goes_up();
    goes_down();
    pushes_out_all();
    dirties();
    pushes_out_dirty();
    alternates_targets();
    is_atomic();
    masks_lanes();
    sleeps();
    return 0;
}
