/* Scenarios for --collect-systime. Each prints what it measured itself, in microseconds. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static int never[2], wake[2];

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void *await(void *pipe)
{
    char byte;
    return (void *)read(*(int *)pipe, &byte, 1);
}

/* Two threads have slept for a while when a window opens. One wakes halfway through it, and one never does. */
static void window(void)
{
    pthread_t waker, sleeper;
    pthread_create(&waker, 0, await, wake);
    pthread_create(&sleeper, 0, await, never);
    usleep(400000);
    long begin = now();
    CALLGRIND_ZERO_STATS;
    usleep(100000);
    write(wake[1], "", 1);
    pthread_join(waker, 0);
    long woken = now();
    usleep(100000);
    CALLGRIND_DUMP_STATS;
    printf("%ld %ld\n", woken - begin, now() - begin);
    usleep(100000);
}

static void tick(int signal)
{
    static int ticks;
    if (++ticks == 10)
        write(wake[1], "", 1);
}

/* One read lasts through ten signals, each of which restarts it. */
static void restarted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, 0);
    long begin = now();
    await(wake);
    printf("%ld\n", now() - begin);
}

/* 3,000 calls that the vDSO answers, and 1,000 that it does not. */
static void clocks(void)
{
    struct timespec spec;
    struct timeval value;
    for (int i = 0; i < 1000; i++) {
        clock_gettime(CLOCK_MONOTONIC, &spec);
        clock_gettime(CLOCK_REALTIME, &spec);
        gettimeofday(&value, 0);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spec);
    }
}

int main(int count, char **arguments)
{
    pipe(never);
    pipe(wake);
    if (!strcmp(arguments[1], "window"))
        window();
    else if (!strcmp(arguments[1], "restarted"))
        restarted();
    else if (!strcmp(arguments[1], "clocks"))
        clocks();
    else
        now();
}
