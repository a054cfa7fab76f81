/* A call graph with each feature that the options for separating and skipping act on. */
#include <stdlib.h>

#define FRAME __attribute__((noipa))

static volatile long sink;

FRAME void leaf(int count)
{
    while (count--)
        sink++;
}

FRAME void direct(int depth)
{
    leaf(depth + 1);
    if (depth)
        direct(depth - 1);
    sink++;
}

FRAME void pong(int depth);

FRAME void ping(int depth)
{
    if (depth)
        pong(depth - 1);
    leaf(2);
}

FRAME void pong(int depth)
{
    ping(depth);
    leaf(3);
}

FRAME void dispatch(void (*slot)(int), int argument)
{
    slot(argument);
    sink++;
}

FRAME int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

FRAME void library(void)
{
    int numbers[] = {3, 1, 2, 5, 4};
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    sink += numbers[0];
}

FRAME void top(void)
{
    direct(4);
    ping(3);
    dispatch(leaf, 7);
    dispatch(direct, 1);
    library();
    sink++;
}

int main(void)
{
    top();
    return 0;
}
