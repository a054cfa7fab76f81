/* Scenarios of clocks, sleeps and timers. The long waits would outlast any test if they were real. */
#include "scenario.h"

#include <linux/capability.h>
#include <linux/rtc.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <x86intrin.h>

#define HOUR (3600 * SECOND)

static int64_t time_stamp(clockid_t with_cpu)
{
    unsigned cpu;
    return with_cpu ? __rdtscp(&cpu) : __rdtsc();
}

static __attribute__((noinline)) int64_t measure(int64_t (*read)(clockid_t), clockid_t clock, long count)
{
    int64_t began = read(clock);
    run_instructions(count);
    return read(clock) - began;
}

static void check_rate(int64_t (*read)(clockid_t), clockid_t clock)
{
    measure(read, clock, 2); /* the dynamic loader binds symbols */
    assert(measure(read, clock, 3000002) - measure(read, clock, 2) == 3000000);
}

SCENARIO(an_instruction_is_a_nanosecond)
{
    clockid_t own;
    pthread_getcpuclockid(pthread_self(), &own);
    for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_BOOTTIME; clock++)
        check_rate(read_clock, clock);
    check_rate(read_clock, own);
    check_rate(time_stamp, 0);
    check_rate(time_stamp, 1);

    struct rusage usage;
    struct tms ticks;
    int64_t used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    getrusage(RUSAGE_SELF, &usage);
    times(&ticks);
    assert(labs(usage.ru_utime.tv_usec - used / 1000) < 10 && !usage.ru_maxrss);
    assert(ticks.tms_utime == used / (10 * MILLISECOND));
}

SCENARIO(date)
{
    struct timeval precise;
    gettimeofday(&precise, NULL);
    printf("%ld %ld %ld\n", time(NULL), precise.tv_sec, read_clock(CLOCK_REALTIME) / SECOND);
}

SCENARIO(sleeps_jump)
{
    int ends[2], sockets[2], epoll = epoll_create1(0);
    assert(!pipe(ends) && !socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    TAKES(HOUR, sleep(3600));
    TAKES(HOUR, assert(!poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, HOUR / MILLISECOND)));

    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    struct timeval timeout = {3600, 0};
    TAKES(HOUR, assert(!select(ends[0] + 1, &readable, NULL, NULL, &timeout)));
    assert(!timeout.tv_sec && !FD_ISSET(ends[0], &readable));

    struct epoll_event event = {EPOLLIN};
    epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event);
    TAKES(HOUR, assert(!epoll_wait(epoll, &event, 1, HOUR / MILLISECOND)));

    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){3600, 0}, sizeof timeout);
    TAKES(HOUR, assert(read(sockets[0], &event, 1) < 0 && errno == EAGAIN));

    sem_t never;
    sem_init(&never, 0, 0);
    struct timespec deadline = timespec_of(read_clock(CLOCK_REALTIME) + HOUR + MILLISECOND / 2);
    TAKES(HOUR, assert(sem_timedwait(&never, &deadline) && errno == ETIMEDOUT));
    assert(read_clock(CLOCK_PROCESS_CPUTIME_ID) < 10 * MILLISECOND);
}

SCENARIO(an_alarm_interrupts)
{
    count_signals(SIGALRM, 0);
    struct timespec left;
    TAKES(HOUR, alarm(3600);
          assert(nanosleep(&(struct timespec){7200, SECOND / 2}, &left) && errno == EINTR));
    assert(left.tv_sec == 3600);
    TAKES(HOUR, alarm(3600); pause());

    sigset_t none, only = block_signal(SIGALRM);
    sigemptyset(&none);
    TAKES(HOUR, alarm(3600); assert(ppoll(NULL, 0, NULL, &none) && errno == EINTR));
    TAKES(HOUR, alarm(3600); sigsuspend(&none));
    assert(signals_taken[SIGALRM] == 4);
    TAKES(HOUR, alarm(3600); assert(sigwaitinfo(&only, NULL) == SIGALRM));
    struct signalfd_siginfo record;
    TAKES(HOUR, alarm(3600); assert(read(signalfd(-1, &only, 0), &record, sizeof record) == sizeof record));
    assert(signals_taken[SIGALRM] == 4 && record.ssi_signo == SIGALRM);
    alarm(100);
    assert(alarm(0) == 100);
}

SCENARIO(timers_count_instructions)
{
    count_signals(SIGPROF, 0);
    count_signals(SIGALRM, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    run_instructions(10 * MILLISECOND + MILLISECOND / 2);
    assert(signals_taken[SIGPROF] == 10 && signals_taken[SIGALRM] == 5);
    while (signals_taken[SIGALRM] < 15)
        pause();
    assert(signals_taken[SIGPROF] == 10);
}

SCENARIO(timers_count_missed_expiries)
{
    struct itimerspec hourly = {{3600, 0}, {3600, 0}}, setting;
    int fd = timerfd_create(CLOCK_MONOTONIC, 0), copy = dup(fd);
    timerfd_settime(fd, 0, &hourly, NULL);
    close(fd);
    timer_t timer;
    sigset_t only = block_signal(SIGRTMIN);
    timer_create(CLOCK_REALTIME, &(struct sigevent){.sigev_signo = SIGRTMIN, .sigev_value.sival_int = 7},
                 &timer);
    timer_settime(timer, 0, &hourly, NULL);
    sleep(5 * 3600 + 1800);

    uint64_t expiries;
    assert(read(copy, &expiries, sizeof expiries) == sizeof expiries && expiries == 5);
    siginfo_t info;
    assert(sigwaitinfo(&only, &info) == SIGRTMIN && info.si_value.sival_int == 7 && info.si_code == SI_TIMER);
    assert(timer_getoverrun(timer) == 4 && sigtimedwait(&only, &info, &(struct timespec){0}) < 0);
    assert(!timer_gettime(timer, &setting) && setting.it_value.tv_sec == 1799);
    assert(!timer_delete(timer) && read(copy, &expiries, sizeof expiries) && expiries == 1);
}

/* Gives the value that came with the next signal, which must arrive within two hours. */
static int next_value(int signals)
{
    struct signalfd_siginfo record;
    assert(poll(&(struct pollfd){signals, POLLIN, 0}, 1, 2 * HOUR / MILLISECOND) == 1);
    assert(read(signals, &record, sizeof record) == sizeof record);
    return record.ssi_int;
}

SCENARIO(timers_share_a_signal)
{
    sigset_t only = block_signal(SIGRTMIN);
    int signals = signalfd(-1, &only, 0);
    int64_t first = now() + HOUR;
    for (int value = 0; value < 2; value++) {
        timer_t timer;
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_signo = SIGRTMIN, .sigev_value.sival_int = value}, &timer);
        timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){{3600, 0}, timespec_of(first)}, NULL);
    }
    for (int i = 0; i < 8; i++)
        assert(next_value(signals) == i % 2);
}

/* The kernel merges a standard signal with one that is already pending. */
SCENARIO(a_timer_follows_merged_signals)
{
    sigset_t only = block_signal(SIGALRM);
    int signals = signalfd(-1, &only, 0);
    kill(getpid(), SIGALRM);
    kill(getpid(), SIGALRM);
    next_value(signals);
    setitimer(ITIMER_REAL, &(struct itimerval){{3600, 0}, {3600, 0}}, NULL);
    for (int i = 0; i < 3; i++)
        next_value(signals);
}

static int start_descriptor(int64_t interval)
{
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(fd, 0, &(struct itimerspec){timespec_of(interval), timespec_of(interval)}, NULL);
    return fd;
}

static uint64_t read_expiries(int fd)
{
    uint64_t expiries;
    assert(read(fd, &expiries, sizeof expiries) == sizeof expiries);
    return expiries;
}

/* The child's sleep is real, since its parent has a timer running. */
SCENARIO(a_child_adds_no_expiries)
{
    enum { INTERVAL = 50 * MILLISECOND };
    int64_t began = now();
    int fd = start_descriptor(INTERVAL), status;
    if (!fork())
        _exit(usleep(175000));
    assert(wait(&status) > 0 && !status);
    usleep(1);
    int64_t expiries = read_expiries(fd);
    assert(expiries >= 3 && expiries <= (now() - began) / INTERVAL);
}

SCENARIO(a_child_can_wait_for_an_inherited_timer)
{
    int fds[3], epoll = epoll_create1(0), status;
    for (int i = 0; i < 3; i++)
        fds[i] = start_descriptor(HOUR);
    struct epoll_event event = {EPOLLIN};
    epoll_ctl(epoll, EPOLL_CTL_ADD, fds[2], &event);
    if (!fork()) {
        assert(read_expiries(fds[0]) == 1);
        assert(poll(&(struct pollfd){fds[1], POLLIN, 0}, 1, 1) == 1);
        assert(epoll_wait(epoll, &event, 1, 1) == 1);
        _exit(0);
    }
    for (int i = 0; i < 3; i++)
        close(fds[i]);
    assert(wait(&status) > 0 && !status);
}

SCENARIO(bad_arguments_fail)
{
    assert(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, 8) && errno == EFAULT);
    assert(syscall(SYS_clock_gettime, 99, &(struct timespec){0}) && errno == EINVAL);
    assert(nanosleep(&(struct timespec){0, SECOND}, NULL) && errno == EINVAL);
    assert(syscall(SYS_setitimer, 3, &(struct itimerval){0}, NULL) && errno == EINVAL);
    assert(syscall(SYS_timer_delete, 5) && errno == EINVAL);
    assert(syscall(SYS_getrandom, 8, 8, 0) < 0 && errno == EFAULT);
    assert(syscall(SYS_futex, 8, 0, 0, NULL) && errno == EFAULT);
    assert(syscall(SYS_poll, 8, 1, 0) < 0 && errno == EFAULT);
    assert(syscall(SYS_select, 1, 8, NULL, NULL, NULL) < 0 && errno == EFAULT);
    assert(epoll_wait(-1, &(struct epoll_event){0}, 1, -1) < 0 && errno == EBADF);
}

/* This must be harmless even if the tool lets a call through. So it first gives up every privilege, and its
 * arguments are ones that the kernel would reject, with another error than EPERM or before it acts. */
SCENARIO(set_clocks)
{
    enum { NOBODY = 65534 };
    if (!geteuid() && setresuid(NOBODY, NOBODY, NOBODY))
        abort();
    if (syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3},
                (struct __user_cap_data_struct[2]){0}))
        abort();
    struct timex step = {.modes = ADJ_SETOFFSET, .time = {0, -1}};
    assert(syscall(SYS_clock_settime, CLOCK_REALTIME, &(struct timespec){0, -1}) && errno == EPERM);
    assert(syscall(SYS_settimeofday, &(struct timeval){0, -1}, NULL) && errno == EPERM);
    assert(syscall(SYS_adjtimex, &step) < 0 && errno == EPERM);
    assert(syscall(SYS_clock_adjtime, CLOCK_REALTIME, &step) < 0 && errno == EPERM);
    assert(ioctl(-1, RTC_SET_TIME, &(struct rtc_time){0}) && errno == EPERM);
}

SCENARIO(a_child_takes_the_time_along)
{
    TAKES(2 * HOUR + 5 * MILLISECOND, {
        if (!fork()) {
            assert(read_clock(CLOCK_PROCESS_CPUTIME_ID) < MILLISECOND);
            sleep(3600);
            run_instructions(5 * MILLISECOND);
            alarm(3600);
            execl(arguments[0], arguments[0], "wait_for_alarm", NULL);
        }
        int status;
        assert(wait(&status) > 0 && !status);
    });
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    assert(usage.ru_utime.tv_usec / 1000 == 5);
}

SCENARIO(wait_for_alarm)
{
    count_signals(SIGALRM, 0);
    pause();
    assert(signals_taken[SIGALRM] == 1);
}

SCENARIO(an_alarm_outlasts_exec)
{
    alarm(1);
    execl(arguments[0], arguments[0], "wait_for_alarm", NULL);
}

/* Both numbers mean one timer, which has not expired yet. */
SCENARIO(wait_for_timerfd)
{
    struct itimerspec setting;
    assert(!timerfd_gettime(20, &setting) && setting.it_interval.tv_nsec == 300 * MILLISECOND);
    assert(read_expiries(20) >= 1 && read_expiries(21) >= 1);
    assert(!timerfd_settime(20, 0, &(struct itimerspec){0}, NULL));
    assert(!timerfd_gettime(21, &setting) && !setting.it_interval.tv_nsec);
}

SCENARIO(a_timerfd_outlasts_exec)
{
    struct timespec interval = timespec_of(300 * MILLISECOND);
    assert(dup2(timerfd_create(CLOCK_MONOTONIC, 0), 20) == 20 && dup2(20, 21) == 21);
    timerfd_settime(20, 0, &(struct itimerspec){interval, interval}, NULL);
    assert(execl("/", "/", NULL) < 0);
    assert(read_expiries(20) == 1);
    execl(arguments[0], arguments[0], "wait_for_timerfd", NULL);
    abort();
}

SCENARIO(a_shared_lock_keeps_its_deadline)
{
    pthread_mutex_t *mutex = mmap(NULL, sizeof *mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(mutex, &kind);
    pthread_mutex_lock(mutex);
    int ends[2], status;
    assert(!pipe(ends));
    if (!fork()) {
        struct timespec soon = timespec_of(read_clock(CLOCK_REALTIME) + 50 * MILLISECOND);
        TAKES(49 * MILLISECOND + MILLISECOND / 2, assert(pthread_mutex_timedlock(mutex, &soon) == ETIMEDOUT));
        assert(write(ends[1], "", 1) == 1);
        soon.tv_sec += 3600;
        _exit(pthread_mutex_timedlock(mutex, &soon) || pthread_mutex_unlock(mutex));
    }
    close(ends[1]);
    assert(read(ends[0], &status, 1) == 1);
    usleep(50000);
    pthread_mutex_unlock(mutex);
    assert(wait(&status) > 0 && !status);
}

/* Each way of waiting is repeated until the clock has moved by a second. */
SCENARIO(real_waits_reach_a_deadline)
{
    FILE *ticks = popen("while echo; do sleep 0.2; done", "r");
    char tick;
    for (int64_t end = now() + SECOND; now() < end;) {
        if (!strcmp(arguments[2], "wait4")) {
            assert(!system("sleep 0.2"));
            continue;
        }
        if (!strcmp(arguments[2], "a long wait"))
            poll(&(struct pollfd){fileno(ticks), POLLIN, 0}, 1, -1);
        assert(read(fileno(ticks), &tick, 1) == 1);
    }
    pclose(ticks);
}
