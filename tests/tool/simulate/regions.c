/* Sorts, in a region that a function and requests both mark, after the same work outside it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

__attribute__((noipa)) static void sort(void)
{
    static int numbers[20000];
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = rand() % 100000;
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    __atomic_fetch_add(numbers, getppid() > 0, __ATOMIC_SEQ_CST);
}

__attribute__((noipa)) void measured(void)
{
    sort();
    sort();
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    int restarts = argc > 1 && strcmp(argv[1], "restart") == 0;
    sort();
    if (restarts) {
        CALLGRIND_STOP_INSTRUMENTATION;
        CALLGRIND_START_INSTRUMENTATION;
    }
    measured();
    return 0;
}
