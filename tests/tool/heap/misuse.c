/* An allocator that survives anything, so that a test can see that ctrace does too. It never reuses memory.
 */
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

#define PLAIN __attribute__((noinline, noipa))

enum { JUMPS_OUT = 666, RAISES = 77 };

static char room[1 << 20];
static size_t used;
static jmp_buf way_out;

PLAIN void *malloc(size_t size)
{
    if (size == JUMPS_OUT)
        longjmp(way_out, 1);
    if (size == RAISES)
        raise(SIGUSR1);
    used += (size + 31) / 16 * 16;
    return room + sizeof room - used;
}

PLAIN void *realloc(void *block, size_t size)
{
    (void)block;
    return size ? malloc(size) : NULL;
}

PLAIN void free(void *block)
{
    (void)block;
}

PLAIN void bad_frees(void)
{
    char *block = malloc(10), *other = malloc(200);
    free(block);
    free(block);
    free(other + 8);
    free((void *)1);
    free((void *)-1);
    realloc(&used, 3);
}

PLAIN void to_nothing(void)
{
    realloc(malloc(40), 0);
}

PLAIN void jumped_out(void)
{
    void *volatile block = malloc(5);
    if (!setjmp(way_out))
        malloc(JUMPS_OUT);
    if (!setjmp(way_out))
        realloc(block, JUMPS_OUT);
    malloc(1);
    free(block);
}

PLAIN void handler(int number)
{
    (void)number;
    malloc(9);
}

PLAIN void interrupted(void)
{
    signal(SIGUSR1, handler);
    malloc(RAISES);
}

int main(void)
{
    to_nothing();
    jumped_out();
    bad_frees();
    interrupted();
    return 0;
}
