/* Does all that interrupts the tape or moves its contexts: faults, signals, threads, fork, requests, and
 * enough call paths to make the tree fold. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static sigjmp_buf escape;
static volatile long cells[1 << 16];

static void leave(int signal)
{
    siglongjmp(escape, signal);
}

static void count(int signal)
{
    cells[signal]++;
}

static void left(int depth, unsigned path);

__attribute__((noipa)) static void right(int depth, unsigned path)
{
    left(depth, path * 2 + 1);
    cells[path * 8 % 65536] += labs(rand());
}

__attribute__((noipa)) static void left(int depth, unsigned path)
{
    if (depth) {
        left(depth - 1, path * 2);
        right(depth - 1, path);
    }
    cells[path * 40 % 65536]++;
}

/* Two writes and a read complete before the fault, and as many follow it in the same block. */
__attribute__((noipa)) static void faults(volatile long *nowhere)
{
    cells[0] = 1;
    cells[8] = cells[16];
    *nowhere = 1;
    cells[24] = 1;
    cells[32] = cells[40];
}

static void *work(void *unused)
{
    left(9, 1);
    return unused;
}

int main(void)
{
    void *nowhere = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, leave);
    signal(SIGUSR1, count);
    for (volatile int i = 0; i < 100; i++) {
        if (!sigsetjmp(escape, 1))
            faults(nowhere);
        raise(SIGUSR1);
    }
    CALLGRIND_DUMP_STATS;

    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    CALLGRIND_STOP_INSTRUMENTATION;
    work(NULL);
    CALLGRIND_START_INSTRUMENTATION;
    pid_t child = fork();
    work(NULL);
    if (child)
        waitpid(child, NULL, 0);
    return 0;
}
