/* Code whose blocks are easy to miscount: repeated string instructions, chains of conditions, a jump table,
 * loops short enough to be unrolled, and a block longer than one translation. */
#include <stddef.h>

static volatile unsigned sink;
static char from[300], to[300];

static __attribute__((noinline)) void copy(size_t size)
{
#if defined __x86_64__ || defined __i386__
    void *source = from, *target = to;
    __asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(size) : : "memory");
#else
    __builtin_memcpy(to, from, size);
#endif
}

static __attribute__((noinline)) void choose(unsigned number)
{
    if (number % 3 == 0 && sink % 5 != 0 && number % 7 != 0)
        sink += 1;
    switch (number % 6) {
    case 0: sink += 3; break;
    case 1: sink ^= 5; break;
    case 2: sink *= 7; break;
    case 3: sink -= 9; break;
    case 4: sink >>= 1; break;
    }
}

int main(void)
{
    for (unsigned i = 0; i < 300; i++) {
        copy(i);
        choose(i);
        for (unsigned j = 0; j < i % 9; j++)
            sink = j;
        __asm__ volatile(".rept 200; nop; .endr");
    }
    return 0;
}
