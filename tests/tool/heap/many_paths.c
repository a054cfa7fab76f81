/* Allocates on 2^12 call paths, and frees in another order, long after most of those have been folded. */
#include <stdlib.h>
#include <valgrind/callgrind.h>

#define PLAIN __attribute__((noinline, noipa))

enum { DEPTH = 12, PATHS = 1 << DEPTH };

static void *blocks[PATHS];
volatile long work;

PLAIN void descend(int depth, int path);

PLAIN void even_leaf(int path)
{
    blocks[path] = malloc(10);
}

PLAIN void odd_leaf(int path)
{
    free(malloc(1));
    blocks[path] = malloc(100);
}

PLAIN void left(int depth, int path)
{
    descend(depth + 1, 2 * path);
}

PLAIN void right(int depth, int path)
{
    descend(depth + 1, 2 * path + 1);
}

PLAIN void descend(int depth, int path)
{
    for (int i = 0; i < 50; i++)
        work++;
    if (depth == DEPTH) {
        (path % 2 ? odd_leaf : even_leaf)(path);
        return;
    }
    left(depth, path);
    right(depth, path);
}

PLAIN void *hoard(void)
{
    return malloc(1 << 20);
}

PLAIN void *cheap(void)
{
    return hoard();
}

int main(int count, char **arguments)
{
    (void)arguments;
    free(malloc(0)); /* so that the first call of malloc, which is dear, is not hoard's */
    cheap();
    descend(0, 0);
    if (count > 1)
        CALLGRIND_DUMP_STATS;
    for (int path = PATHS / 4; path < PATHS; path++)
        free(blocks[path]);
    return 0;
}
