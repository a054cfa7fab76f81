/* Instrumentation starts while one thread waits three calls deep, one is inside a signal handler and a coroutine is
 * parked. It is then stopped, and started again under another caller.
 * True tree: each thread's real stack, with the work that follows the start. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <ucontext.h>
#include <valgrind/callgrind.h>
#include "case.h"

static sem_t ready, go;
static ucontext_t main_context, task_context;
static _Alignas(16) char task_stack[64 * 1024];

/* A frame that a tail call has replaced is not there to be found. */
#define STAY() __asm__ volatile("")

FRAME void work(void) { burn(1000); STAY(); }
FRAME void skipped(void) { burn(1000); }
FRAME void wait_for_start(void) { sem_post(&ready); sem_wait(&go); work(); STAY(); }
FRAME void deep_inner(void) { wait_for_start(); work(); STAY(); }
FRAME void *deep_thread(void *unused) { deep_inner(); work(); return unused; }
FRAME void handler(int signo) { wait_for_start(); work(); STAY(); }
FRAME void provoke(void) { raise(SIGUSR1); work(); STAY(); }
FRAME void *signalled_thread(void *unused) { provoke(); work(); return unused; }
FRAME void task_step(void) { swapcontext(&task_context, &main_context); work(); STAY(); }
FRAME void task(void) { for (;;) task_step(); }
FRAME void resume(void) { swapcontext(&main_context, &task_context); work(); STAY(); }
FRAME void restart(void) { CALLGRIND_START_INSTRUMENTATION; work(); STAY(); }
FRAME void second_phase(void) { skipped(); restart(); STAY(); }

FRAME void first_phase(pthread_t threads[2])
{
    CALLGRIND_START_INSTRUMENTATION;
    CHECK(sem_post(&go) == 0 && sem_post(&go) == 0);
    CHECK(pthread_join(threads[0], NULL) == 0 && pthread_join(threads[1], NULL) == 0);
    resume();
    CALLGRIND_STOP_INSTRUMENTATION;
}

int main(void)
{
    pthread_t threads[2];
    signal(SIGUSR1, handler);
    CHECK(sem_init(&ready, 0, 0) == 0 && sem_init(&go, 0, 0) == 0 && getcontext(&task_context) == 0);
    task_context.uc_stack = (stack_t){ .ss_sp = task_stack, .ss_size = sizeof task_stack };
    makecontext(&task_context, task, 0);
    resume();
    CHECK(pthread_create(&threads[0], NULL, deep_thread, NULL) == 0 && sem_wait(&ready) == 0);
    CHECK(pthread_create(&threads[1], NULL, signalled_thread, NULL) == 0 && sem_wait(&ready) == 0);
    first_phase(threads);
    second_phase();
    return 0;
}
