/* The requests that CodSpeed, PyTorch and rustls make around their benchmarks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#define FRAME __attribute__((noipa))

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

FRAME void benchmark(int size)
{
    int *numbers = malloc(size * sizeof *numbers);
    for (int i = 0; i < size; i++)
        numbers[i] = i * 7919 % 1009;
    qsort(numbers, size, sizeof *numbers, compare);
    free(numbers);
}

FRAME void codspeed(void)
{
    CALLGRIND_DUMP_STATS_AT("Metadata: codspeed-rust 2.0.0");
    for (int size = 500; size <= 1000; size += 500) {
        char name[64];
        snprintf(name, sizeof name, "benches/sort.rs::sort[%d]", size);
        CALLGRIND_ZERO_STATS;
        CALLGRIND_START_INSTRUMENTATION;
        benchmark(size);
        CALLGRIND_STOP_INSTRUMENTATION;
        CALLGRIND_DUMP_STATS_AT(name);
    }
}

FRAME void pytorch(void)
{
    for (int repeat = 1; repeat <= 2; repeat++) {
        CALLGRIND_TOGGLE_COLLECT;
        benchmark(300 * repeat);
        CALLGRIND_TOGGLE_COLLECT;
        CALLGRIND_DUMP_STATS;
    }
}

FRAME void rustls(void)
{
    CALLGRIND_TOGGLE_COLLECT;
    benchmark(500);
    CALLGRIND_TOGGLE_COLLECT;
}

int main(int argc, char **argv)
{
    benchmark(100);
    if (argc == 2 && !strcmp(argv[1], "codspeed"))
        codspeed();
    if (argc == 2 && !strcmp(argv[1], "pytorch"))
        pytorch();
    if (argc == 2 && !strcmp(argv[1], "rustls"))
        rustls();
    return 0;
}
