#include "scenario.h"

#include <sys/prctl.h>
#include <time.h>

static volatile long progress[4], stop;
static int pipe_ends[2];
static sem_t ready, go;

KEEP void *spinner(void *unused)
{
    while (!stop)
        if (++progress[0] % 1000 == 0)
            sched_yield();
    return unused;
}

KEEP void *reader(void *unused)
{
    char byte;
    sem_post(&ready);
    progress[1] = read(pipe_ends[0], &byte, 1);
    return unused;
}

KEEP void *newcomer(void *unused)
{
    progress[2] = 1;
    return unused;
}

static void on_signal(int signal)
{
    progress[3] = signal;
}

static long cpu_milliseconds(void)
{
    return clock() / (CLOCKS_PER_SEC / 1000);
}

KEEP void held(void)
{
    EXPECT(pipe(pipe_ends), 0);
    signal(SIGUSR1, on_signal);
    pthread_t threads[3] = {start_thread(spinner, NULL), start_thread(reader, NULL)};
    sem_wait(&ready);
    while (!progress[0])
        usleep(1000);
    usleep(20000);

    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    long before = progress[0];
    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    EXPECT(write(pipe_ends[1], "x", 1), 1);
    threads[2] = start_thread(newcomer, NULL);
    pthread_kill(threads[0], SIGUSR1);
    EXPECT(CTRACE_RESUME_THREADS(), CTRACE_OK);
    long cpu = cpu_milliseconds();
    usleep(500000);
    EXPECT(cpu_milliseconds() - cpu < 100, 1);
    EXPECT(progress[0], before);
    EXPECT(progress[1] + progress[2] + progress[3], 0);
    EXPECT(CTRACE_RESUME_THREADS(), CTRACE_OK);

    while (progress[0] == before || !progress[3])
        usleep(1000);
    stop = 1;
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    EXPECT(progress[1] + progress[2], 2);
}

static long shared_count;

/* The count is right only if no other thread runs between the read and the write. */
KEEP void *contender(void *unused)
{
    for (int i = 0; i < 200; i++) {
        CTRACE_PAUSE_SCOPE();
        long count = shared_count;
        sched_yield();
        shared_count = count + 1;
    }
    return unused;
}

KEEP void contended(void)
{
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(contender, NULL);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    EXPECT(shared_count, 800);
}

KEEP void *pause_and_end(void *unused)
{
    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    usleep(10000);
    return unused;
}

KEEP void abandoned(void)
{
    pthread_join(start_thread(pause_and_end, NULL), NULL);
    stop = 0;
    start_thread(spinner, NULL);
    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    if (fork() == 0) {
        EXPECT(CTRACE_RESUME_THREADS(), CTRACE_OK);
        pthread_join(start_thread(newcomer, NULL), NULL);
        _exit(0);
    }
    int status;
    wait(&status);
    EXPECT(status, 0);
}

KEEP void deadlocked(void)
{
    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    pthread_join(start_thread(newcomer, NULL), NULL);
    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_ERROR_LAPSED);
    EXPECT(CTRACE_REPLACE_RETURNS(leaf, 0, leaf, 0), CTRACE_ERROR_LAPSED);
    EXPECT(CTRACE_RESUME_THREADS(), CTRACE_ERROR_LAPSED);

    EXPECT(CTRACE_PAUSE_THREADS(), CTRACE_OK);
    progress[2] = 0;
    start_thread(newcomer, NULL);
    while (!progress[2])
        sched_yield();
    EXPECT(CTRACE_RESUME_THREADS(), CTRACE_ERROR_LAPSED);
    EXPECT(CTRACE_RESUME_THREADS(), CTRACE_ERROR_UNBALANCED);
}

/* Two functions with the same frame. Each calls `step` with its own depth, and then its own leaf. The spare
 * argument gives a tail call of swapcontext room on x86. */
typedef void Step(int depth, int spare);
static intptr_t after_step;

KEEP void old_leaf(void)
{
    NO_TAIL_CALL();
}

KEEP void new_leaf(void)
{
    NO_TAIL_CALL();
}

#define VERSION(name, leaf)                                                                                  \
    KEEP void name(Step *step, int depth)                                                                    \
    {                                                                                                        \
        CTRACE_LABEL_PUSH("inside");                                                                         \
        step(depth, 0);                                                                                      \
        leaf();                                                                                              \
        CTRACE_LABEL_POP();                                                                                  \
    }
VERSION(old_version, old_leaf)
VERSION(new_version, new_leaf)

KEEP void note_offset(UNUSED int depth, UNUSED int spare)
{
    after_step = (uintptr_t)__builtin_return_address(0) - (uintptr_t)old_version;
}

KEEP void wait_for_go(void)
{
    sem_post(&ready);
    while (sem_wait(&go) != 0)
        ;
}

KEEP void descend(int depth, UNUSED int spare)
{
    if (depth)
        old_version(descend, depth - 1);
    else
        wait_for_go();
    leaf();
    NO_TAIL_CALL();
}

KEEP void jump_to_descend(int depth, UNUSED int spare)
{
    descend(depth, 0);
}

KEEP void *recursing(void *depth)
{
    prctl(PR_SET_NAME, "worker");
    old_version(jump_to_descend, (intptr_t)depth);
    NO_TAIL_CALL();
    return NULL;
}

KEEP void in_handler(int signal)
{
    (void)signal;
    old_version(descend, 0);
    NO_TAIL_CALL();
}

KEEP void raise_signal(UNUSED int depth, UNUSED int spare)
{
    raise(SIGUSR2);
    NO_TAIL_CALL();
}

KEEP void *signalled(void *unused)
{
    CTRACE_THREAD_SLEEP();
    old_version(raise_signal, 0);
    NO_TAIL_CALL();
    return unused;
}

static ucontext_t main_context, safe_context, unsafe_context, finished_context;

KEEP void yield_safely(UNUSED int depth, UNUSED int spare)
{
    swapcontext(&safe_context, &main_context);
    NO_TAIL_CALL();
}

KEEP void yield_directly(UNUSED int depth, UNUSED int spare)
{
    static __typeof__(swapcontext) *volatile const past_the_plt = swapcontext;
    past_the_plt(&unsafe_context, &main_context);
}

KEEP void safe_coroutine(void)
{
    old_version(yield_safely, 0);
    NO_TAIL_CALL();
}

KEEP void unsafe_coroutine(void)
{
    old_version(yield_directly, 0);
    NO_TAIL_CALL();
}

static pthread_t waiters[2];

/* Leaves old_version active in depth + 1 frames of one thread, 2 of another and its handler, and 2
 * coroutines. */
static void spread(intptr_t depth)
{
    old_version(note_offset, 0);
    signal(SIGUSR2, in_handler);
    waiters[0] = start_thread(recursing, (void *)depth);
    sem_wait(&ready);
    waiters[1] = start_thread(signalled, NULL);
    sem_wait(&ready);
    make_coroutine(&safe_context, safe_coroutine, &main_context);
    make_coroutine(&unsafe_context, unsafe_coroutine, &main_context);
    make_coroutine(&finished_context, leaf, &main_context);
    swapcontext(&main_context, &safe_context);
    swapcontext(&main_context, &unsafe_context);
    swapcontext(&main_context, &finished_context);
}

static void gather(void)
{
    swapcontext(&main_context, &safe_context);
    swapcontext(&main_context, &unsafe_context);
    sem_post(&go);
    sem_post(&go);
    pthread_join(waiters[0], NULL);
    pthread_join(waiters[1], NULL);
}

KEEP void replace(intptr_t depth)
{
    spread(depth);
    CtraceActiveOffset active[2];
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(old_version, NULL, 0), 1);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(old_version, active, 2), 1);
    EXPECT(active[0].offset, after_step);
    EXPECT(active[0].count, depth + 5);
    EXPECT(active[0].running, 0);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(descend, active, 2), 2);
    EXPECT(active[0].offset < active[1].offset && active[0].count + active[1].count == depth + 2, 1);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(jump_to_descend, active, 2), 0);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(replace, active, 2), 1);
    EXPECT(active[0].running, 1);

    EXPECT(CTRACE_REPLACE_RETURNS(old_version, after_step + 1, new_version, after_step), 0);
    EXPECT(CTRACE_REPLACE_RETURNS(old_version, after_step, new_version, after_step), depth + 4);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(old_version, active, 2), 1);
    EXPECT(active[0].count, 1);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(new_version, active, 2), 1);
    EXPECT(active[0].count, depth + 4);
    gather();
}

KEEP void replaced(void)
{
    replace(2);
}

KEEP void replaced_deep(void)
{
    replace(3000);
}

KEEP void update_caller(UNUSED int depth, UNUSED int spare)
{
    EXPECT(CTRACE_REPLACE_RETURNS(old_version, after_step, new_version, after_step), 1);
}

KEEP void own_caller(void)
{
    old_version(note_offset, 0);
    for (int i = 0; i < 3; i++)
        old_version(update_caller, 0);

    CtraceActiveOffset active;
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(BAD, &active, 1), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS((uintptr_t)old_version + 4, &active, 1), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_GET_ACTIVE_OFFSETS(old_version, BAD, 1), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_REPLACE_RETURNS(old_version, 0, &after_step, 0), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_REPLACE_RETURNS(old_version, 0, new_version, 2000), CTRACE_ERROR_ARGUMENT);
}

/* Waits to be looked at until standard input ends. */
KEEP void watched(void)
{
    spread(2);
    printf("%#lx\n", (long)after_step);
    fflush(stdout);
    for (char byte; read(0, &byte, 1) != 0;)
        ;
    gather();
}

int main(int argc, char **argv)
{
    sem_init(&ready, 0, 0);
    sem_init(&go, 0, 0);
    SCENARIO(held);
    SCENARIO(contended);
    SCENARIO(abandoned);
    SCENARIO(deadlocked);
    SCENARIO(replaced);
    SCENARIO(replaced_deep);
    SCENARIO(own_caller);
    SCENARIO(watched);
    return 0;
}
