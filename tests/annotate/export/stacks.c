/* One of each kind of stack, in an order that does not depend on the scheduler. Compile without optimisation. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

static ucontext_t home, coroutine;
static jmp_buf landing;
static volatile int joining;

static void t_spin(int count)
{
    for (volatile int i = 0; i < count; i++) {
    }
}

static void t_yield(void)
{
    swapcontext(&coroutine, &home);
}

static void t_generator(void)
{
    t_spin(10);
    t_yield();
    t_spin(10);
}

static void t_inner_handler(int signal)
{
    t_spin(signal);
}

static void t_handler(int signal)
{
    (void)signal;
    raise(SIGUSR2);
}

static void t_jump(void)
{
    longjmp(landing, 1);
}

static void t_abandoned(void)
{
    t_jump();
}

static void t_between(void) {}

static void *t_worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    while (!joining)
        usleep(1000);
    usleep(300000); /* ample for the few instructions from there to the wait */
    t_spin(100000);
    return unused;
}

static void t_join(pthread_t thread)
{
    joining = 1;
    pthread_join(thread, NULL);
}

int main(void)
{
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, t_generator, 0);
    swapcontext(&home, &coroutine);
    t_between();
    swapcontext(&home, &coroutine);

    signal(SIGUSR1, t_handler);
    signal(SIGUSR2, t_inner_handler);
    raise(SIGUSR1);
    raise(SIGUSR1);

    if (!setjmp(landing))
        t_abandoned();
    t_between();

    pthread_t thread;
    pthread_create(&thread, NULL, t_worker, NULL);
    t_join(thread);
    return 0;
}
