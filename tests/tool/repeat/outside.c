/* Scenarios of randomness, of the machine, and of input from outside. */
#include "scenario.h"

#include <cpuid.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>

static void print_random(const char *source, uint64_t value)
{
    printf("%s %lx\n", source, value);
}

SCENARIO(draw)
{
    uint64_t value;
    print_random("auxv", *(const uint64_t *)getauxval(AT_RANDOM));
    assert(getrandom(&value, sizeof value, 0) == sizeof value);
    print_random("getrandom", value);
    assert(read(open("/dev/urandom", O_RDONLY), &value, sizeof value) == sizeof value);
    print_random("urandom", value);
    assert(readv(dup(open("/dev/random", O_RDONLY)), &(struct iovec){&value, sizeof value}, 1) ==
           sizeof value);
    print_random("random", value);
    assert(read(open("/proc/sys/kernel/random/uuid", O_RDONLY), &value, sizeof value) == sizeof value);
    print_random("uuid", value);
}

SCENARIO(draw_in_a_family)
{
    for (int i = 0; i < 2; i++) {
        if (!fork()) {
            uint64_t value;
            assert(getrandom(&value, sizeof value, 0) == sizeof value);
            print_random("child", value);
            execl(arguments[0], arguments[0], "draw", NULL);
        }
        wait(NULL);
    }
    draw();
}

SCENARIO(draw_from_the_cpu)
{
    unsigned unused, features;
    uint64_t value;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    if (features & bit_RDRND) {
        __asm__ volatile("rdrand %0" : "=r"(value));
        print_random("rdrand", value);
    }
}

static int count_lines(const char *path, const char *start)
{
    char line[8192];
    int count = 0;
    for (FILE *file = fopen(path, "r"); fgets(line, sizeof line, file);)
        count += !strncmp(line, start, strlen(start));
    return count;
}

SCENARIO(cpus)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    int count = CPU_COUNT(&set);
    printf("%d %ld %ld %d %d\n", count, sysconf(_SC_NPROCESSORS_ONLN), sysconf(_SC_NPROCESSORS_CONF),
           count_lines("/proc/cpuinfo", "processor"), count_lines("/proc/stat", "cpu") - 1);
    CPU_ZERO(&set);
    CPU_SET(count, &set);
    assert(sched_setaffinity(0, sizeof set, &set) && errno == EINVAL);
    CPU_SET(count - 1, &set);
    assert(!sched_setaffinity(0, sizeof set, &set) && sched_getcpu() == count - 1);
}

static void *check_cpu(void *expected)
{
    cpu_set_t set;
    assert(!sched_getaffinity(0, sizeof set, &set) && CPU_COUNT(&set) == 1 &&
           CPU_ISSET((long)expected, &set));
    return NULL;
}

SCENARIO(the_choice_of_cpus_is_inherited)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(1, &set);
    assert(!sched_setaffinity(0, sizeof set, &set));
    pthread_join(start(check_cpu, 1), NULL);
    if (!fork())
        _exit(check_cpu((void *)1) != NULL);
    int status;
    assert(wait(&status) > 0 && !status);
}

static void *read_maps_in_child(void *unused)
{
    if (!fork())
        _exit(count_lines("/proc/self/maps", "") < 5);
    int status;
    assert(wait(&status) > 0 && !status);
    return unused;
}

/* Such a child lacks the thread that the program started with. */
SCENARIO(a_thread_forks_a_reader_of_the_maps)
{
    pthread_join(start(read_maps_in_child, 0), NULL);
}

/* This reads /proc/self/maps, which has the program's path. */
SCENARIO(find_the_stack)
{
    pthread_attr_t attributes;
    assert(!pthread_getattr_np(pthread_self(), &attributes));
}

SCENARIO(addresses)
{
    pthread_attr_t attributes;
    char *stack, buffer[1 << 16];
    size_t size;
    assert(!pthread_getattr_np(pthread_self(), &attributes) &&
           !pthread_attr_getstack(&attributes, (void **)&stack, &size));
    assert(stack < buffer && buffer < stack + size);
    printf("%p %p %p %p %p\n", buffer, arguments, arguments[0], malloc(1), malloc(1 << 20));
    printf("%zu %s\n", strlen(getenv("PADDING")), (const char *)getauxval(AT_EXECFN));
    long length = read(open("/proc/self/maps", O_RDONLY), buffer, sizeof buffer);
    fwrite(buffer, 1, length, stdout);
}

static void *tick(void *unused)
{
    for (;;)
        usleep(1000);
    return unused;
}

/* These say that they are ready, and then wait for what the test does. */

SCENARIO(await_input)
{
    char byte;
    int epoll = epoll_create1(0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, 0, &(struct epoll_event){EPOLLIN});
    start(tick, 0);
    puts("ready");
    assert(epoll_wait(epoll, &(struct epoll_event){0}, 1, 100000) == 1 && read(0, &byte, 1) == 1);
}

SCENARIO(await_signal)
{
    count_signals(SIGUSR1, 0);
    block_signal(SIGUSR1);
    start(tick, 0);
    puts("ready");
    sigset_t none;
    sigemptyset(&none);
    while (!signals_taken[SIGUSR1])
        sigsuspend(&none);
}

static void *spin(void *unused)
{
    for (;;)
        run_instructions(1000);
    return unused;
}

SCENARIO(await_signal_beside_work)
{
    count_signals(SIGUSR1, SA_RESTART);
    start(spin, 0);
    puts("ready");
    while (!signals_taken[SIGUSR1])
        pause();
}

/* Of the three signals that the process sends itself, the kernel merges one and drops another. */
SCENARIO(await_signal_after_lost_ones)
{
    sigset_t only = block_signal(SIGUSR1);
    raise(SIGUSR1);
    signal(SIGUSR1, SIG_IGN);
    count_signals(SIGUSR1, 0);
    raise(SIGUSR1);
    raise(SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    assert(signals_taken[SIGUSR1] == 1);
    signals_taken[SIGUSR1] = 0;
    await_signal();
}

SCENARIO(await_death)
{
    puts("ready");
    for (;;)
        sleep(1000000);
}

SCENARIO(input_never_comes)
{
    TAKES(2 * SECOND, assert(!poll(&(struct pollfd){0, POLLIN, 0}, 1, 2000)));
}

SCENARIO(fill_output)
{
    static char block[1 << 18];
    fcntl(1, F_SETFL, O_NONBLOCK);
    assert(write(1, block, sizeof block) == sizeof block);
}

SCENARIO(a_child_gets_real_time)
{
    sem_t *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(shared, 1, 0);
    pid_t child = fork();
    if (!child) {
        usleep(100000);
        sem_post(shared);
        sleep(1000);
        exit(0);
    }
    struct timespec deadline = timespec_of(read_clock(CLOCK_REALTIME) + 100 * SECOND);
    assert(!sem_timedwait(shared, &deadline));
    start(tick, 0);
    kill(child, SIGTERM);
    int status;
    assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

SCENARIO(read_statistics)
{
    assert(count_lines("/proc/self/status", "VmRSS") == 1);
}
