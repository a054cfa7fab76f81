/* Calls whose costs are known from their instructions. The first argument names the scenario. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <valgrind/callgrind.h>

#define FUNCTION(name, code)                                                                                 \
    __asm__(".text\n.globl " #name "\n.type " #name ",@function\n" #name ":\n" code "\n.size " #name         \
            ", .-" #name)

/* 2n + 2 instructions. It gives n. */
FUNCTION(spin, "mov %rdi, %rax\n 1: dec %rdi\n jnz 1b\n ret");
/* One instruction more than spin. */
FUNCTION(hands_on, "jmp spin");
/* 6n + 3 instructions, with n levels below it. */
FUNCTION(descend, "test %rdi, %rdi\n jnz 1f\n ret\n 1: dec %rdi\n call descend\n nop\n ret");
/* A cycle of tail calls, with n laps. */
FUNCTION(ping, "dec %rdi\n jnz pong\n ret");
FUNCTION(pong, "jmp ping");
/* Three instructions, around the handler of the signal. */
FUNCTION(send_signal, "mov $62, %eax\n syscall\n ret");
/* Two instructions, and the process is gone. */
FUNCTION(quit, "mov $231, %eax\n syscall\n ud2");

long spin(long n), hands_on(long n);
void descend(long n), ping(long n), send_signal(long pid, long signal), quit(long status);

static jmp_buf escape;
static ucontext_t main_context, other_context;
static volatile long other_work, calls_done;

__attribute__((noinline)) void escapes(long n)
{
    spin(n);
    _longjmp(escape, 1);
}

__attribute__((noinline)) void yields(void)
{
    swapcontext(&main_context, &other_context);
    calls_done++;
}

__attribute__((noinline)) void parks_for_good(void)
{
    for (;;) {
        spin(other_work);
        swapcontext(&other_context, &main_context);
    }
}

__attribute__((noinline)) void dumps_inside(void)
{
    spin(1000);
    CALLGRIND_DUMP_STATS;
    spin(1000);
    calls_done++;
}

__attribute__((noinline)) pid_t forks(void)
{
    pid_t pid = fork();
    spin(pid ? 10 : 20);
    return pid;
}

static void handle(int signal)
{
    spin(1000L * signal);
}

static void *run_thread(void *n)
{
    return (void *)hands_on((long)n);
}

static void coroutines(void)
{
    static char stack[1 << 16];
    getcontext(&other_context);
    other_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&other_context, parks_for_good, 0);
    for (other_work = 10; other_work <= 100000; other_work *= 10)
        yields();
}

static void threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, run_thread, (void *)3000000);
    spin(2000000);
    pthread_join(other, NULL);
}

/* Makes more paths than a small tree holds. */
__attribute__((noinline)) static void branch(int depth)
{
    if (depth) {
        branch(depth - 1);
        calls_done++;
        branch(depth - 1);
    }
    calls_done++;
}

int main(int count, char **arguments)
{
    const char *scenario = arguments[1];
    if (strcmp(scenario, "list") == 0) {
        for (int i = 2; i < count; i++)
            spin(atol(arguments[i]));
    } else if (strcmp(scenario, "spread") == 0) {
        for (long i = 0; i < atol(arguments[2]); i++)
            spin(i * 7919 % 1009 + 1);
    } else if (strcmp(scenario, "shapes") == 0) {
        hands_on(50);
        descend(3);
        ping(100);
        signal(SIGUSR1, handle);
        send_signal(getpid(), SIGUSR1);
        for (volatile long n = 100; n <= 200; n += 100)
            if (!_setjmp(escape))
                escapes(n);
        coroutines();
        quit(0);
    } else if (strcmp(scenario, "threads") == 0) {
        threads();
    } else if (strcmp(scenario, "parts") == 0) {
        dumps_inside();
        if (forks())
            wait(NULL);
    } else if (strcmp(scenario, "fold") == 0) {
        hands_on(1);
        branch(10);
    }
    return 0;
}
