/* Scenarios of threads that wait for each other. */
#include "scenario.h"

#include <linux/futex.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { THREADS = 4, LOGGED = 40 };

static void *log_steps(void *letter)
{
    for (int i = 0; i < LOGGED; i++) {
        run_instructions(10000);
        putchar((long)letter);
    }
    return NULL;
}

SCENARIO(order)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start(log_steps, 'a' + i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static volatile long ball;

static void *play(void *side)
{
    for (int i = 0; i < 5; i++, ball++)
        while (ball % 3 != (long)side)
            ;
    return NULL;
}

static void *spin_for_ever(void *indirectly)
{
    if (indirectly)
        __asm__ volatile("lea 1f(%%rip), %%rax; 1: jmp *%%rax" ::: "rax");
    __asm__ volatile("1: jmp 1b");
    return NULL;
}

static void *spin_by_returning(void *unused)
{
    __asm__ volatile("lea 1f(%%rip), %%rax; 1: push %%rax; ret" ::: "rax");
    return unused;
}

SCENARIO(a_loop_of_returns_starves_nobody)
{
    start(spin_by_returning, 0);
    usleep(100);
}

SCENARIO(spinning_starves_nobody)
{
    start(spin_for_ever, 0);
    start(spin_for_ever, 1);
    pthread_t first = start(play, 1), second = start(play, 2);
    play(0);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    assert(ball == 15);
}

static int word, other_word, woken[THREADS], woken_count;

static void *wait_on_word(void *place)
{
    sleep((long)place);
    assert(!syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL));
    woken[woken_count++] = (long)place;
    return NULL;
}

SCENARIO(futexes_wake_in_order)
{
    for (int place = THREADS; place > 0; place--)
        start(wait_on_word, place);
    sleep(10);
    assert(syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 2, &other_word, 0) == 3);
    sleep(1);
    assert(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 9) == 1);
    sleep(1);
    assert(syscall(SYS_futex, &other_word, FUTEX_WAKE_PRIVATE, 9) == 2);
    sleep(1);
    assert(woken_count == THREADS && !memcmp(woken, (int[]){1, 4, 2, 3}, sizeof woken));
}

static pthread_mutex_t mutex;

static void *hold_mutex(void *then_unlock)
{
    pthread_mutex_lock(&mutex);
    sleep(2);
    if (then_unlock)
        pthread_mutex_unlock(&mutex);
    return NULL;
}

SCENARIO(special_mutexes)
{
    for (int inherits = 0; inherits < 2; inherits++) {
        for (int unlocks = 0; unlocks < 2; unlocks++) {
            pthread_mutexattr_t kind;
            pthread_mutexattr_init(&kind);
            pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
            pthread_mutexattr_setprotocol(&kind, inherits ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
            assert(!pthread_mutex_init(&mutex, &kind));
            pthread_t holder = start(hold_mutex, unlocks);
            sleep(1);
            assert(pthread_mutex_trylock(&mutex) == EBUSY);
            assert(pthread_mutex_lock(&mutex) == (unlocks ? 0 : EOWNERDEAD));
            pthread_mutex_consistent(&mutex);
            assert(!pthread_mutex_unlock(&mutex) && !pthread_join(holder, NULL));
        }
    }
}

enum { LARGE = 1 << 20 };
static unsigned char large[LARGE];

static void *write_large(void *fd)
{
    struct iovec parts[] = {{large, 100}, {large + 100, 0}, {large + 100, LARGE - 100}};
    assert(writev((long)fd, parts, 3) == LARGE);
    close((long)fd);
    return NULL;
}

SCENARIO(large_writes_are_whole)
{
    for (int i = 0; i < LARGE; i += 1000)
        large[i] = i % 251;
    for (int is_socket = 0; is_socket < 2; is_socket++) {
        static unsigned char copy[LARGE + 1];
        int ends[2];
        assert(!(is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)));
        pthread_t writer = start(write_large, ends[1]);
        long size = 0;
        for (long more; (more = read(ends[0], copy + size, sizeof copy - size)); size += more)
            assert(more > 0);
        assert(size == LARGE && !memcmp(copy, large, LARGE) && !pthread_join(writer, NULL));
    }
}

static pthread_t first_thread;

static void *signal_then_write(void *fd)
{
    sleep(1);
    pthread_kill(first_thread, SIGUSR1);
    sleep(1);
    kill(getpid(), SIGUSR2);
    sleep(1);
    assert(write((long)fd, "x", 1) == 1);
    return NULL;
}

SCENARIO(signals_interrupt_or_restart)
{
    int ends[2];
    char byte;
    assert(!pipe(ends));
    count_signals(SIGUSR1, SA_RESTART);
    count_signals(SIGUSR2, 0);
    first_thread = pthread_self();
    TAKES(2 * SECOND, start(signal_then_write, ends[1]);
          assert(read(ends[0], &byte, 1) < 0 && errno == EINTR));
    assert(signals_taken[SIGUSR1] == 1 && signals_taken[SIGUSR2] == 1 && read(ends[0], &byte, 1) == 1);
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void *outlive(void *unused)
{
    pthread_join(first_thread, NULL);
    if (!fork())
        exit(pthread_join(start(log_steps, '.'), NULL));
    int status;
    assert(wait(&status) > 0 && !status);
    return unused;
}

SCENARIO(threads_end_in_every_way)
{
    pthread_t sleeper = start(sleep_for_ever, 0);
    void *result;
    sleep(1);
    assert(!pthread_cancel(sleeper) && !pthread_join(sleeper, &result) && result == PTHREAD_CANCELED);
    first_thread = pthread_self();
    start(outlive, 0);
    pthread_exit(NULL);
}

SCENARIO(crash)
{
    start(sleep_for_ever, 0);
    start(spin_for_ever, 0);
    sleep(0);
    abort();
}

/* The rest block in the kernel, on something that another thread or a timer has to end. */

static void *open_fifo(void *unused)
{
    sleep(1);
    assert(write(open("./fifo", O_WRONLY), "x", 1) == 1);
    return unused;
}

SCENARIO(a_fifo_between_threads)
{
    char byte;
    assert(!mkfifo("fifo", 0600));
    start(open_fifo, 0);
    assert(read(open("fifo", O_RDONLY), &byte, 1) == 1);
}

SCENARIO(an_alarm_ends_a_lock)
{
    count_signals(SIGALRM, 0);
    assert(!flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX));
    TAKES(100 * MILLISECOND, ualarm(100000, 0);
          assert(flock(open("lock", O_RDWR), LOCK_EX) && errno == EINTR));
    assert(signals_taken[SIGALRM] == 1);
}
