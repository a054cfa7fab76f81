/* A program of scenarios: its first argument names the one to run. Each checks its own results. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000L
#define SECOND (1000 * MILLISECOND)

static char **arguments;

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    assert(!clock_gettime(clock, &time));
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

/* The statement takes this long, and less than a millisecond more. */
#define TAKES(length, statement)                                                                             \
    do {                                                                                                     \
        int64_t began = now();                                                                               \
        statement;                                                                                           \
        int64_t took = now() - began;                                                                        \
        assert(took >= (length) && took < (length) + MILLISECOND);                                           \
    } while (0)

/* Runs an even number of instructions. */
static inline void run_instructions(long count)
{
    count /= 2;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(count));
}

static inline pthread_t start(void *(*body)(void *), long argument)
{
    pthread_t thread;
    assert(!pthread_create(&thread, NULL, body, (void *)argument));
    return thread;
}

static volatile int signals_taken[NSIG];

static void count_signal(int signal)
{
    signals_taken[signal]++;
}

static inline void count_signals(int signal, int flags)
{
    sigaction(signal, &(struct sigaction){.sa_handler = count_signal, .sa_flags = flags}, NULL);
}

static inline sigset_t block_signal(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return set;
}

static void (*chosen)(void);

#define SCENARIO(name)                                                                                       \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void offer_##name(int count, char **words)                           \
    {                                                                                                        \
        if (count > 1 && !strcmp(words[1], #name))                                                           \
            chosen = name;                                                                                   \
    }                                                                                                        \
    static void name(void)

int main(int count, char **words)
{
    assert(count > 1 && chosen);
    arguments = words;
    setvbuf(stdout, NULL, _IONBF, 0);
    chosen();
}
