/* Linked into a program, this interrupts it with two timers. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static volatile long interruptions;

static void on_timer(int signal)
{
    interruptions += signal;
}

__attribute__((constructor)) static void start_timers(void)
{
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 700}, {0, 700}}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
}
