/* Two threads take turns at one round that uses what the recorder's features react to: labels, markers, a coroutine
 * that moves between the threads, signals, a repaired fault, longjmp, tail calls, the PLT, discarded translations,
 * a fork and a failed exec. A round calls `leaf` PATHS + 6 times, and so does the child's only one. */
#include <ctrace.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#define FRAME __attribute__((noipa))

enum { ROUNDS = 20, LEVELS = 7, PATHS = 1 << LEVELS, PAGE = 4096 };

static volatile long sink;
static volatile char *guarded;
static ucontext_t coroutine, resumer;
static jmp_buf landing;
static sem_t turns[2];

FRAME void leaf(void)
{
    for (int i = 0; i < 50; i++)
        sink++;
}

FRAME void branch(int levels)
{
    if (!levels) {
        leaf();
        CTRACE_MARK("leaf", NULL);
        return;
    }
    branch(levels - 1);
    CTRACE_LABEL_PUSH(levels % 2 ? "odd" : "even");
    branch(levels - 1);
    CTRACE_LABEL_POP();
}

FRAME void generate(void)
{
    for (;;) {
        CTRACE_LABEL_PUSH("parked");
        leaf();
        swapcontext(&coroutine, &resumer);
        CTRACE_LABEL_POP();
    }
}

FRAME void handle(int number)
{
    CTRACE_LABEL_PUSH("left open");
    leaf();
    if (number == SIGSEGV)
        mprotect((void *)guarded, PAGE, PROT_READ | PROT_WRITE);
}

FRAME void escape(void)
{
    CTRACE_LABEL_PUSH("jumped over");
    leaf();
    longjmp(landing, 1);
}

FRAME void pong(int left);

FRAME void ping(int left)
{
    if (left)
        pong(left - 1);
    else
        leaf();
}

FRAME void pong(int left) { ping(left); }

/* Its caller's translation goes while the call is open. */
FRAME void discard(void)
{
    VALGRIND_DISCARD_TRANSLATIONS(__builtin_return_address(0) - 8, 16);
    leaf();
}

FRAME void round_of_work(void)
{
    branch(LEVELS);
    swapcontext(&resumer, &coroutine);
    raise(SIGUSR1);
    mprotect((void *)guarded, PAGE, PROT_NONE);
    *guarded = 1;
    if (!setjmp(landing))
        escape();
    ping(10);
    discard();
    sink++;
}

FRAME void spawn(void)
{
    if (fork() == 0) {
        round_of_work();
        _exit(0);
    }
    int status;
    wait(&status);
    execl("/", "/", NULL);
    if (status)
        abort();
}

FRAME void *take_turns(void *second)
{
    for (int round = !!second; round < ROUNDS; round += 2) {
        sem_wait(&turns[!!second]);
        round_of_work();
        if (round == ROUNDS / 2)
            spawn();
        sem_post(&turns[!second]);
    }
    return NULL;
}

int main(void)
{
    static char stack[64 * PAGE];
    guarded = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGUSR1, handle);
    signal(SIGSEGV, handle);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, generate, 0);
    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, take_turns, &thread);
    take_turns(NULL);
    return pthread_join(thread, NULL);
}
