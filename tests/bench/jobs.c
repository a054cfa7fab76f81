/* Does what its first argument says. It is linked statically, so that recording it is quick. */
#include <ctrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "spin.h"

extern char **environ;

static void regions(const char *odd_name)
{
    spin(100000);
    for (int round = 0; round < 3; round++) {
        CTRACE_BENCHMARK_BEGIN("summed");
        spin(10000);
        CTRACE_BENCHMARK_END(10);
        spin(100000);
    }
    CTRACE_BENCHMARK_BEGIN(odd_name);
    spin(5000);
    CTRACE_BENCHMARK_END(1);
}

static volatile int ball;

static void *play(void *side)
{
    for (int i = 0; i < 3; i++, ball++)
        while (ball % 2 != (long)side)
            ;
    return NULL;
}

/* The threads spin until their turns end, so the count shows where the turns fall. */
static void rally(unsigned long set_up)
{
    spin(set_up);
    pthread_t other;
    CTRACE_BENCHMARK_BEGIN("rally");
    pthread_create(&other, NULL, play, (void *)1);
    play(0);
    pthread_join(other, NULL);
    CTRACE_BENCHMARK_END(1);
}

static __attribute__((noinline)) void *work(void *unused)
{
    spin(1000000);
    return unused;
}

/* A region of four million instructions, which two threads share and a dump would cut in half. */
static void halves(void)
{
    pthread_t other;
    CTRACE_BENCHMARK_BEGIN("halves");
    work(NULL);
    CALLGRIND_DUMP_STATS;
    pthread_create(&other, NULL, work, NULL);
    pthread_join(other, NULL);
    CTRACE_BENCHMARK_END(100);
}

static int misuse(void)
{
    return CTRACE_BENCHMARK_END(1) != CTRACE_ERROR_UNBALANCED ||
           CTRACE_BENCHMARK_BEGIN(0) != CTRACE_ERROR_POINTER ||
           CTRACE_BENCHMARK_BEGIN("") != CTRACE_ERROR_ARGUMENT ||
           CTRACE_BENCHMARK_BEGIN("open") != CTRACE_OK ||
           CTRACE_BENCHMARK_BEGIN("inner") != CTRACE_ERROR_UNBALANCED ||
           CTRACE_BENCHMARK_END(0) != CTRACE_ERROR_ARGUMENT;
}

int main(int count, char **arguments)
{
    const char *job = count > 1 ? arguments[1] : "", *value = count > 2 ? arguments[2] : "";
    if (strcmp(job, "spin") == 0) {
        spin(strtoul(value, NULL, 10));
    } else if (strcmp(job, "regions") == 0) {
        regions(value);
    } else if (strcmp(job, "rally") == 0) {
        rally(strtoul(value, NULL, 10));
    } else if (strcmp(job, "halves") == 0) {
        halves();
    } else if (strcmp(job, "misuse") == 0) {
        return misuse();
    } else if (strcmp(job, "exit") == 0) {
        fputs("my last words\n", stderr);
        return atoi(value);
    } else if (strcmp(job, "crash") == 0) {
        abort();
    } else if (strcmp(job, "hang") == 0) {
        FILE *file = fopen(value, "w");
        fprintf(file, "%d\n", getpid());
        fclose(file);
        pause();
    } else if (strcmp(job, "variables") == 0) {
        FILE *file = fopen(value, "w");
        for (char **variable = environ; *variable; variable++)
            fprintf(file, "%s\n", *variable);
    } else if (strcmp(job, "random") == 0) {
        char name[] = "XXXXXX";
        return mkstemp(name) < 0 || symlink(name, value) != 0;
    } else if (strcmp(job, "file") == 0) {
        for (const char *at = __FILE__; *at; at++)
            putchar(*at);
    } else if (strcmp(job, "slowed") == 0) {
        spin(100);
        // slow here
    }
    return 0;
}
