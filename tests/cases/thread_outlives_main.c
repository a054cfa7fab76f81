/* The first thread exits, and a second one ends the process from inside a signal handler.
 * True tree: main;leave, survivor;work;burn and <signal SIGUSR1>;handler;burn. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include "case.h"

static pthread_t first_thread;

FRAME void work(void) { burn(1000); }
FRAME void leave(void) { pthread_exit(NULL); }
FRAME void handler(int signo) { burn(1000); exit(7); }

FRAME void *survivor(void *unused)
{
    CHECK(pthread_join(first_thread, NULL) == 0);
    work();
    raise(SIGUSR1);
    return unused;
}

int main(void)
{
    pthread_t thread;
    first_thread = pthread_self();
    signal(SIGUSR1, handler);
    CHECK(pthread_create(&thread, NULL, survivor, NULL) == 0);
    leave();
}
