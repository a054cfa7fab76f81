/* A thread forks inside a signal handler while another thread is blocked. The child starts a thread of its own.
 * True tree of the child: <signal SIGUSR1>;handler;in_handler, forker;provoke;child_work and newcomer;burn. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include "case.h"

static volatile pid_t child;
static sem_t asleep;

FRAME void in_handler(void) { burn(100); }
FRAME void *newcomer(void *unused) { burn(100); return unused; }

FRAME void handler(int signo)
{
    child = fork();
    in_handler();
}

FRAME void child_work(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, newcomer, NULL) == 0 && pthread_join(thread, NULL) == 0);
    _exit(0);
}

FRAME void provoke(void)
{
    int status;
    raise(SIGUSR1);
    if (child == 0)
        child_work();
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

FRAME void *forker(void *unused) { provoke(); return unused; }
FRAME void *sleeper(void *unused) { sem_post(&asleep); for (;;) pause(); }

int main(void)
{
    pthread_t thread;
    signal(SIGUSR1, handler);
    CHECK(sem_init(&asleep, 0, 0) == 0 && pthread_create(&thread, NULL, sleeper, NULL) == 0);
    CHECK(sem_wait(&asleep) == 0);
    CHECK(pthread_create(&thread, NULL, forker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
