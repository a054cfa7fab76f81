/* Serves one request for each byte of input and says so, with a second thread that never wakes. Between
 * requests every thread is blocked. The byte `s` makes it spin for good. */
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#ifndef EARLIER_THREADS
#define EARLIER_THREADS 0
#endif

static volatile long sink;
static sem_t started;

FRAME void serve(void)
{
    sink++;
    __asm__ volatile(".globl mid_block\nmid_block:" ::: "memory");
    for (int i = 0; i < 1000; i++)
        sink++;
}

FRAME void spin(void)
{
    for (;;)
        serve();
}

FRAME void *idle(void *unused)
{
    sem_post(&started);
    pause();
    return unused;
}

FRAME void *end_at_once(void *unused)
{
    return unused;
}

FRAME void await_requests(void)
{
    char request = '.';
    while (write(1, &request, 1) == 1 && read(0, &request, 1) == 1) {
        if (request == 's')
            spin();
        serve();
    }
}

int main(void)
{
    pthread_t thread;
    for (int i = 0; i < EARLIER_THREADS; i++) {
        pthread_create(&thread, NULL, end_at_once, NULL);
        pthread_join(thread, NULL);
    }
    sem_init(&started, 0, 0);
    pthread_create(&thread, NULL, idle, NULL);
    sem_wait(&started);
    await_requests();
    return 0;
}
