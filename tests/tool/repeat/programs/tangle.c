/* Threads that do random things to each other, under timers of every kind. The first argument picks the
 * program, and the second is the steps of each thread. How much a thread computes depends on the clock and on
 * all that happened before, so any change of order shows in the costs. The output does not depend on it. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t all_there;
static pthread_t threads[MOST_THREADS];
static sem_t tokens;
static atomic_flag spin_lock = ATOMIC_FLAG_INIT;
static atomic_ulong history, bytes_piped;
static int thread_count, steps, pipe_ends[2], counter, ticker, epoll;
static long steps_done;

static __attribute__((noinline)) void compute(unsigned long most)
{
    for (volatile unsigned long left = (history = history * 31 + most) % most; left; left--)
        ;
}

static void on_signal(int signal)
{
    compute(10 + signal);
}

static struct timespec in_microseconds(long delay)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    history += time.tv_nsec;
    time.tv_nsec += delay * 1000;
    return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static void *brief_thread(void *unused)
{
    compute(20000);
    return unused;
}

static void drain(int fd)
{
    uint64_t value;
    if (read(fd, &value, sizeof value) > 0)
        compute(value + 100);
}

static void step(unsigned *seed)
{
    static char block[100000];
    int amount = rand_r(seed) % 500 + 1;
    struct timespec deadline = in_microseconds(amount);
    struct epoll_event event;
    pthread_t brief;
    fd_set readable;
    switch (rand_r(seed) % 14) {
    case 0:
        compute(amount * 100);
        break;
    case 1:
        usleep(amount);
        break;
    case 2:
        sched_yield();
        break;
    case 3:
        pthread_mutex_lock(&lock);
        history += pthread_cond_timedwait(&changed, &lock, &deadline);
        pthread_mutex_unlock(&lock);
        break;
    case 4:
        pthread_cond_broadcast(&changed);
        sem_post(&tokens);
        break;
    case 5:
        history += sem_timedwait(&tokens, &deadline);
        break;
    case 6:
        while (atomic_flag_test_and_set(&spin_lock))
            if (amount % 2)
                __builtin_ia32_pause();
        compute(2000);
        atomic_flag_clear(&spin_lock);
        break;
    case 7:
        for (long left = amount * 200, written; left; left -= written > 0 ? written : 0)
            written = write(pipe_ends[1], block, left);
        bytes_piped += amount * 200;
        break;
    case 8:
        eventfd_write(counter, amount);
        break;
    case 9:
        if (epoll_wait(epoll, &event, 1, amount % 3) > 0)
            drain(event.data.fd);
        break;
    case 10:
        if (poll(&(struct pollfd){counter, POLLIN, 0}, 1, amount % 2) > 0)
            drain(counter);
        FD_ZERO(&readable);
        FD_SET(ticker, &readable);
        if (select(ticker + 1, &readable, NULL, NULL, &(struct timeval){0, amount}) > 0)
            drain(ticker);
        break;
    case 11:
        pthread_kill(threads[amount % thread_count], SIGUSR1);
        break;
    case 12:
        assert(!pthread_create(&brief, NULL, brief_thread, NULL) && !pthread_join(brief, NULL));
        break;
    default:
        assert(getrandom(&amount, sizeof amount, 0) == sizeof amount);
        history += amount;
    }
}

static void *work(void *first_seed)
{
    unsigned seed = (uintptr_t)first_seed;
    pthread_barrier_wait(&all_there);
    for (int i = 0; i < steps; i++) {
        step(&seed);
        pthread_mutex_lock(&lock);
        compute(300);
        steps_done++;
        pthread_mutex_unlock(&lock);
    }
    pthread_barrier_wait(&all_there);
    return NULL;
}

static void *read_pipe(void *total)
{
    char buffer[30000];
    for (long size; (size = read(pipe_ends[0], buffer, sizeof buffer));) {
        assert(size > 0 || errno == EINTR);
        *(unsigned long *)total += size > 0 ? size : 0;
        compute(1000);
    }
    return NULL;
}

static void start_timers(unsigned *seed)
{
    const int signals[] = {SIGALRM, SIGPROF, SIGUSR1, SIGRTMIN};
    for (int i = 0; i < 4; i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = on_signal, .sa_flags = rand_r(seed) % 2 * SA_RESTART},
                  NULL);
    long period = 500 + rand_r(seed) % 2000;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, period}, {0, period}}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, period / 2}, {0, period}}, NULL);
    timer_t timer;
    struct itimerspec often = {{0, period * 1300}, {0, period * 700}};
    assert(!timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGRTMIN}, &timer));
    timer_settime(timer, 0, &often, NULL);
    ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    timerfd_settime(ticker, 0, &often, NULL);
}

int main(int count, char **arguments)
{
    assert(count == 3);
    unsigned seed = atoi(arguments[1]);
    steps = atoi(arguments[2]);
    thread_count = 2 + rand_r(&seed) % (MOST_THREADS - 1);
    pthread_barrier_init(&all_there, NULL, thread_count + 1);
    sem_init(&tokens, 0, 0);
    assert(!pipe(pipe_ends));
    counter = eventfd(0, EFD_NONBLOCK);
    start_timers(&seed);
    epoll = epoll_create1(0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, counter, &(struct epoll_event){EPOLLIN, {.fd = counter}});
    epoll_ctl(epoll, EPOLL_CTL_ADD, ticker, &(struct epoll_event){EPOLLIN, {.fd = ticker}});

    pthread_t reader;
    unsigned long bytes_read = 0;
    pthread_create(&reader, NULL, read_pipe, &bytes_read);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, work, (void *)(uintptr_t)rand_r(&seed));
    pthread_barrier_wait(&all_there);
    pthread_barrier_wait(&all_there);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    close(pipe_ends[1]);
    pthread_join(reader, NULL);
    assert(bytes_read == bytes_piped);
    printf("%ld steps, %lu bytes\n", steps_done, bytes_read);
}
