/* The heap among threads, stacks, processes, dumps and pools. The argument names a scene. */
#define _GNU_SOURCE
#include <ctrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#define PLAIN __attribute__((noinline, noclone))

void *volatile kept;

/* Each of these allocates in its own name. */
#define TAKER(name)                                                                                          \
    PLAIN void *name(size_t size)                                                                            \
    {                                                                                                        \
        kept = malloc(size);                                                                                 \
        return kept;                                                                                         \
    }
TAKER(first)
TAKER(second)
TAKER(third)

static pthread_barrier_t barrier;
static void *handed_over[4];

/* All four hold their block at one moment, and the others allocate before each frees its own. */
static void *worker(void *slot)
{
    void *block = first(1000000);
    pthread_barrier_wait(&barrier);
    free(block);
    for (int i = 0; i < 2000; i++)
        free(realloc(second(16), 48));
    *(void **)slot = third(5);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[4];
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, worker, &handed_over[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
    for (int i = 0; i < 3; i++)
        free(handed_over[i]);
}

static ucontext_t main_context, coroutine_context;

static void coroutine(void)
{
    void *block = first(300);
    swapcontext(&coroutine_context, &main_context);
    free(block);
    first(20);
}

static void handler(int signal)
{
    third(signal);
}

static void stacks(void)
{
    static char stack[65536];
    getcontext(&coroutine_context);
    coroutine_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine_context.uc_link = &main_context;
    makecontext(&coroutine_context, coroutine, 0);
    swapcontext(&main_context, &coroutine_context);
    free(second(4000));
    swapcontext(&main_context, &coroutine_context);
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
}

static void forks(void)
{
    void *inherited = first(1000);
    if (fork() == 0) {
        free(inherited);
        free(second(5000));
        third(70);
        _exit(0);
    }
    wait(NULL);
}

static void late_start(void)
{
    void *early = first(1000), *resized = first(8);
    CALLGRIND_START_INSTRUMENTATION;
    free(early);
    kept = realloc(resized, 64);
    void *block = second(30);
    CALLGRIND_STOP_INSTRUMENTATION;
    free(block);
}

PLAIN void region(void **blocks)
{
    free(second(500));
    blocks[0] = second(20);
    blocks[1] = third(3);
}

static void regions(void)
{
    void *outside = first(10000), *blocks[2];
    region(blocks);
    free(blocks[0]);
    first(20000);
    free(blocks[1]);
    region(blocks);
    free(outside);
}

static void zeroes(void)
{
    void *early = first(10000);
    first(1);
    CALLGRIND_ZERO_STATS;
    second(40);
    free(early);
}

static void dumps(void)
{
    void *block = first(1000);
    CALLGRIND_DUMP_STATS;
    free(second(5000));
    third(200);
    CALLGRIND_DUMP_STATS;
    free(block);
    third(30);
}

static char *chunk, *unused;

PLAIN void *from_pool(size_t size)
{
    void *block = unused;
    unused += size;
    CTRACE_POOL_ALLOC(&chunk, block, size);
    return block;
}

static void pools(void)
{
    chunk = unused = first(100000);
    CTRACE_POOL_CHUNK(chunk);
    from_pool(100);
    CTRACE_POOL_FREE(&chunk, from_pool(20));
    CTRACE_POOL_FREE(&chunk, chunk + 100); /* again */
    CTRACE_POOL_FREE(&unused, chunk);      /* another pool's */
    from_pool(50);
    from_pool(1);
    CTRACE_POOL_FREE_ALL(&chunk);
    from_pool(7);
    free(chunk);
    if (CTRACE_POOL_ALLOC(&chunk, chunk, -1) != CTRACE_ERROR_ARGUMENT)
        abort();
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"threads", threads}, {"stacks", stacks}, {"forks", forks}, {"late_start", late_start},
                  {"regions", regions}, {"zeroes", zeroes}, {"dumps", dumps}, {"pools", pools}};
    for (size_t i = 0; count == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(arguments[1], scenes[i].name) == 0) {
            scenes[i].run();
            return 0;
        }
    }
    return 2;
}
