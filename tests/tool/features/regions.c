/* One scenario for each way into and out of a measured region, chosen by the argument.
 *
 * Each function wN runs for a little over 1,000 instructions and is called from one place in a scenario, so
 * the ones that appear in a profile tell exactly when collection was on. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#define FRAME __attribute__((noipa))
#define WORK(name)                                                                                           \
    FRAME void name(void)                                                                                    \
    {                                                                                                        \
        for (int i = 0; i < 200; i++)                                                                        \
            sink++;                                                                                          \
    }
#define CACHEGRIND_REQUEST(number)                                                                           \
    VALGRIND_DO_CLIENT_REQUEST_STMT(VG_USERREQ_TOOL_BASE('C', 'G') + (number), 0, 0, 0, 0, 0)

static volatile long sink;
static sigjmp_buf escape;
static ucontext_t outside, coroutine;
static sem_t ready, finish;
static char *self;

WORK(w1)
WORK(w2)
WORK(w3)
WORK(w4)
WORK(w5)

FRAME void region(void (*body)(void))
{
    body();
    sink++;
}

FRAME void region_inner(void)
{
    w2();
    sink++;
}

FRAME void nest(void)
{
    w1();
    region_inner();
    w3();
}

FRAME void recurse(void)
{
    w1();
    region(w2);
    w3();
}

FRAME void jump_out(void)
{
    w1();
    siglongjmp(escape, 1);
}

FRAME void handler(int number)
{
    w2();
    if (number == SIGUSR2) {
        CALLGRIND_TOGGLE_COLLECT;
        w4();
    }
    if (number == SIGALRM)
        siglongjmp(escape, 1);
}

FRAME void signal_inside(void)
{
    w1();
    raise(SIGUSR1);
    w3();
}

FRAME void jump_out_of_handler(void)
{
    w1();
    if (!sigsetjmp(escape, 1))
        raise(SIGALRM);
    w3();
}

FRAME void start_late(void)
{
    w1();
    CALLGRIND_START_INSTRUMENTATION;
    w2();
}

FRAME void pause_inside(void)
{
    w1();
    CALLGRIND_TOGGLE_COLLECT;
    w2();
    CALLGRIND_TOGGLE_COLLECT;
    w3();
}

static void *call(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

static pthread_t start(void (*function)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, call, function);
    return thread;
}

FRAME void spawn_grandchild(void)
{
    w1();
    pthread_join(start(w2), NULL);
}

FRAME void spawn(void)
{
    pthread_join(start(spawn_grandchild), NULL);
}

FRAME void wait_and_work(void)
{
    w3();
    sem_post(&ready);
    sem_wait(&finish);
    w4();
}

FRAME void fork_and_return(void)
{
    if (fork() == 0)
        return;
    wait(NULL);
    _exit(0);
}

FRAME void run_another(void)
{
    if (fork() == 0)
        execl(self, self, "plain", NULL);
    wait(NULL);
}

FRAME void yield(void)
{
    w1();
    swapcontext(&coroutine, &outside);
    w3();
}

FRAME void yield_in_region(void)
{
    region(yield);
    w4();
}

FRAME void drive(void (*body)(void))
{
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &outside;
    makecontext(&coroutine, body, 0);
    swapcontext(&outside, &coroutine);
    w2();
    swapcontext(&outside, &coroutine);
}

FRAME void drive_plain(void)
{
    drive(yield);
}

FRAME void leave_process(void)
{
    w1();
    exit(0);
}

static void dump_and_zero(void)
{
    w1();
    CALLGRIND_DUMP_STATS_AT("first: a label");
    w2();
    CALLGRIND_ZERO_STATS;
    w3();
    CALLGRIND_DUMP_STATS;
    w4();
    CALLGRIND_DUMP_STATS_AT("");
}

/* The other thread is blocked, with costs of its own, while this one dumps and zeroes. */
static void dump_beside_thread(void)
{
    pthread_t thread = start(wait_and_work);
    sem_wait(&ready);
    w1();
    CALLGRIND_ZERO_STATS;
    w2();
    CALLGRIND_DUMP_STATS;
    sem_post(&finish);
    pthread_join(thread, NULL);
}

static void switch_instrumentation(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    w1();
    CALLGRIND_STOP_INSTRUMENTATION;
    w2();
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_START_INSTRUMENTATION;
    w3();
    CALLGRIND_STOP_INSTRUMENTATION;
}

#define SCENARIO(name) else if (!strcmp(argv[1], name))

int main(int argc, char **argv)
{
    self = argv[0];
    signal(SIGUSR1, handler);
    signal(SIGUSR2, handler);
    signal(SIGALRM, handler);
    sem_init(&ready, 0, 0);
    sem_init(&finish, 0, 0);
    /* clang-format off */
    if (argc != 2) return 2;
    SCENARIO("plain") { w4(); }
    SCENARIO("twice") { region(w1); w2(); region(w3); }
    SCENARIO("nested") { region(nest); }
    SCENARIO("recursive") { region(recurse); }
    SCENARIO("longjmp") { if (!sigsetjmp(escape, 0)) region(jump_out); }
    SCENARIO("signal") { region(signal_inside); }
    SCENARIO("signal-longjmp") { region(jump_out_of_handler); }
    SCENARIO("signal-toggle") { w1(); raise(SIGUSR2); w3(); }
    SCENARIO("toggle-signal") { CALLGRIND_TOGGLE_COLLECT; signal_inside(); }
    SCENARIO("late") { region(start_late); }
    SCENARIO("pause") { region(pause_inside); }
    SCENARIO("threads") { region(spawn); pthread_join(start(w3), NULL); }
    SCENARIO("fork") { region(fork_and_return); }
    SCENARIO("exec") { region(run_another); }
    SCENARIO("exec-outside") { region(w1); run_another(); }
    SCENARIO("in-coroutine") { drive(yield_in_region); }
    SCENARIO("around-coroutine") { region(drive_plain); }
    SCENARIO("exit") { region(leave_process); }
    SCENARIO("dumps") { dump_and_zero(); }
    SCENARIO("dump-beside-thread") { dump_beside_thread(); }
    SCENARIO("instrumentation") { switch_instrumentation(); }
    SCENARIO("cachegrind") { w1(); CACHEGRIND_REQUEST(0); w2(); CACHEGRIND_REQUEST(1); }
    SCENARIO("labels") { CALLGRIND_DUMP_STATS_AT((char *)8); CALLGRIND_DUMP_STATS_AT("a\ntotals: 1"); }
    SCENARIO("monitor") { w1(); VALGRIND_MONITOR_COMMAND("ze"); w2(); VALGRIND_MONITOR_COMMAND("dump x y"); }
    SCENARIO("loop") { for (int i = 0; i < 2000; i++) w1(); }
    SCENARIO("versioned") { free(realpath("/", NULL)); }
    else return 2;
    /* clang-format on */
    w5();
    return 0;
}
